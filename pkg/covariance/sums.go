package covariance

import (
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
	"github.com/thetagrid/thetagrid/pkg/grid"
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

// An accumulator sums outer products, or as much of them as is kept.
type accumulator interface {
	add(p *projections, of simd.Span, weight float64)
	sums(totalWeight float64) fixed.Sums
}

func (s space) newAccumulator() accumulator {
	if s.coarse != nil {
		return s.coarse.newAccumulator()
	}
	return newTriangle(s.size, s.groups)
}

// Sum returns the sums of one shard.
func (t *Tables) Sum(patterns *estep.Patterns) Sums {
	var missing, meat accumulator = t.newAccumulator(), nil
	if t.request.Weighted {
		meat = t.newAccumulator()
	}
	groups := t.request.Populations
	p := projector{Tables: t, patterns: patterns, basis: newBasis(t.request.Grid, grid.Pool(groups, slices.Repeat([]float64{1}, len(groups))))}
	counts := t.estep.CountAndWalk(patterns, func(b *estep.Batch) {
		for n := range b.Count {
			scores := p.project(b, n)
			spread := simd.Span{High: scores.width}
			if meat != nil {
				meat.add(scores, simd.Span{High: 1}, patterns.SquaredMass(b.First+n))
				spread.Low = 1
			}
			if len(p.cells) > manyAnswers && t.request.Grid.Levels == 1 && t.request.Slowness <= slowFit {
				spread = scores.trimmed(spread)
			}
			missing.add(scores, spread, patterns.Mass(b.First+n))
		}
	})
	sums := Sums{Counts: counts, Missing: missing.sums(t.request.Mass)}
	if meat != nil { // no weight passes the sum of them all
		sums.Meat = meat.sums(t.request.Mass * t.request.Mass)
	}
	return sums
}
