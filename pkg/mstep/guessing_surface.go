package mstep

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// guessingSurface is the expected log-likelihood as the distribution of guessing
// levels changes. Its Gauss-Jacobi nodes move with it, and with them every personal
// guessing item's probabilities. Fitting a Beta on fixed nodes would be biased.
type guessingSurface struct {
	objective *Objective
	from      Estimates
	counts    []float64 // all groups together

	motion    motion
	precision []float64 // the answers' information about ϑ at each node
}

// A motion is how the levels, and the logs of their weights, change with each free coordinate.
type motion struct{ levels, logWeights [][]float64 }

func (r GuessingRule) motion(g grid.Grid, at grid.Guessing) (m motion) {
	for _, coordinate := range r.Free {
		var levels, logWeights []float64
		switch {
		case coordinate != Slope:
			levels, logWeights = motionAlong(coordinate, g, at)
		case r.Free[0] == Mean:
			levels, logWeights = timesAbility(g, m.levels[0]), timesAbility(g, m.logWeights[0])
		default:
			levels, logWeights = motionAlong(Mean, g, at)
			levels, logWeights = timesAbility(g, levels), timesAbility(g, logWeights)
		}
		m.levels, m.logWeights = append(m.levels, levels), append(m.logWeights, logWeights)
	}
	return m
}

// timesAbility turns a motion along the mean into that along the slope: logit μ = logit(mean) + slope·θ.
func timesAbility(g grid.Grid, motion []float64) []float64 {
	product := make([]float64, len(motion))
	for node, speed := range motion {
		product[node] = g.Abilities[node/g.Levels] * speed
	}
	return product
}

// motionAlong takes central differences in one coordinate.
func motionAlong(coordinate int, g grid.Grid, at grid.Guessing) (levels, logWeights []float64) {
	const h = 1e-4
	moved := func(by float64) grid.Grid {
		return g.WithGuessing(GuessingRule{Free: []int{coordinate}}.with(at, []float64{unboundGuessing(at)[coordinate] + by}), g.Levels)
	}
	var up grid.Grid
	var other sync.WaitGroup
	other.Go(func() { up = moved(h) })
	down := moved(-h)
	other.Wait()
	for node := range g.Size() {
		up.Guessing[node] = (up.Guessing[node] - down.Guessing[node]) / (2 * h)
		up.GuessingWeights[node] = math.Log((up.GuessingWeights[node]+1e-300)/(down.GuessingWeights[node]+1e-300)) / (2 * h)
	}
	return up.Guessing, up.GuessingWeights
}

func (o *Objective) guessingSurface(from Estimates) *guessingSurface {
	s := &guessingSurface{objective: o, from: from, counts: slices.Clone(o.Groups[0])}
	for _, counts := range o.Groups[1:] {
		floats.Add(s.counts, counts)
	}
	return s
}

func (s *guessingSurface) evaluate(x, gradient []float64) float64 {
	rule := s.objective.Rules.Guessing
	guessing := rule.with(s.from.Guessing, x)
	g := s.objective.Grid.WithGuessing(guessing, s.objective.Grid.Levels)
	logs := make([]float64, g.Size())
	s.motion = rule.motion(g, guessing)
	simd.Log(logs, g.GuessingWeights)
	value := floats.Dot(s.counts, logs)
	var room item.Room
	counted := s.objective.Counted.Of(g)
	pull, precision := make([]float64, counted.Size()), make([]float64, counted.Size())
	for i, it := range s.from.Items {
		if !it.Model.Traits().PersonalGuessing {
			continue
		}
		curves := room.Curves(it, counted.Nodes)
		for category, counts := range s.objective.Items[i] {
			simd.Log(logs, curves.P[category])
			value += floats.Dot(counts, logs[:len(counts)])
			for node, count := range counts {
				score := curves.GuessingScore(category, node)
				pull[node] += count * score
				precision[node] += count * score * score
			}
		}
	}
	pull, s.precision = s.objective.Counted.Place(g, pull), s.objective.Counted.Place(g, precision)
	for n := range gradient {
		gradient[n] = floats.Dot(pull, s.motion.levels[n]) + floats.Dot(s.counts, s.motion.logWeights[n])
	}
	return value
}

func (s *guessingSurface) logPrior() float64 { return 0 }

func (s *guessingSurface) addInformation(upper blas64.Symmetric) {
	all, scratch := []int{0, 1, 2}[:upper.N], make([]float64, len(s.counts))
	addScoreProducts(upper, s.precision, s.motion.levels, all, scratch)
	addScoreProducts(upper, s.counts, s.motion.logWeights, all, scratch)
}

func (s *guessingSurface) mass() float64 { return max(floats.Sum(s.counts), 1e-9) }
