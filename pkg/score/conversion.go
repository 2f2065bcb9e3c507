package score

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// Conversion returns the columns of a form's conversion table, with a row for each
// raw score from 0. The form is a list of the request's items. The group counts
// only if the request has GroupPriors.
func (s *Scorer) Conversion(form []int, group int) []Column {
	if !s.request.GroupPriors || s.request.Groups == nil {
		group = 0
	}
	numbers, items := make([]uint16, len(form)), make([]item.Item, len(form))
	for n, i := range slices.Sorted(slices.Values(form)) {
		numbers[n], items[n] = uint16(i), s.request.Items[i]
	}
	r := recursion{integrator: s.priors}
	table := r.whole(numbers, group)
	raws := make([]float64, len(table))
	for raw := range raws {
		raws[raw] = float64(raw)
	}
	columns := append([]Column{{Name: "raw", Values: raws}}, abilityColumns(Sum, table)...)
	trueScores := Column{"true_score_theta", s.trueScoreAbilities(items, len(table)), Decimals}
	return rounded(append(append(columns, trueScores), s.scaled(columns[1])...))
}

// trueScoreAbilities inverts the test characteristic curve at each raw score. A score
// that the curve never reaches is infinite, on the side where it comes nearest. If
// the curve turns, the root nearest the population's mean is taken.
func (s *Scorer) trueScoreAbilities(items []item.Item, scores int) []float64 {
	var curves curveRoom
	expected := func(theta float64) (total float64) {
		for _, it := range items {
			for x, jet := range curves.at(it, theta, s.request.Guessing.MeanAt(theta)) {
				total += float64(x) * math.Exp(jet.Log)
			}
		}
		return total
	}
	mesh := newMesh(items)
	curve := make([]float64, len(mesh))
	for k, theta := range mesh {
		curve[k] = expected(theta)
	}
	abilities := make([]float64, scores)
	for raw := range abilities {
		var points []point
		for k, theta := range mesh {
			// A curve that only tends to the score must not reach it by rounding.
			if gap := curve[k] - float64(raw); math.Abs(gap) > 1e-9 {
				points = append(points, point{theta, gap})
			}
		}
		abilities[raw] = math.Inf(1)
		if math.Abs(curve[0]-float64(raw)) < math.Abs(curve[len(curve)-1]-float64(raw)) {
			abilities[raw] = math.Inf(-1)
		}
		gap := func(theta float64) float64 { return expected(theta) - float64(raw) }
		for _, b := range appendBrackets(nil, points, gap) {
			if root := b.root(gap); math.Abs(root-s.request.Prior.Mean) < math.Abs(abilities[raw]-s.request.Prior.Mean) {
				abilities[raw] = root
			}
		}
	}
	return abilities
}
