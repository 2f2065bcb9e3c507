package score

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// overshoot bounds how far a density rises between two nodes above the higher of
// them. On a scoring grid it is at most 1.12.
const overshoot = 1.25

// A sampler draws abilities from a posterior on an even grid. Between nodes the log
// of the density is a cubic, so draws are continuous and their variance is not
// widened by the spacing.
type sampler struct {
	*posterior
	logs, cumulative []float64
}

func (s *sampler) set(p *posterior) {
	s.posterior, s.logs, s.cumulative = p, slices.Grow(s.logs[:0], len(p.marginal))[:len(p.marginal)], s.cumulative[:0]
	simd.Log(s.logs, p.marginal)
	total := 0.0
	for k := 1; k < len(p.marginal); k++ {
		total += max(p.marginal[k-1], p.marginal[k])
		s.cumulative = append(s.cumulative, total)
	}
}

// draw picks a stretch between nodes by its highest density, and a point in it by rejection.
func (s *sampler) draw(random *rand.Rand) float64 {
	abilities := s.Abilities[s.first:]
	if len(s.logs) < 4 { // narrower than the finest grid
		return s.mean().Ability
	}
	for {
		k, _ := slices.BinarySearch(s.cumulative, random.Float64()*s.cumulative[len(s.cumulative)-1])
		along, from := random.Float64(), min(max(k-1, 0), len(s.logs)-4)
		x, y := float64(k-from)+along, s.logs[from:from+4]
		log := (y[3]*x*(x-1)*(x-2)-y[0]*(x-1)*(x-2)*(x-3))/6 + (y[1]*(x-2)-y[2]*(x-1))*x*(x-3)/2
		if random.Float64()*overshoot < math.Exp(log-max(s.logs[k], s.logs[k+1])) {
			return abilities[k] + along*(abilities[k+1]-abilities[k])
		}
	}
}

// plausibleValues returns a column for each draw. An examinee's draws follow from
// the seed and the id alone.
func (s *Scorer) plausibleValues(sat sitting, id func(j int) []byte) [][]float64 {
	columns := make([][]float64, s.request.PlausibleValues)
	for n := range columns {
		columns[n] = slices.Repeat([]float64{math.NaN()}, sat.Examinees)
	}
	if s.request.Groups == nil {
		sat = sat.pooled()
	}
	var source rand.PCG
	var from sampler
	random := rand.New(&source)
	s.ownGroups().walk(sat, func(examinees []int32, p *posterior) {
		from.set(p)
		for _, j := range examinees {
			seed := xxh3.Hash128Seed(id(int(j)), s.request.Seed)
			source.Seed(seed.Hi, seed.Lo)
			for _, column := range columns {
				column[j] = from.draw(random)
			}
		}
	})
	return columns
}
