package knots

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// FewLevels stand in for all of a grid's guessing levels. Weights that are moved onto them keep, at
// each ability, the sums of any item's chances, their squares and their reciprocals. Some become negative.
type FewLevels struct {
	Nodes  grid.Subset
	Shares [][]float64 // for each of the few, the share of each level that goes to it
}

// ChooseLevels returns levels that keep those sums to about the tolerance, relative
// to their size, or nil where the grid has none to spare.
func ChooseLevels(g grid.Grid, tolerance float64) *FewLevels {
	if g.Levels == 1 {
		return nil
	}
	a := levelAxis(g, tolerance)
	var functions [][]float64
	for _, p := range guessingChances(g) {
		square, reciprocal := make([]float64, len(p)), make([]float64, len(p))
		for l, weight := range a.weights {
			p[l], square[l], reciprocal[l] = weight*p[l], weight*p[l]*p[l], weight/p[l]
		}
		for _, function := range [...][]float64{p, square, reciprocal} {
			functions = append(functions, floats.ScaleTo(function, 1/floats.Norm(function, 2), function))
		}
	}
	knots, cardinal, ok := a.interpolate(functions, tolerance, 1)
	if !ok || 3*len(knots) > 2*g.Levels {
		return nil
	}
	for n, shares := range cardinal {
		floats.Scale(a.weights[knots[n]], floats.DivTo(shares, shares, a.weights))
	}
	return &FewLevels{grid.Subset{Abilities: every(1, len(g.Abilities)), Levels: knots}, cardinal}
}

// Of returns the grid on the few levels, or as it is for nil. As weights may be negative, it has no log prior.
func (f *FewLevels) Of(g grid.Grid) grid.Grid {
	if f == nil {
		return g
	}
	few := f.Nodes.Of(g)
	few.LogWidths = g.LogWidths
	for k := range g.Abilities {
		for _, shares := range f.Shares {
			few.GuessingWeights = append(few.GuessingWeights, floats.Dot(shares, g.GuessingWeights[k*g.Levels:][:g.Levels]))
		}
	}
	return few
}
