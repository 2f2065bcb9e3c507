package diagnose

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A model is a test tabulated on a grid. Both sides of a pass make one.
type model struct {
	*Test
	rule quadrature
	grid grid.Grid // on which the rule gives posteriors and counts

	cells       estep.Layout // numbers the categories of all items
	firstOption []int        // numbers their options; the last is how many there are
	chances     simd.Table   // by cell and node
	scores      []float64    // by cell
	standard    []float64    // by node: the ability, in sds from the pooled mean
	shown       []int        // see shownPlaces
	topTotal    float64      // the highest raw score
}

func newModel(test *Test, rule quadrature) *model {
	g := rule.Levels.Of(rule.Grid)
	m := &model{Test: test, rule: rule, grid: g, cells: estep.LayoutOf(0, test.curves(nil)), firstOption: []int{0}}
	m.shown, m.chances = m.shownPlaces(), simd.NewTable(m.cells.Cells(), g.Size())
	var room item.Room
	for i, it := range test.Items {
		curves := room.Curves(it.Curves, g.Nodes)
		for x, p := range curves.P {
			grid.AtEveryNode(m.chance(i, x), p)
		}
		m.scores = append(m.scores, categoryScores(it.Curves)...)
		m.firstOption = append(m.firstOption, m.firstOption[i]+len(it.Options))
		m.topTotal += m.top(i)
	}
	for n := range g.Size() {
		m.standard = append(m.standard, (g.Abilities[n/g.Levels]-test.Pooled.Mean)/test.Pooled.SD)
	}
	return m
}

// categoryScores counts categories from 0. Those of a nominal item have no order
// but that of their slopes.
func categoryScores(it item.Item) []float64 {
	keys, order, scores := make([]float64, it.Categories), make([]int, it.Categories), make([]float64, it.Categories)
	if it.Model.Traits().Nominal && it.Categories > 2 {
		copy(keys[1:], it.Slopes())
	}
	floats.ArgsortStable(keys, order)
	for rank, x := range order {
		scores[x] = float64(rank)
	}
	return scores
}

func (m *model) chance(i, x int) []float64 { return m.chances.Row(m.cells.Cell(i, x))[:m.grid.Size()] }

func (m *model) score(i, x int) float64 { return m.scores[m.cells.Cell(i, x)] }

func (m *model) top(i int) float64 { return float64(m.Items[i].Curves.Categories - 1) }

func (m *model) options() int { return m.firstOption[len(m.Items)] }

// expectedScores returns an item's expected score at each node.
func (m *model) expectedScores(i int) []float64 {
	expected := make([]float64, m.grid.Size())
	for x := range m.Items[i].Curves.Categories {
		floats.AddScaled(expected, m.score(i, x), m.chance(i, x))
	}
	return expected
}

// reach bounds the square of a standardised ability.
func (m *model) reach() float64 {
	return max(1, math.Pow(floats.Norm(m.standard, math.Inf(1)), 2))
}

// posteriors returns the request for posteriors from the items that count.
func (m *model) posteriors(populations []grid.Normal, counts func(*Item) bool) estep.Request {
	return estep.Request{Items: m.curves(counts), Populations: populations, Mass: m.Mass, Grid: m.rule.Grid, Basis: m.rule.Basis, Levels: m.rule.Levels}
}

// curves lists the items' curves. Those that do not count are made flat, so that
// they say nothing of ability and yet keep their cells; with nil, all count.
func (t *Test) curves(counts func(*Item) bool) []item.Item {
	curves := make([]item.Item, len(t.Items))
	for i := range t.Items {
		curves[i] = t.Items[i].Curves
		if categories := curves[i].Categories; counts != nil && !counts(&t.Items[i]) {
			curves[i] = item.Item{Model: item.Nominal, D: 1, Categories: categories, Coefficients: make([]float64, 2*(categories-1))}
		}
	}
	return curves
}

func isAnchor(it *Item) bool { return it.Anchor }

func isScored(it *Item) bool { return !it.Pretest }

// count returns how many items pass a test.
func (t *Test) count(passes func(*Item) bool) (n int) {
	for i := range t.Items {
		if passes(&t.Items[i]) {
			n++
		}
	}
	return n
}

// hasCore reports whether some items are anchors and others are not.
func (t *Test) hasCore() bool {
	anchors := t.count(isAnchor)
	return anchors > 0 && anchors < len(t.Items)
}

func (m *model) spacing() float64 { return m.grid.Abilities[1] - m.grid.Abilities[0] }

// shownPlaces returns the places of the abilities at which curves are reported: round ones near the population.
func (m *model) shownPlaces() (places []int) {
	for k, theta := range m.grid.Abilities {
		if round := m.rounded(theta); math.Abs(theta-round) < m.spacing()/4 && math.Abs(round-m.Pooled.Mean) <= 4*m.Pooled.SD+m.curveStep()/2 {
			places = append(places, k)
		}
	}
	return places
}

func (t *Test) rounded(theta float64) float64 {
	return math.Round(theta/t.curveStep())*t.curveStep() + 0 // not −0
}

// atShown returns, of each row by ability, the values at the shown ones.
func (m *model) atShown(rows ...[]float64) (picked [][]float64) {
	for _, row := range rows {
		picked = append(picked, make([]float64, len(m.shown)))
		for n, k := range m.shown {
			picked[len(picked)-1][n] = row[k]
		}
	}
	return picked
}
