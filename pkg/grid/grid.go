package grid

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Grid is a quadrature rule on θ × ϑ. Node k·Levels + l has ability k and that
// ability's guessing level l.
type Grid struct {
	item.Nodes

	LogWidths       []float64 // the stretch of θ that each ability stands for, up to a constant
	Levels          int       // guessing levels per ability; 1 where no item needs ϑ
	GuessingWeights []float64 // the chance of each node's ϑ given its θ; nil without ϑ
}

// Even returns a grid of n equally spaced abilities, without guessing levels.
func Even(from, to float64, n int) Grid {
	return Grid{Abilities: floats.Span(make([]float64, n), from, to), LogWidths: make([]float64, n), Levels: 1}
}

// Hermite returns the n-point Gauss-Hermite grid of a population, without guessing levels.
func Hermite(population Normal, n int) Grid {
	abilities, logWidths := hermite(n)
	for k, x := range abilities {
		abilities[k] = population.Mean + population.SD*x
	}
	return Grid{Abilities: abilities, LogWidths: logWidths, Levels: 1}
}

// WithGuessing returns the grid with so many Gauss-Jacobi levels at each ability.
func (g Grid) WithGuessing(guessing Guessing, levels int) Grid {
	g.Levels = levels
	g.Guessing, g.GuessingWeights = make([]float64, g.Size()), make([]float64, g.Size())
	for k, theta := range g.Abilities {
		nodes, weights := g.Guessing[k*levels:][:levels], g.GuessingWeights[k*levels:][:levels]
		if k > 0 && guessing.Slope == 0 {
			copy(nodes, g.Guessing)
			copy(weights, g.GuessingWeights)
			continue
		}
		mean := min(max(guessing.MeanAt(theta), 1e-9), 1-1e-9)
		jacobi(mean*guessing.Concentration, (1-mean)*guessing.Concentration, nodes, weights)
	}
	return g
}

// Equal reports whether two grids have the same nodes.
func (g Grid) Equal(other Grid) bool {
	return slices.Equal(g.Abilities, other.Abilities) && slices.Equal(g.Guessing, other.Guessing)
}

// Size returns the number of nodes.
func (g Grid) Size() int { return len(g.Abilities) * g.Levels }

// LogWeights returns the log of a population's share at each ability.
func (g Grid) LogWeights(population Normal) []float64 {
	logs := make([]float64, len(g.Abilities))
	for k, theta := range g.Abilities {
		z := (theta - population.Mean) / population.SD
		logs[k] = g.LogWidths[k] - z*z/2
	}
	floats.AddConst(-floats.LogSumExp(logs), logs)
	return logs
}

// LogPrior returns the log of a population's share at each node.
func (g Grid) LogPrior(population Normal) []float64 {
	logs := make([]float64, g.Size())
	simd.Log(logs, g.GuessingWeights)
	for k, log := range g.LogWeights(population) {
		for l := range g.Levels {
			logs[k*g.Levels+l] += log
		}
	}
	return logs
}

// Weights returns a population's share at each ability.
func (g Grid) Weights(population Normal) []float64 {
	weights := g.LogWeights(population)
	for k, log := range weights {
		weights[k] = math.Exp(log)
	}
	return weights
}

// OverLevels sums values, one per node, over the guessing levels of each ability.
func (g Grid) OverLevels(values []float64) []float64 {
	if g.Levels == 1 {
		return values
	}
	sums := make([]float64, len(g.Abilities))
	for k := range sums {
		for _, value := range values[k*g.Levels:][:g.Levels] {
			sums[k] += value
		}
	}
	return sums
}

// AtEveryNode fills a row by node from values by node, or by ability alone, and returns it.
// The values may be the row's own first ones.
func AtEveryNode(row, values []float64) []float64 {
	levels := len(row) / len(values)
	if levels == 1 {
		copy(row, values)
		return row
	}
	for k, value := range slices.Backward(values) {
		for l := range levels {
			row[k*levels+l] = value
		}
	}
	return row
}
