package covariance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// Sums are what the information pass adds up. The zero Sums are those of no examinee.
type Sums struct {
	Counts  estep.Counts
	Missing fixed.Sums // Σ weight × the posterior variance of the score
	Meat    fixed.Sums // with weights, Σ weight² × the mean score's outer product
}

// Merge adds the sums of other shards. Their order does not change one bit.
func (s *Sums) Merge(other Sums) {
	s.Counts.Merge(other.Counts)
	s.Missing.Merge(other.Missing)
	s.Meat.Merge(other.Meat)
}

// projections are one examinee's scores, projected on a basis.
type projections struct {
	places []int32
	values []float64 // for each place, a value per polynomial
	width  int
}

// at returns the n-th place's values, for the polynomials in a span.
func (p *projections) at(n int, of simd.Span) []float64 { return p.values[n*p.width:][of.Low:of.High] }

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

// An accumulator sums outer products, or as much of them as is kept.
type accumulator interface {
	add(p *projections, of simd.Span, weight float64)
	sums(totalWeight float64) fixed.Sums
}

func (s space) newAccumulator() accumulator {
	if s.coarse != nil {
		return s.coarse.newAccumulator()
	}
	return newTriangle(s.size)
}

// Sum returns the sums of one shard.
func (t *Tables) Sum(patterns *estep.Patterns) Sums {
	var (
		missing, meat accumulator = t.newAccumulator(), nil
		cells         []uint16
		rows          []uint32
		p             projections
	)
	if t.request.Weighted {
		meat = t.newAccumulator()
	}
	polynomials := basis{grid: t.request.Grid}
	counts := t.estep.CountAndWalk(patterns, func(b *estep.Batch) {
		for n := range b.Count {
			cells, rows, p.places = patterns.AppendCells(cells[:0], b.First+n), rows[:0], p.places[:0]
			for _, cell := range cells {
				for row := t.first[cell]; row < t.first[cell+1]; row++ {
					rows, p.places = append(rows, row), append(p.places, t.places[row])
				}
			}
			posterior, total := b.Posterior(n)
			degrees := polynomials.degrees(len(cells)-1, meat != nil)
			polynomials.fit(degrees, posterior, total, b.Low)
			p.width, p.values = len(degrees), slices.Grow(p.values[:0], len(rows)*len(degrees))[:len(rows)*len(degrees)]
			simd.Dots(p.values, t.scores, rows, polynomials.weights, simd.Span{Low: b.Low, High: simd.Pad(b.High)})
			if t.guessing < t.size {
				p.mergeFrom(int32(t.guessing))
			}
			spread := simd.Span{High: p.width}
			if meat != nil {
				meat.add(&p, simd.Span{High: 1}, patterns.SquaredMass(b.First+n))
				spread.Low = 1
			}
			missing.add(&p, spread, patterns.Mass(b.First+n))
		}
	})
	sums := Sums{Counts: counts, Missing: missing.sums(t.request.Mass)}
	if meat != nil { // no weight passes the sum of them all
		sums.Meat = meat.sums(t.request.Mass * t.request.Mass)
	}
	return sums
}

func dot(a, b []float64) (sum float64) {
	for r, value := range a {
		sum += value * b[r]
	}
	return sum
}
