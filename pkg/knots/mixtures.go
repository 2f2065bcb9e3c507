package knots

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

const (
	// mixed is a prime above mostShapes, so that each mixture gets every kind of function.
	mixed = 149
	// An error in an item's score moves its estimates by that over its information.
	scoreWeight, leastInformation = 0.0125, 1e-4
)

// mixtures returns sums of the items' logs and scores, with seeded random weights. If they
// outnumber the shapes, they need the same shapes as the items do, for far less work. It reports
// false if a chance underflows, since its scores are then not the derivatives of its log.
func mixtures(items []item.Item, g grid.Grid, weights []float64) (simd.Table, bool) {
	var halves [2]mixer
	for half := range halves {
		halves[half] = mixer{
			grid: g, weights: weights, scale: math.Sqrt(mixed / float64(len(items))), random: rand.New(rand.NewPCG(1, uint64(half))),
			sums: simd.NewTable(mixed, g.Size()), added: half * mixed / 2, logs: make([]float64, g.Size()), spread: make([]float64, g.Size()),
		}
	}
	inHalves(len(items), func(half, i int) { halves[half].addItem(items[i]) })
	floats.Add(halves[0].sums.Values, halves[1].sums.Values)
	return halves[0].sums, !halves[0].underflows && !halves[1].underflows
}

type mixer struct {
	grid    grid.Grid
	weights []float64 // of the abilities
	scale   float64   // which keeps a mixture's size whatever the length of the test
	random  *rand.Rand

	sums       simd.Table
	added      int
	underflows bool

	room         item.Room
	logs, spread []float64
}

func (m *mixer) addItem(it item.Item) {
	const lowestLog = -250
	curves := m.room.Curves(it, m.grid.Nodes)
	influence := scoreWeight / max(m.information(it, curves), leastInformation)
	for x, p := range curves.P {
		logs := m.logs[:len(p)]
		simd.Log(logs, p)
		m.underflows = m.underflows || min(logs[0], logs[len(p)-1]) < lowestLog
		m.add(logs, 1)
		for _, scores := range curves.Scores[x] {
			m.add(scores, influence)
		}
	}
}

// add takes values by node, or by ability alone.
func (m *mixer) add(values []float64, weight float64) {
	if len(values) < len(m.spread) {
		values = grid.AtEveryNode(m.spread, values)
	}
	weight *= m.scale * math.Copysign(1, m.random.Float64()-0.5) * (0.5 + m.random.Float64())
	floats.AddScaled(m.sums.Row(m.added % mixed)[:len(values)], weight, values)
	m.added++
}

// information returns about how much an answer tells of the item's first intercept.
func (m *mixer) information(it item.Item, curves *item.Curves) (sum float64) {
	for x, p := range curves.P {
		scores := curves.Scores[x][len(it.Slopes())]
		for k, weight := range m.weights {
			node := k * curves.Levels() // the first knot is the likeliest level
			sum += weight * weight * p[node] * scores[node] * scores[node]
		}
	}
	return sum
}
