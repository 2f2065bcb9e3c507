package score

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// headroom multiplies the prior, which doubles the range of chances that the
// recursion can hold: no correct guess in 5,000 items is still a number.
const headroom = 1e290

// tabulateChances returns the prior of each group and the chance of each category,
// at every node.
func (g *integrator) tabulateChances(on grid.Grid) simd.Table {
	chances := simd.NewTable(g.layout.Cells(), on.Size())
	for group, population := range g.test.Populations {
		weights, row := on.Weights(population), chances.Row(group)[:on.Size()]
		for n := range row {
			row[n] = weights[n/on.Levels] * headroom
		}
		if on.Guessing != nil {
			floats.Mul(row, on.GuessingWeights)
		}
	}
	var room item.Room
	for i, it := range g.test.Items {
		curves := room.Curves(it, on.Nodes)
		for x, p := range curves.P {
			grid.AtEveryNode(chances.Row(g.layout.Cell(i, x))[:on.Size()], p)
		}
	}
	return chances
}

// A recursion is the memory for Lord and Wingersky's recursion.
type recursion struct {
	*integrator
	states    simd.Table
	posterior posterior
}

// highest returns the highest raw score on some items.
func (g *integrator) highest(items []uint16) (most int) {
	for _, i := range items {
		most += g.test.Items[i].Categories - 1
	}
	return most
}

// convert sets out[n] to the estimate for the raw score low + n on the items.
func (r *recursion) convert(out []Estimate, items []uint16, group, low int, key gridKey) {
	q := r.quadrature(key)
	joint := r.joint(q.chances(), items, group, low, low+len(out)-1)
	r.posterior.quadrature = q
	from, to := len(out), 0 // the scores that need a wider grid lie within these
	for n := range out {
		row := joint.Row(n)[:q.Size()]
		top := floats.Max(row)
		floats.Scale(1/top, row)
		r.posterior.set(0, row)
		if out[n] = r.posterior.mean(); top < vanishing {
			out[n] = noEstimate
		} else if r.posterior.isCutOff() {
			out[n], from, to = noEstimate, min(from, n), n+1
		}
	}
	if from < to {
		wider := make([]Estimate, to-from)
		r.convert(wider, items, group, low+from, key.wider())
		for n, estimate := range wider {
			if !signed(out[from+n].SE) {
				out[from+n] = estimate
			}
		}
	}
}

// joint returns a row for each raw score from low to high: its joint chance with
// each node. It adds item by item, and keeps only the scores that can still end there.
func (r *recursion) joint(chances simd.Table, items []uint16, group, low, high int) simd.Table {
	below := 0 // rows of zeros, for the scores under 0 that an item reaches back to
	for _, i := range items {
		below = max(below, r.test.Items[i].Categories-1)
	}
	r.states.Reshape(below+high+1, chances.Stride)
	clear(r.states.Values)
	copy(r.states.Row(below), chances.Row(group))
	reached, remaining := 0, r.highest(items)
	for _, i := range items {
		first, steps := r.layout.Cell(int(i), 0), r.test.Items[i].Categories-1
		reached, remaining = reached+steps, remaining-steps
		simd.Convolve(r.states, chances.Rows(first, first+steps+1), below+max(low-remaining, 0), below+min(reached, high)+1)
	}
	return r.states.Rows(below+low, below+high+1)
}

// whole returns the estimate for every raw score on the items.
func (r *recursion) whole(items []uint16, group int) []Estimate {
	table := make([]Estimate, r.highest(items)+1)
	r.convert(table, items, group, 0, gridFor(len(items)))
	return table
}
