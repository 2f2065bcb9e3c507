package knots

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// Below these sizes of test and grid, counting at every node is as quick.
const (
	LeastAnswers = 96
	leastNodes   = 160
	nodesPerTerm = 3
)

// Choose returns a basis for a test, on about the grid that [grid.Calibration] planned for it. The
// accuracy is the error allowed in an examinee's log-likelihood. It returns nil where a basis
// would save no work, or the curves are not smooth enough for one.
func Choose(test grid.Test, g grid.Grid, accuracy float64) *Basis {
	if test.Answers() < LeastAnswers || g.Size() < leastNodes {
		return nil
	}
	b, tolerance := &Basis{Accuracy: accuracy, Sample: sample(g, test.Answers())}, perAnswer(accuracy, test)
	if !b.spanLevels(g, tolerance) || !b.spanAbilities(test, g, tolerance) || nodesPerTerm*b.Terms.Len() > g.Size() {
		return nil
	}
	return b
}

// perAnswer returns the error allowed in one answer's log. Errors of both signs add up.
func perAnswer(accuracy float64, test grid.Test) float64 {
	return accuracy / math.Sqrt(float64(test.Answers()))
}

func levelAxis(g grid.Grid, accuracy float64) *axis {
	shares := slices.Repeat([]float64{1e-300}, g.Levels)
	for node, weight := range g.GuessingWeights {
		shares[node%g.Levels] += weight
	}
	return newAxis(shares, accuracy)
}

func abilityAxis(test grid.Test, g grid.Grid, accuracy float64) *axis {
	shares := make([]float64, len(g.Abilities))
	for _, population := range test.Populations {
		for k, weight := range g.Weights(population) {
			shares[k] = max(shares[k], weight)
		}
	}
	return newAxis(shares, accuracy)
}

func (b *Basis) spanLevels(g grid.Grid, tolerance float64) bool {
	a := levelAxis(g, b.Accuracy)
	shapes, sized := a.span(levelFunctions(g), tolerance)
	knots, cardinal, found := a.interpolate(sized, tolerance/finer, 1)
	b.Terms.Levels, b.Knots.Levels, b.Duals.Levels = shapes, knots, a.finish(shapes, knots, cardinal)
	return sized != nil && found
}

func (b *Basis) spanAbilities(test grid.Test, g grid.Grid, tolerance float64) bool {
	a, byShape := abilityAxis(test, g, b.Accuracy), b.abilityFunctions(test, g)
	if byShape == nil {
		return false
	}
	b.Terms.Abilities = make([][][]float64, len(byShape))
	sized := make([][][]float64, len(byShape))
	inHalves(len(byShape), func(_, n int) { b.Terms.Abilities[n], sized[n] = a.span(byShape[n], tolerance) })
	if slices.ContainsFunc(sized, func(shapes [][]float64) bool { return shapes == nil }) {
		return false
	}
	knots, cardinal, found := a.interpolate(slices.Concat(sized...), tolerance/finer, simd.Unit)
	for _, shapes := range b.Terms.Abilities {
		b.Duals.Abilities = append(b.Duals.Abilities, a.finish(shapes, knots, cardinal))
	}
	b.Knots.Abilities = knots
	return found
}

// Serves reports whether the basis is so accurate for other items and populations, on the same grid.
// The shapes of the levels serve any.
func (b *Basis) Serves(test grid.Test, g grid.Grid, accuracy float64) bool {
	weights, atKnots := abilityAxis(test, g, b.Accuracy).weights, make([]float64, len(b.Knots.Abilities))
	worst, byShape := 0.0, b.abilityFunctions(test, g)
	for n, functions := range byShape {
		for _, function := range functions {
			for m, knot := range b.Knots.Abilities {
				atKnots[m] = function[knot]
			}
			for m, shape := range b.Terms.Abilities[n] {
				floats.AddScaled(function, -floats.Dot(b.Duals.Abilities[n][m], atKnots), shape)
			}
			simd.Product(function, function, weights)
			worst = max(worst, floats.Dot(function, function))
		}
	}
	return byShape != nil && math.Sqrt(worst) <= perAnswer(accuracy, test)
}
