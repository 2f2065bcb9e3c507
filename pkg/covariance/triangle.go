package covariance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// A triangle sums outer products into the lower half of the whole matrix. The
// vectors of examinees who took the same items wait in a panel, and are then
// multiplied together.
type triangle struct {
	space

	matrix simd.Table
	whole  panel // of all items, for examinees who took a fair share of them

	panels  []*panel // the first len(byItems) are in use
	byItems map[uint64]*panel
	places  []int32 // the last examinee's, as its panel lists them
	columns []int32 // where the last examinee's projections go in its panel
	others  []int   // which of them are no item's
	product simd.Table
}

// A panel holds vectors that are zero outside some items' places.
type panel struct {
	places  []int32 // of its columns; nil in the whole one
	waiting simd.Table
}

const mostPanels = 256

func newTriangle(s space) *triangle {
	t := &triangle{space: s, matrix: simd.NewTable(simd.Pad(s.size), max(s.size, 1)), byItems: map[uint64]*panel{}}
	t.whole.waiting.Reshape(0, max(s.groups, 1))
	return t
}

func (t *triangle) add(p *projections, of simd.Span, weight float64) {
	into, columns := &t.whole, p.places
	if 4*len(p.places) < t.groups {
		into, columns = t.panelOf(p.places), t.columns
	}
	if into.waiting.Len()+of.Len() > simd.Depth {
		t.flush(into)
	}
	root, rows, items := math.Sqrt(weight), into.waiting.Extend(of.Len()), p.ofItems(t.groups)
	p.transpose(rows, of, items, columns, root)
	// Of all the groups' places an examinee has two, so those and the guessing distribution's go one by one.
	t.others = t.others[:0]
	for _, some := range [...]simd.Span{{High: items.Low}, {Low: items.High, High: len(p.places)}} {
		for n := some.Low; n < some.High; n++ {
			t.others = append(t.others, n)
			own, row := p.at(n, of), t.matrix.Row(int(p.places[n]))
			t.addCombination(row, into, rows, own, root)
			for _, m := range t.others {
				row[p.places[m]] += weight * dot(own, p.at(m, of))
			}
		}
	}
}

// addCombination adds some of a panel's vectors, times their shares and a scale, to a row of the matrix.
func (t *triangle) addCombination(row []float64, of *panel, vectors simd.Table, shares []float64, scale float64) {
	sum := row[:t.groups]
	if of != &t.whole {
		t.product.Blank(1, vectors.Stride)
		sum = t.product.Values[:len(of.places)]
	}
	for r, share := range shares {
		floats.AddScaled(sum, scale*share, vectors.Row(r)[:len(sum)])
	}
	for n, place := range of.places {
		row[place] += sum[n]
	}
}

// panelOf returns the panel of the items that have these places, and sets t.columns.
func (t *triangle) panelOf(places []int32) *panel {
	t.places, t.columns = t.places[:0], t.columns[:0]
	var hash uint64
	for _, place := range places {
		if last := len(t.places) - 1; int(place) < t.groups && (last < 0 || t.block[t.places[last]] != t.block[place]) {
			first := t.block[place]
			for own := first; int(own) < t.groups && t.block[own] == first; own++ {
				t.places = append(t.places, own)
			}
			hash = (hash + uint64(first) + 1) * 0x9E3779B97F4A7C15
		}
		column := int32(len(t.places) - 1)
		if int(place) < t.groups {
			column -= t.places[column] - place
		}
		t.columns = append(t.columns, column)
	}
	found := t.byItems[hash]
	if found != nil && slices.Equal(found.places, t.places) {
		return found
	}
	if found != nil || len(t.byItems) == mostPanels {
		t.flushPanels()
	}
	if len(t.byItems) == len(t.panels) {
		t.panels = append(t.panels, new(panel))
	}
	fresh := t.panels[len(t.byItems)]
	fresh.places, t.byItems[hash] = append(fresh.places[:0], t.places...), fresh
	fresh.waiting.Reshape(0, max(len(t.places), 1))
	return fresh
}

func (t *triangle) flushPanels() {
	for _, p := range t.panels[:len(t.byItems)] {
		t.flush(p)
	}
	clear(t.byItems)
}

// flush adds the products of a panel's vectors to the matrix.
func (t *triangle) flush(p *panel) {
	vectors := p.waiting
	if p.waiting = p.waiting.Rows(0, 0); p == &t.whole {
		addLowerProduct(t.matrix, vectors, vectors, t.groups)
		return
	}
	t.product.Blank(vectors.Stride, vectors.Stride)
	addLowerProduct(t.product, vectors, vectors, len(p.places))
	for n, place := range p.places {
		products := t.product.Row(n)[:n+1]
		for m, other := range p.places[:n+1] {
			t.matrix.Values[int(max(place, other))*t.matrix.Stride+int(min(place, other))] += products[m]
		}
	}
}

// addLowerProduct adds leftᵀ·right to the lower half of the first rows of sum.
func addLowerProduct(sum, left, right simd.Table, rows int) {
	for row := 0; row < rows; row += simd.Unit {
		simd.MulAdd(sum.Rows(row, row+simd.Unit), left, right, simd.Span{Low: row, High: row + simd.Unit}, simd.Span{High: row + simd.Unit})
	}
}

// packed returns where a row of the lower half starts in the sums.
func packed(row int) int { return row * (row + 1) / 2 }

func (t *triangle) moveTo(total fixed.Sums) {
	t.flush(&t.whole)
	t.flushPanels()
	for row := range t.size {
		total.Add(packed(row), t.matrix.Row(row)[:row+1]...)
		clear(t.matrix.Row(row)[:simd.Pad(row+1)])
	}
}
