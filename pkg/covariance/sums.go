package covariance

import (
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

// Bulk lists the totals that can be long.
func (s *Sums) Bulk() []*fixed.Sums { return append(s.Counts.Bulk(), &s.Missing, &s.Meat) }

// An accumulator sums outer products, or as much of them as is kept.
type accumulator interface {
	add(p *projections, of simd.Span, weight float64)
	// moveTo adds the sums to a total, and starts again from zero.
	moveTo(total fixed.Sums)
}

func (s space) newAccumulator() accumulator {
	if s.coarse != nil {
		return s.coarse.newAccumulator()
	}
	return newTriangle(s)
}

func (t *Tables) emptyAccumulator() accumulator { return t.accumulators.Get().(accumulator) }

// kept returns how many sums an accumulator keeps.
func (s space) kept() int {
	if s.coarse != nil {
		return s.size * s.coarse.width()
	}
	return packed(s.size)
}

// Add adds the sums of one shard to those of others.
func (t *Tables) Add(total *Sums, patterns *estep.Patterns) {
	if total.Counts.Fit.Len() == 0 {
		total.Missing = fixed.New(t.kept(), t.request.Mass)
		if t.request.Weighted { // no weight passes the sum of them all
			total.Meat = fixed.New(t.kept(), t.request.Mass*t.request.Mass)
		}
	}
	var missing, meat accumulator = t.emptyAccumulator(), nil
	if t.request.Weighted {
		meat = t.emptyAccumulator()
	}
	p := t.newProjector(patterns)
	t.estep.AddAndWalk(&total.Counts, patterns, func(b *estep.Batch) {
		for n := range b.Count {
			scores := p.project(b, n)
			if meat != nil {
				meat.add(scores, simd.Span{High: 1}, patterns.SquaredMass(b.First+n))
			}
			missing.add(scores, scores.spread, patterns.Mass(b.First+n))
		}
	})
	missing.moveTo(total.Missing)
	t.accumulators.Put(missing)
	if meat != nil {
		meat.moveTo(total.Meat)
		t.accumulators.Put(meat)
	}
}
