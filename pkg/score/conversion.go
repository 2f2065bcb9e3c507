package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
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

// A characteristic is a test's expected raw score, as a function of ability.
type characteristic struct {
	items    []item.Item
	guessing grid.Guessing
	mesh     []float64
	cells    map[int]*polynomial // nil where the polynomial cannot be trusted
}

func (c *characteristic) evaluate(abilities ...float64) []float64 {
	nodes, totals := item.Nodes{Abilities: abilities}, make([]float64, len(abilities))
	for _, theta := range abilities {
		nodes.Guessing = append(nodes.Guessing, c.guessing.MeanAt(theta))
	}
	var room item.Room
	for _, it := range c.items {
		for x, chances := range room.Curves(it, nodes).P {
			floats.AddScaled(totals, float64(x), chances)
		}
	}
	return totals
}

// at spares a long test from evaluating every item for every raw score.
func (c *characteristic) at(theta float64) float64 {
	cell := cellOf(c.mesh, theta)
	middle, half := (c.mesh[cell]+c.mesh[cell+1])/2, (c.mesh[cell+1]-c.mesh[cell])/2
	p, known := c.cells[cell]
	if !known {
		p = (*polynomial)(c.evaluate(chebyshevAbilities(c.mesh, cell)...))
		if p.interpolate(); !(p.doubt() < trusted*math.Abs(p[1])) {
			p = nil
		}
		c.cells[cell] = p
	}
	if p == nil {
		return c.evaluate(theta)[0]
	}
	return p.at((theta - middle) / half)
}

// trueScoreAbilities inverts the test characteristic curve at each raw score. A score
// that the curve never reaches is infinite, on the side where it comes nearest. If
// the curve turns, the root nearest the population's mean is taken.
func (s *Scorer) trueScoreAbilities(items []item.Item, scores int) []float64 {
	c := characteristic{items: items, guessing: s.request.Guessing, mesh: newMesh(items), cells: map[int]*polynomial{}}
	curve := c.evaluate(c.mesh...)
	abilities := make([]float64, scores)
	for raw := range abilities {
		var points []point
		for k, theta := range c.mesh {
			// A curve that only tends to the score must not reach it by rounding.
			if gap := curve[k] - float64(raw); math.Abs(gap) > 1e-9 {
				points = append(points, point{theta, gap})
			}
		}
		abilities[raw] = math.Inf(1)
		if math.Abs(curve[0]-float64(raw)) < math.Abs(curve[len(curve)-1]-float64(raw)) {
			abilities[raw] = math.Inf(-1)
		}
		gap := func(theta float64) float64 { return c.at(theta) - float64(raw) }
		for _, b := range appendBrackets(nil, points, gap) {
			if root := b.root(gap); math.Abs(root-s.request.Prior.Mean) < math.Abs(abilities[raw]-s.request.Prior.Mean) {
				abilities[raw] = root
			}
		}
	}
	return abilities
}
