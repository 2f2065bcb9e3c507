package item

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// Nodes are the points at which curves are wanted: each ability, with as many
// guessing levels as Guessing has per ability.
type Nodes struct {
	Abilities []float64
	Guessing  []float64 // ϑ of node k·levels + l; nil where no item needs it
}

// Curves are an item's probabilities at many nodes, with their derivatives in its
// coefficients. An item that ignores ϑ has one node per ability.
type Curves struct {
	P      [][]float64   // [category][node]
	Scores [][][]float64 // ∂ log P / ∂ coefficient: [category][coefficient][node]

	nodes     Nodes
	levels    int
	abilities []float64 // by node
	steps     []step
}

// NewCurves returns room for the curves of items with this model and number of
// categories. [Item.Curves] fills it.
func (it Item) NewCurves(nodes Nodes) *Curves {
	c := &Curves{nodes: nodes, levels: 1, P: make([][]float64, it.Categories), Scores: make([][][]float64, it.Categories)}
	if it.Model.Traits().PersonalGuessing {
		c.levels = len(nodes.Guessing) / len(nodes.Abilities)
	}
	width, size := len(nodes.Abilities)*c.levels, len(it.Coefficients)
	c.abilities = make([]float64, width)
	for n := range c.abilities {
		c.abilities[n] = nodes.Abilities[n/c.levels]
	}
	values, rows := make([]float64, it.Categories*(1+size)*width), make([][]float64, it.Categories*(1+size))
	for n := range rows {
		rows[n] = values[n*width:][:width:width]
	}
	for x := range c.P {
		own := rows[x*(1+size):][:1+size]
		c.P[x], c.Scores[x] = own[0], own[1:]
	}
	return c
}

// stepsOf returns F at slope·θ plus each intercept, in memory that the curves keep.
func (c *Curves) stepsOf(f link, slope float64, intercepts []float64) []step {
	if n := len(c.abilities); c.steps == nil {
		for values := range slices.Chunk(make([]float64, 3*n*len(intercepts)), 3*n) {
			c.steps = append(c.steps, step{values[:n], values[n : 2*n], values[2*n:]})
		}
	}
	for v, intercept := range intercepts {
		f.along(c.steps[v], slope, intercept, c.abilities)
	}
	return c.steps
}

// Abilities returns θ at each node.
func (c *Curves) Abilities() []float64 { return c.abilities }

// Levels returns the number of nodes per ability.
func (c *Curves) Levels() int { return c.levels }

// Curves fills out with the item's probabilities and scores.
func (it Item) Curves(out *Curves) {
	it.Model.curves(it.Coefficients, out)
	slopes, steps := len(it.Slopes()), len(it.Intercepts())
	for _, scores := range out.Scores {
		// z = slope·θ + intercept, so a slope's score is θ times those of its intercepts.
		for s, slope := range scores[:slopes] {
			intercepts := scores[slopes+s:][:steps/slopes]
			sum := intercepts[0]
			for _, intercept := range intercepts[1:] {
				sum = floats.AddTo(slope, sum, intercept)
			}
			simd.Product(slope, sum, out.abilities)
		}
	}
}

// BasicFunction returns ∂ log P/∂θ of one category at each node of the item's curves
// (Samejima 1998, eq. 2), in the buffer's memory if that is enough.
func (it Item) BasicFunction(buffer []float64, curves *Curves, category int) []float64 {
	slopes, scores := it.Slopes(), curves.Scores[category]
	basic := slices.Grow(buffer[:0], len(scores[0]))[:len(scores[0])]
	clear(basic)
	for v := range it.Intercepts() {
		floats.AddScaled(basic, slopes[min(v, len(slopes)-1)], scores[len(slopes)+v])
	}
	return basic
}

// Probabilities returns the chance of each category at one point.
func (it Item) Probabilities(theta, guessing float64) []float64 {
	jets, probabilities := make([]Jet, it.Categories), make([]float64, it.Categories)
	it.LogCurves(theta, guessing, jets)
	for x, jet := range jets {
		probabilities[x] = math.Exp(jet.Log)
	}
	return probabilities
}

// tiny keeps a quotient finite where a probability has underflowed.
const tiny = 1e-300

// Room reuses memory while the curves of many items are visited, on one set of
// nodes. The zero Room is ready; it serves one goroutine.
type Room struct {
	curves []*Curves
	kinds  []Item
}

// Curves returns the item's curves, which hold until the next call.
func (r *Room) Curves(it Item, nodes Nodes) *Curves {
	at := slices.IndexFunc(r.kinds, func(kind Item) bool { return kind.Model == it.Model && kind.Categories == it.Categories })
	if at < 0 {
		at, r.kinds, r.curves = len(r.kinds), append(r.kinds, it), append(r.curves, it.NewCurves(nodes))
	}
	it.Curves(r.curves[at])
	return r.curves[at]
}
