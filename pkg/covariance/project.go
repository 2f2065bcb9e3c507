package covariance

import (
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// projections are one examinee's scores, projected on a basis.
type projections struct {
	places []int32
	starts []int32   // for each place, where its values begin
	values []float64 // one per polynomial
	spread simd.Span // the polynomials that hold the variance
}

// at returns the n-th place's values, for the polynomials in a span.
func (p *projections) at(n int, of simd.Span) []float64 {
	return p.values[p.starts[n]:][of.Low:of.High]
}

// negligible is the share of a posterior's top below which nodes are left out, as in the
// E-step. One examinee needs far fewer of them than a batch.
const negligible = 1e-10

// A projector projects the scores of one pattern after another.
type projector struct {
	*Tables

	patterns      *estep.Patterns
	basis         *basis
	cells         []uint16
	rows          [forms][]uint32
	nodes         simd.Runs
	whole         [1]simd.Span
	totals        simd.Table // of the exact scores
	total, probed []float64
	terms         *knots.Projector // nil where the scores are by node
	byTerm        simd.Table
	result        projections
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
		spread.High = min(p.trimmed(spread).High+len(p.exact), len(degrees))
	}
	width := (spread.High + 3) / 4 * 4 // as the kernel takes them
	p.basis.keep(width)
	p.completeBasis(spread.High-len(p.exact), own)
	p.result.spread = spread
	p.projectScores(width)
	return &p.result
}

// projectScores sets the result's values: first those of the guessing distribution's scores, then those of each form.
func (p *projector) projectScores(width int) {
	r := &p.result
	r.places, r.starts, r.values = r.places[:0], r.starts[:0], slices.Grow(r.values[:0], int(forms)*p.size*width)[:int(forms)*p.size*width]
	firsts := [forms]int{byNode: len(p.shared) * width, byAbility: p.size * width}
	for f := range forms {
		p.rows[f] = p.rows[f][:0]
	}
	for _, cell := range p.cells {
		for _, own := range p.scores.byCell[cell] {
			r.places, r.starts = append(r.places, own.place), append(r.starts, int32(firsts[own.form]+len(p.rows[own.form])*width))
			p.rows[own.form] = append(p.rows[own.form], own.row)
		}
	}
	for n := range p.shared {
		r.places, r.starts = append(r.places, int32(p.guessing+n)), append(r.starts, int32(n*width))
	}
	simd.AllDots(r.values, p.totals.Rows(0, len(p.shared)), p.basis.weights, p.nodes...)
	for f, rows := range p.rows {
		if len(rows) > 0 {
			weights, columns := p.weightsFor(form(f))
			simd.Dots(r.values[firsts[f]:], p.scores.tables[f], rows, weights, columns...)
		}
	}
}

// completeBasis puts the examinee's totals of the exact scores in the place of polynomials, from one on.
// Those of the guessing distribution need that, as they are not smooth from level to level.
func (p *projector) completeBasis(first int, own simd.Span) {
	p.totals.Reshape(len(p.exact), p.basis.weights.Stride)
	for n, byCell := range p.exact {
		cells := simd.NewLists(p.cells, []uint32{0, uint32(len(p.cells))})
		clear(p.totals.Part(n, own))
		for _, run := range p.nodes {
			simd.Gather(p.totals.Rows(n, n+1), byCell, cells, run)
		}
		p.total = append(p.total[:0], p.totals.Part(n, own)...)
		p.basis.complete(first+n, p.total, own.Low)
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

func dot(a, b []float64) (sum float64) {
	for r, value := range a {
		sum += value * b[r]
	}
	return sum
}
