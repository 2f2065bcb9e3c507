package knots

import (
	"github.com/thetagrid/thetagrid/internal/simd"
)

// A factor is the shapes of one axis, as the kernels take them.
type factor struct{ byShape, byNode simd.Table }

// newFactor takes the shapes at some nodes, or at all for nil.
func newFactor(shapes [][]float64, nodes []int) factor {
	size := len(shapes[0])
	f := factor{simd.NewTable(len(shapes), size), simd.NewTable(size, len(shapes))}
	for m, shape := range shapes {
		copy(f.byShape.Row(m), shape)
	}
	simd.Transpose(f.byNode, f.byShape)
	if nodes == nil {
		return f
	}
	some := factor{byNode: simd.NewTable(len(nodes), len(shapes))}
	for n, node := range nodes {
		copy(some.byNode.Row(n), f.byNode.Row(node))
	}
	return some
}

// A transform is [Products] as the kernels take them. It sums over one axis at a time.
type transform struct {
	levels    factor
	abilities []factor
	firsts    []int // the first term of each shape of the levels, and then the number of terms
}

func newTransform(p Products, abilities, levels []int) *transform {
	t := &transform{levels: newFactor(p.Levels, levels), firsts: []int{0}}
	for n, shapes := range p.Abilities {
		t.abilities, t.firsts = append(t.abilities, newFactor(shapes, abilities)), append(t.firsts, t.firsts[n]+len(shapes))
	}
	return t
}

func (t *transform) size() (abilities, levels int) {
	return t.abilities[0].byNode.Len(), t.levels.byNode.Len()
}

// lanes are some functions on their way between terms and nodes. Each has a column of
// every table, so that a kernel takes all of them at once.
type lanes struct {
	terms, nodes       simd.Table
	byAbility, byShape simd.Table // half way: by ability and shape of the levels, and the other way round
}

// load makes columns of up to [simd.Wide] rows.
func load(columns *simd.Table, rows simd.Table) {
	columns.Reshape(rows.Stride, simd.Wide)
	if rows.Len() < simd.Wide {
		clear(columns.Values)
	}
	simd.Transpose(*columns, rows)
}

func rowAsLanes(table simd.Table, row int) simd.Table {
	return simd.Table{Values: table.Row(row), Stride: simd.Wide}
}

// expand sums the terms over the shapes of the abilities, at some of those.
func (l *lanes) expand(t *transform, abilities simd.Span) {
	l.byAbility.Reshape(abilities.Len(), len(t.abilities)*simd.Wide)
	for n, f := range t.abilities {
		simd.Combine(l.byAbility, n*simd.Wide, f.byNode.Rows(abilities.Low, abilities.High), 0, l.terms.Rows(t.firsts[n], t.firsts[n+1]))
	}
}

// contract is the transpose of expand.
func (l *lanes) contract(t *transform, abilities simd.Span) {
	for n, f := range t.abilities {
		simd.Combine(l.terms.Rows(t.firsts[n], t.firsts[n+1]), 0, f.byShape, abilities.Low, rowAsLanes(l.byShape, n))
	}
}

// evaluate sets each row to the sum of its lane's terms, at every node.
func (l *lanes) evaluate(t *transform, rows simd.Table) {
	abilities, levels := t.size()
	l.expand(t, simd.Span{High: abilities})
	l.nodes.Reshape(abilities*levels, simd.Wide)
	for k := range abilities {
		simd.Combine(l.nodes.Rows(k*levels, (k+1)*levels), 0, t.levels.byNode, 0, rowAsLanes(l.byAbility, k))
	}
	simd.Transpose(rows, l.nodes)
}

// project is the transpose of evaluate: it sets the terms to their sums with each row, over every node.
func (l *lanes) project(t *transform, rows simd.Table) {
	abilities, levels := t.size()
	load(&l.nodes, rows)
	l.byShape.Reshape(len(t.abilities), abilities*simd.Wide)
	for k := range abilities {
		simd.Combine(l.byShape, k*simd.Wide, t.levels.byShape, 0, l.nodes.Rows(k*levels, (k+1)*levels))
	}
	l.terms.Reshape(t.firsts[len(t.abilities)], simd.Wide)
	l.contract(t, simd.Span{High: abilities})
}
