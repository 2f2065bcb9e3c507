package mstep

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// groupSurface is Σ n·log w over the abilities, with w the group's weights on the
// grid. On an accurate grid its maximum is the counts' mean and sd.
type groupSurface struct {
	grid   grid.Grid
	rule   GroupRule
	from   grid.Normal
	counts []float64

	weights []float64
	scores  [][]float64
	prior   float64
}

func (o *Objective) groupSurface(e Estimates, group int) *groupSurface {
	return &groupSurface{grid: o.Grid, rule: o.Rules.Groups[group], from: e.Populations[group], counts: o.Grid.OverLevels(o.Groups[group])}
}

// groupScores returns a population's weights, and their logs' derivatives in its coordinates.
func groupScores(g grid.Grid, population grid.Normal) (weights []float64, scores [][]float64) {
	weights, scores = g.Weights(population), [][]float64{make([]float64, len(g.Abilities)), make([]float64, len(g.Abilities))}
	for k, theta := range g.Abilities {
		z := (theta - population.Mean) / population.SD
		scores[Mean][k], scores[Spread][k] = z/population.SD, z*z
	}
	for _, row := range scores { // the weights are scaled to sum to 1
		floats.AddConst(-floats.Dot(weights, row), row)
	}
	return weights, scores
}

func (s *groupSurface) evaluate(x, gradient []float64) float64 {
	population := s.rule.with(s.from, x)
	s.weights, s.scores = groupScores(s.grid, population)
	gap, spread := (s.rule.Towards.Mean-population.Mean)/population.SD, s.rule.Towards.SD/population.SD
	square := gap*gap + spread*spread
	s.prior = -s.rule.Imagined * (math.Log(population.SD) + square/2)
	pulls := [...]float64{Mean: gap / population.SD, Spread: square - 1}
	for n, coordinate := range s.rule.Free {
		gradient[n] = floats.Dot(s.counts, s.scores[coordinate]) + s.rule.Imagined*pulls[coordinate]
	}
	return floats.Dot(s.counts, s.grid.LogWeights(population)) + s.prior
}

func (s *groupSurface) logPrior() float64 { return s.prior }

func (s *groupSurface) addInformation(upper blas64.Symmetric) {
	size := len(s.weights)
	addScoreProducts(upper, floats.ScaleTo(make([]float64, size), s.mass(), s.weights), s.scores, s.rule.Free, make([]float64, size))
}

func (s *groupSurface) mass() float64 { return max(floats.Sum(s.counts)+s.rule.Imagined, 1e-9) }
