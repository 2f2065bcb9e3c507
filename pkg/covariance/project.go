package covariance

import (
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// negligible is the share of a posterior's top below which nodes are left out, as in the
// E-step. One examinee needs far fewer of them than a batch.
const negligible = 1e-10

// A projector projects the scores of one pattern after another.
type projector struct {
	*Tables

	patterns      *estep.Patterns
	basis         *basis
	cells         []uint16
	rows          []uint32 // of the scores' tables, by slot of the result's values
	nodes         simd.Runs
	whole         [1]simd.Span
	totals        simd.Table // of the exact scores
	total, probed []float64
	terms         *knots.Projector // nil where the scores are by node
	byTerm        simd.Table
	result        projections
}

func (t *Tables) newProjector(patterns *estep.Patterns) *projector {
	groups := t.request.Populations
	p := &projector{
		Tables: t, patterns: patterns, basis: newBasis(t.request.Grid, grid.Pool(groups, slices.Repeat([]float64{1}, len(groups)))),
		rows: make([]uint32, int(forms)*t.size), result: projections{places: make([]int32, t.size), starts: make([]int32, t.size)},
	}
	if t.request.Scores != nil {
		p.terms = t.request.Scores.Projector()
	}
	return p
}

// project returns the projections of a batch's n-th pattern, which hold until the next call.
func (p *projector) project(b *estep.Batch, n int) *projections {
	p.cells = p.patterns.AppendCells(p.cells[:0], b.First+n)
	degrees := p.degrees(len(p.cells) - 1)
	posterior, total := b.Posterior(n)
	p.nodes = simd.AppendRuns(p.nodes[:0], posterior, b.Low, negligible)
	own := p.nodes.Hull().Within(simd.Span{Low: b.Low, High: b.High})
	p.basis.fit(degrees, posterior[own.Low-b.Low:own.High-b.Low], total, own.Low)
	spread := simd.Span{High: len(degrees)}
	if p.request.Weighted {
		spread.Low = 1 // after the constant
	}
	if len(p.cells) > manyAnswers && p.request.Slowness <= slowFit && len(p.shared) == 0 {
		spread.High = min(p.trimmed(spread).High+p.exact(), len(degrees))
	}
	width := (spread.High + 3) / 4 * 4 // as the kernel takes them
	p.basis.keep(width)
	p.completeBasis(spread.High-p.exact(), own)
	p.result.spread = spread
	p.projectScores(width)
	return &p.result
}

// projectScores fills the result. Each form has a stretch of the values, and the
// guessing distribution's scores come before them.
func (p *projector) projectScores(width int) {
	firsts := [forms]int{byNode: len(p.shared), byAbility: p.size}
	ends, count, byCell := firsts, 0, p.scores.byCell
	places, starts, rows := p.result.places[:p.size], p.result.starts[:p.size], p.rows
	for _, cell := range p.cells {
		for _, own := range byCell[cell] {
			slot := ends[own.form]
			places[count], starts[count], rows[slot] = own.place, int32(slot*width), own.row
			ends[own.form], count = slot+1, count+1
		}
	}
	for n := range p.shared {
		places[count], starts[count] = int32(p.guessing+n), int32(n*width)
		count++
	}
	values := slices.Grow(p.result.values[:0], len(rows)*width)[:len(rows)*width]
	simd.AllDots(values, p.totals.Rows(0, len(p.shared)), p.basis.weights, p.nodes...)
	for f := range forms {
		if firsts[f] < ends[f] {
			weights, columns := p.weightsFor(f)
			simd.Dots(values[firsts[f]*width:], p.scores.tables[f], rows[firsts[f]:ends[f]], weights, columns...)
		}
	}
	p.result.places, p.result.starts, p.result.values = places[:count], starts[:count], values
}

// completeBasis puts the examinee's totals of the exact scores in the place of polynomials, from one on.
// Those of the guessing distribution need that, as they are not smooth from level to level.
func (p *projector) completeBasis(first int, own simd.Span) {
	p.totals.Reshape(p.exact(), p.basis.weights.Stride)
	for n := range p.exact() {
		cells := simd.NewLists(p.cells, []uint32{0, uint32(len(p.cells))})
		switch total, scale := p.totals.Rows(n, n+1), n-len(p.shared); {
		case scale < 0:
			p.gatherTotal(total, p.shared[n], cells, own)
		case p.terms == nil:
			p.gatherTotal(total, p.scale[scale], cells, own)
		default:
			p.byTerm.Reshape(1, p.scale[scale].Stride)
			simd.Gather(p.byTerm, p.scale[scale], cells, p.byTerm.Whole())
			p.terms.Evaluate(total.Values, p.byTerm.Values, p.basis.abilities)
		}
		p.total = append(p.total[:0], p.totals.Part(n, own)...)
		p.basis.complete(first+n, p.total, own.Low)
	}
}

func (p *projector) gatherTotal(total, byCell simd.Table, cells simd.Lists, own simd.Span) {
	clear(total.Part(0, own))
	for _, run := range p.nodes {
		simd.Gather(total, byCell, cells, run)
	}
}

// weightsFor returns the polynomials' weights for the columns of a form's table, and the columns that matter.
func (p *projector) weightsFor(f form) (simd.Table, simd.Runs) {
	switch {
	case f == byAbility:
		p.whole[0] = p.basis.margins.Whole()
		return p.basis.margins, p.whole[:]
	case p.terms != nil:
		p.terms.Project(&p.byTerm, p.basis.weights, p.basis.abilities)
		p.whole[0] = p.byTerm.Whole()
		return p.byTerm, p.whole[:]
	}
	return p.basis.weights, p.nodes
}
