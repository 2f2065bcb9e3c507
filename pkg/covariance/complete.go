package covariance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// An entry is one value in the lower half of a symmetric matrix.
type entry struct {
	row, column int
	value       float64
}

// curvature returns minus the objective's Hessian, by central differences of its
// analytic gradient. Items and groups do not touch one another there, so one
// difference serves the same coordinate of them all; guessing touches every item.
func (s space) curvature(objective *mstep.Objective, e mstep.Estimates) []entry {
	const h = 1e-4
	rules := objective.Rules
	vector := rules.Vector(e)
	along := func(places []int) []float64 {
		up, down := slices.Clone(vector), slices.Clone(vector)
		for _, place := range places {
			up[place] += h / s.units[place]
			down[place] -= h / s.units[place]
		}
		change := objective.Gradient(rules.With(e, down))
		floats.Sub(change, objective.Gradient(rules.With(e, up)))
		floats.Div(change, s.units)
		floats.Scale(1/(2*h), change)
		return change
	}
	var entries []entry
	for coordinate := 0; ; coordinate++ {
		var places, ends []int
		for block, low := range s.offsets[:len(s.offsets)-2] {
			if high := s.offsets[block+1]; low+coordinate < high {
				places, ends = append(places, low+coordinate), append(ends, high)
			}
		}
		if len(places) == 0 {
			break
		}
		change := along(places)
		for n, column := range places {
			for row := column; row < ends[n]; row++ {
				entries = append(entries, entry{row, column, change[row]})
			}
		}
	}
	for row := s.guessing; row < s.size; row++ {
		for column, value := range along([]int{row})[:row+1] {
			entries = append(entries, entry{row, column, value})
		}
	}
	return entries
}
