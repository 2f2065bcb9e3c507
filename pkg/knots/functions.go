package knots

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// priorWeight is how much the error in a log prior counts, beside that in one of a hundred answers' logs.
const priorWeight = 0.1

// guessingChances returns, by level, the chances of any personal guessing item at any ability.
func guessingChances(g grid.Grid) (chances [][]float64) {
	for _, levels := range byAbility(g, g.Guessing) {
		var room item.Room
		for logit := -12.0; logit <= 12; logit += 0.5 {
			it := item.Item{Model: item.PersonalGuessing, D: 1, Categories: 2, Coefficients: []float64{0, logit}}
			for _, p := range room.Curves(it, item.Nodes{Abilities: []float64{0}, Guessing: levels}).P {
				chances = append(chances, slices.Clone(p))
			}
		}
	}
	return chances
}

// byAbility cuts values by node into those of each ability, and leaves out repeats.
func byAbility(g grid.Grid, values []float64) [][]float64 {
	return slices.CompactFunc(slices.Collect(slices.Chunk(slices.Clone(values), g.Levels)), slices.Equal)
}

// levelFunctions returns what the shapes of the levels must span: the logs of those chances, and of the levels' weights.
func levelFunctions(g grid.Grid) [][]float64 {
	chances, weights := guessingChances(g), byAbility(g, g.GuessingWeights)
	functions := slices.Concat(chances, weights)
	for _, function := range functions {
		simd.Log(function, function)
	}
	for _, logs := range weights {
		floats.Scale(priorWeight, logs)
	}
	return functions
}

// abilityFunctions returns, for each shape of the levels, what its shapes of the abilities must span.
// It returns nil if no basis can serve.
func (b *Basis) abilityFunctions(test grid.Test, g grid.Grid) [][][]float64 {
	abilities, levels := len(g.Abilities), len(b.Knots.Levels)
	nodes := &grid.Subset{Abilities: every(1, abilities), Levels: b.Knots.Levels}
	sums, ok := mixtures(test.Items, nodes.Of(g), abilityAxis(test, g, b.Accuracy).weights)
	if !ok {
		return nil
	}
	for _, population := range extremes(test.Populations) {
		prior := sums.Extend(1).Values
		floats.ScaleTo(prior[:abilities*levels], priorWeight, nodes.Pick(g, g.LogPrior(population)))
	}
	// A coefficient's error counts in proportion to its shape.
	duals, weights := newFactor(b.Duals.Levels, nil).byShape, levelAxis(g, b.Accuracy).weights
	for n, shape := range b.Terms.Levels {
		floats.Scale(floats.Norm(floats.MulTo(make([]float64, len(shape)), shape, weights), 2), duals.Row(n))
	}
	functions := make([][][]float64, duals.Len())
	var in, out simd.Table
	for first := 0; first < sums.Len(); first += simd.Wide {
		rows := sums.Rows(first, min(first+simd.Wide, sums.Len()))
		load(&in, rows)
		out.Reshape(duals.Len(), abilities*simd.Wide)
		for k := range abilities {
			simd.Combine(out, k*simd.Wide, duals, 0, in.Rows(k*levels, (k+1)*levels))
		}
		for n := range functions {
			own := simd.NewTable(rows.Len(), abilities)
			simd.Transpose(own, rowAsLanes(out, n))
			for r := range own.Len() {
				functions[n] = append(functions[n], own.Row(r)[:abilities])
			}
		}
	}
	return functions
}

// extremes returns populations whose log priors span those of all.
func extremes(populations []grid.Normal) []grid.Normal {
	narrowest := slices.MinFunc(populations, func(a, b grid.Normal) int { return cmp.Compare(a.SD, b.SD) })
	return []grid.Normal{narrowest, {Mean: narrowest.Mean + narrowest.SD, SD: narrowest.SD}, {Mean: narrowest.Mean, SD: 2 * narrowest.SD}}
}
