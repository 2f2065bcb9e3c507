package knots

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// How much the errors in other functions count, beside those in an answer's log.
const (
	priorWeight = 0.1 // an examinee has one prior, and about a hundred answers or more
	// An error in an item's score moves its estimates by that over its information.
	scoreWeight, leastInformation = 0.0125, 1e-4
)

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
	mixed, ok := mixtures(test.Items, nodes.Of(g), abilityAxis(test, g).weights)
	if !ok {
		return nil
	}
	for _, population := range extremes(test.Populations) {
		prior := mixed.Extend(1).Values
		floats.ScaleTo(prior[:abilities*levels], priorWeight, nodes.Pick(g, g.LogPrior(population)))
	}
	// A coefficient's error counts in proportion to its shape.
	duals, weights := newFactor(b.Duals.Levels, nil).byShape, levelAxis(g).weights
	for n, shape := range b.Terms.Levels {
		floats.Scale(floats.Norm(floats.MulTo(make([]float64, len(shape)), shape, weights), 2), duals.Row(n))
	}
	functions := make([][][]float64, duals.Len())
	var in, out simd.Table
	for first := 0; first < mixed.Len(); first += simd.Wide {
		rows := mixed.Rows(first, min(first+simd.Wide, mixed.Len()))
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

// mixtures returns sums of the items' logs and scores, with seeded random weights. If they
// outnumber the shapes, they need the same shapes as the items do, for far less work. It reports
// false if a chance underflows, since its scores are then not the derivatives of its log.
func mixtures(items []item.Item, g grid.Grid, weights []float64) (simd.Table, bool) {
	const count = 149 // a prime above mostShapes, so that each gets every kind of row
	sums, logs, random := simd.NewTable(count, g.Size()), make([]float64, g.Size()), rand.New(rand.NewPCG(1, 1))
	added, scale, spread := 0, math.Sqrt(count/float64(len(items))), make([]float64, g.Size())
	add := func(values []float64, weight float64) {
		if len(values) < len(spread) {
			for node := range spread {
				spread[node] = values[node/g.Levels]
			}
			values = spread
		}
		weight *= scale * math.Copysign(1, random.Float64()-0.5) * (0.5 + random.Float64())
		floats.AddScaled(sums.Row(added % count)[:len(values)], weight, values)
		added++
	}
	var room item.Room
	for _, it := range items {
		curves := room.Curves(it, g.Nodes)
		influence := scoreWeight / max(information(it, curves, weights), leastInformation)
		for x, p := range curves.P {
			if simd.Log(logs, p); min(logs[0], logs[len(p)-1]) < -250 {
				return sums, false
			}
			add(logs[:len(p)], 1)
			for _, scores := range curves.Scores[x] {
				add(scores, influence)
			}
		}
	}
	return sums, true
}

// information returns about how much an answer tells of the item's first intercept.
func information(it item.Item, curves *item.Curves, weights []float64) (sum float64) {
	for x, p := range curves.P {
		scores := curves.Scores[x][len(it.Slopes())]
		for k, weight := range weights {
			node := k * curves.Levels() // the first knot is the likeliest level
			sum += weight * weight * p[node] * scores[node] * scores[node]
		}
	}
	return sum
}
