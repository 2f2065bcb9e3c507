package score

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/item"
)

const (
	// meshReach is how many logits the mesh runs past each step of each item. Beyond,
	// every curve is within 1e-13 of its limit and the likelihood has no more to say.
	meshReach = 30
	// A cell's width, in logits of the nearest step. Where a likelihood may have
	// several maxima, two must not hide in one cell.
	unimodalWidth, multimodalWidth = 1, 0.6

	maxMeshNodes = 2048
	flattestStep = 1e-6
)

// A step is where an item's curves turn, and how many logits they pass per unit of θ.
type step struct{ centre, slope float64 }

// newMesh returns rising abilities between which all sums over the items are
// smooth. A logistic curve has its poles at centre ± iπ/slope; keeping each cell a
// fixed share of its distance from the nearest pole makes the mesh fine where the
// items are, and lets it widen geometrically in the tails.
func newMesh(items []item.Item) []float64 {
	steps := stepsOf(items)
	if len(steps) == 0 {
		return []float64{-1, 1}
	}
	from, to := math.Inf(1), math.Inf(-1)
	for _, s := range steps {
		from, to = min(from, s.centre-meshReach/s.slope), max(to, s.centre+meshReach/s.slope)
	}
	width := multimodalWidth
	if UniqueMaximum(items...) {
		width = unimodalWidth
	}
	for ; ; width *= 2 {
		mesh := []float64{from}
		for theta := from; (theta < to || len(mesh) < 2) && len(mesh) <= maxMeshNodes; {
			theta += width * math.Sqrt(nearestPole(steps, theta))
			mesh = append(mesh, theta)
		}
		if len(mesh) <= maxMeshNodes {
			return mesh
		}
	}
}

// nearestPole returns the square of the distance to the nearest pole, over π².
func nearestPole(steps []step, theta float64) float64 {
	nearest := math.Inf(1)
	for _, s := range steps {
		along := (theta - s.centre) / math.Pi
		if square := along*along + 1/(s.slope*s.slope); square < nearest {
			nearest = square
		}
	}
	return nearest
}

func stepsOf(items []item.Item) []step {
	var steps []step
	var curves curveRoom
	for _, it := range items {
		slopes := it.Slopes()
		for v, intercept := range it.Intercepts() {
			slope := slopes[min(v, len(slopes)-1)]
			if math.Abs(slope) < flattestStep {
				continue
			}
			s := step{-intercept / slope, math.Abs(slope) * it.Model.Traits().LogitsPerUnit()}
			steps = append(steps, s)
			if it.Categories > 2 && !it.Model.Traits().OrderedSteps {
				// Steps that coincide act as one steeper step, whose information is slope²/4.
				var m moments
				m.add(curves.at(it, s.centre, 0))
				steps = append(steps, step{s.centre, max(s.slope, 2*math.Sqrt(m.information))})
			}
		}
	}
	return steps
}

// chebyshevAbilities returns where a polynomial within a cell of the mesh takes its values.
func chebyshevAbilities(mesh []float64, cell int) []float64 {
	abilities, middle, half := chebyshevPoints, (mesh[cell]+mesh[cell+1])/2, (mesh[cell+1]-mesh[cell])/2
	for n, x := range abilities {
		abilities[n] = middle + half*x
	}
	return abilities[:]
}

// cellOf returns the cell of the mesh that holds theta, or the nearest one.
func cellOf(mesh []float64, theta float64) int {
	above, _ := slices.BinarySearch(mesh, theta)
	return min(max(above-1, 0), len(mesh)-2)
}
