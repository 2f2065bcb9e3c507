package mstep

import (
	"slices"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// Scores visits the derivatives of the complete-data log-likelihood, cell by cell:
// first the groups, then each item's categories. visit gets a place in the vector,
// and the derivative there at each node, which holds only until it returns.
// Derivatives that are zero everywhere are left out.
func (r Rules) Scores(e Estimates, g grid.Grid, visit func(cell, place int, byNode []float64)) {
	offsets, moving := r.Offsets(), r.Guessing.motion(g, e.Guessing)
	guessing, cell, row := offsets[len(offsets)-2], 0, make([]float64, g.Size())
	emit := func(place int, values []float64) {
		if slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			visit(cell, place, grid.AtEveryNode(row, values))
		}
	}
	for group, rule := range r.Groups {
		_, scores := groupScores(g, e.Populations[group])
		for n, coordinate := range rule.Free {
			emit(offsets[len(r.Items)+group]+n, scores[coordinate])
		}
		for n, logWeights := range moving.logWeights {
			emit(guessing+n, logWeights)
		}
		cell++
	}
	var room item.Room
	for i, it := range e.Items {
		curves := room.Curves(it, g.Nodes)
		r.Items[i].projectScores(it, curves)
		for category, scores := range curves.Scores {
			for n, c := range r.Items[i].Free {
				emit(offsets[i]+n, scores[c])
			}
			for n, levels := range moving.levels {
				if it.Model.Traits().PersonalGuessing {
					for node, speed := range levels {
						row[node] = speed * curves.GuessingScore(category, node)
					}
					emit(guessing+n, row)
				}
			}
			cell++
		}
	}
}
