package knots

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// FewLevels moves a posterior onto a few of a grid's guessing levels. At each ability, it keeps
// the sums of any item's chances and of their reciprocals. Some of its weights are negative.
type FewLevels struct {
	Nodes    *grid.Subset // nil where the grid has no levels to spare
	levels   int
	cardinal [][]float64 // for each knot, the share of each level that goes to it
}

// ChooseLevels returns levels that keep those sums to about the tolerance, relative to their size.
func ChooseLevels(g grid.Grid, tolerance float64) FewLevels {
	if g.Levels == 1 {
		return FewLevels{}
	}
	a := levelAxis(g, tolerance)
	var functions [][]float64
	for _, p := range guessingChances(g) {
		reciprocal := make([]float64, len(p))
		for l, weight := range a.weights {
			p[l], reciprocal[l] = weight*p[l], weight/p[l]
		}
		for _, function := range [...][]float64{p, reciprocal} {
			functions = append(functions, floats.ScaleTo(function, 1/floats.Norm(function, 2), function))
		}
	}
	knots, cardinal, ok := a.interpolate(functions, tolerance, 1)
	if !ok || 3*len(knots) > 2*g.Levels {
		return FewLevels{}
	}
	for n, shares := range cardinal {
		floats.Scale(a.weights[knots[n]], floats.DivTo(shares, shares, a.weights))
	}
	return FewLevels{&grid.Subset{Abilities: every(1, len(g.Abilities)), Levels: knots}, g.Levels, cardinal}
}

// Move sets a row over the few nodes to a posterior that is given from node low on, and
// returns where that is not zero.
func (f FewLevels) Move(row, posterior []float64, low int) simd.Span {
	clear(row)
	if f.Nodes == nil {
		return simd.Span{Low: low, High: low + copy(row[low:], posterior)}
	}
	knots, k := len(f.cardinal), low/f.levels
	span := simd.Span{Low: k * knots}
	for l := low % f.levels; len(posterior) > 0; k, l = k+1, 0 {
		own := posterior[:min(f.levels-l, len(posterior))]
		for n, shares := range f.cardinal {
			row[k*knots+n] = floats.Dot(own, shares[l:][:len(own)])
		}
		posterior = posterior[len(own):]
	}
	span.High = k * knots
	return span
}
