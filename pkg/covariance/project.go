package covariance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// projections are one examinee's scores, projected on a basis.
type projections struct {
	places []int32
	values []float64 // for each place, a value per polynomial
	width  int
}

// at returns the n-th place's values, for the polynomials in a span.
func (p *projections) at(n int, of simd.Span) []float64 { return p.values[n*p.width:][of.Low:of.High] }

// trimmed leaves out the last polynomials where they hold nothing, as over the narrow
// posterior of a long test. It judges by a sample of the places.
func (p *projections) trimmed(of simd.Span) simd.Span {
	energy := func(r int) (sum float64) {
		for at := r; at < len(p.places)*p.width; at += 3 * p.width {
			sum += p.values[at] * p.values[at]
		}
		return sum
	}
	for negligible := 2e-5 * energy(of.Low); of.High > of.Low+1 && energy(of.High-1) < negligible; {
		of.High--
	}
	return of
}

// mergeFrom adds up the entries of each place from this one on: every answer has
// its own for the guessing distribution.
func (p *projections) mergeFrom(shared int32) {
	all, kept := simd.Span{High: p.width}, 0
	var found [3]int // one more than where each shared place is kept
	for n, place := range p.places {
		if place >= shared && found[place-shared] > 0 {
			floats.Add(p.at(found[place-shared]-1, all), p.at(n, all))
			continue
		}
		p.places[kept] = place
		copy(p.at(kept, all), p.at(n, all))
		if kept++; place >= shared {
			found[place-shared] = kept
		}
	}
	p.places = p.places[:kept]
}

// A projector projects the scores of one pattern after another.
type projector struct {
	*Tables

	patterns *estep.Patterns
	basis    *basis
	cells    []uint16
	rows     []uint32
	total    []float64
	result   projections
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
	p.basis.fit(degrees, posterior, total, b.Low)
	// The scores of the guessing distribution are not smooth from level to level,
	// so they take the place of the last polynomials.
	for place := p.guessing; place < p.size; place++ {
		p.total = append(p.total[:0], make([]float64, len(posterior))...)
		for m, row := range rows {
			if int(places[m]) == place {
				floats.Add(p.total, p.scores.Row(int(row))[b.Low:b.High])
			}
		}
		p.basis.complete(len(degrees)-(p.size-place), p.total, b.Low)
	}
	size := len(rows) * len(degrees)
	p.rows, p.result = rows, projections{places: places, values: slices.Grow(p.result.values[:0], size)[:size], width: len(degrees)}
	simd.Dots(p.result.values, p.scores, rows, p.basis.weights, simd.Span{Low: b.Low, High: simd.Pad(b.High)})
	if p.guessing < p.size {
		p.result.mergeFrom(int32(p.guessing))
	}
	return &p.result
}

func dot(a, b []float64) (sum float64) {
	for r, value := range a {
		sum += value * b[r]
	}
	return sum
}
