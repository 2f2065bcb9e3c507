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
	values []float64 // for each place, a value per polynomial
	width  int
	spread simd.Span // the polynomials that hold the variance
}

// at returns the n-th place's values, for the polynomials in a span.
func (p *projections) at(n int, of simd.Span) []float64 { return p.values[n*p.width:][of.Low:of.High] }

// negligible is the share of a posterior's top below which nodes are left out, as in the
// E-step. One examinee needs far fewer of them than a batch.
const negligible = 1e-10

// A projector projects the scores of one pattern after another.
type projector struct {
	*Tables

	patterns      *estep.Patterns
	basis         *basis
	cells         []uint16
	rows          []uint32
	nodes         simd.Runs
	totals        simd.Table // of the exact scores
	total, probed []float64
	terms         *knots.Projector // nil where the scores are by node
	byTerm        simd.Table
	result        projections
}

// project returns the projections of a batch's n-th pattern, which hold until the next call.
func (p *projector) project(b *estep.Batch, n int) *projections {
	p.cells = p.patterns.AppendCells(p.cells[:0], b.First+n)
	rows, places := p.rows[:0], p.result.places[:0]
	for _, cell := range p.cells {
		for row := p.first[cell]; row < p.first[cell+1]; row++ {
			rows, places = append(rows, row), append(places, p.places[row])
		}
	}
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
	for n := range p.shared {
		places = append(places, int32(p.guessing+n))
	}
	size := len(places) * width
	p.rows, p.result = rows, projections{places: places, values: slices.Grow(p.result.values[:0], size)[:size], width: width, spread: spread}
	weights, columns := p.scoreWeights()
	simd.Dots(p.result.values, p.scores, rows, weights, columns...)
	simd.AllDots(p.result.values[len(rows)*width:], p.totals.Rows(0, len(p.shared)), p.basis.weights, p.nodes...)
	return &p.result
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

// scoreWeights returns the polynomials' weights for the columns of the scores, and the columns that matter.
func (p *projector) scoreWeights() (simd.Table, simd.Runs) {
	if p.terms == nil {
		return p.basis.weights, p.nodes
	}
	p.terms.Project(&p.byTerm, p.basis.weights, p.basis.abilities)
	return p.byTerm, simd.Runs{p.byTerm.Whole()}
}

func dot(a, b []float64) (sum float64) {
	for r, value := range a {
		sum += value * b[r]
	}
	return sum
}
