package score

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// modalColumns has the values of each modal column, or nil where none are wanted.
type modalColumns struct {
	maps, mapErrors, mles, mleErrors, wles, wleErrors, lords, samejimas, modes []float64
}

// modal returns the columns of the modal estimators that are asked for. Under
// personal guessing it needs the means.
func (s *Scorer) modal(sat sitting, means []Estimate) []Column {
	var columns []Column
	add := func(of Estimator, name string, decimals int) []float64 {
		if !s.request.Wants(of) {
			return nil
		}
		columns = append(columns, Column{name, slices.Repeat([]float64{math.NaN()}, sat.Examinees), decimals})
		return columns[len(columns)-1].Values
	}
	out := modalColumns{
		add(MAP, "map", Decimals), add(MAP, "map_se", Decimals), add(MLE, "mle", Decimals), add(MLE, "mle_se", Decimals),
		add(WLE, "wle", Decimals), add(WLE, "wle_se", Decimals),
		add(MLELord, "mle_lord", Decimals), add(MLESamejima, "mle_samejima", Decimals), add(MLE, "modes", 0),
	}
	present := make([]bool, sat.Examinees)
	for j, count := range sat.answered {
		present[j] = count > 0
	}
	solver := s.solvers.Get().(*solver)
	defer s.solvers.Put(solver)
	var cells []uint16
	for _, patterns := range packBy(sat.Shard, present, s.priors.layout) {
		for pattern := range patterns.Len() {
			examinees, guessing := patterns.examinees(pattern), 0.0
			if s.guesses {
				guessing = means[examinees[0]].Guessing
			}
			cells = patterns.AppendCells(cells[:0], pattern)
			solver.set(cells[1:], guessing)
			out.fill(examinees, solver, s.priors.test.Populations[cells[0]])
		}
	}
	return columns
}

// fill gives some examinees the estimates of the pattern that the solver is set to.
func (c *modalColumns) fill(examinees []int32, solver *solver, prior grid.Normal) {
	put := func(column []float64, value float64) {
		for n := 0; n < len(examinees) && column != nil; n++ {
			column[examinees[n]] = value
		}
	}
	if c.maps != nil {
		e := solver.bayesModal(prior)
		put(c.maps, e.Ability)
		put(c.mapErrors, e.SE)
	}
	if c.wles != nil {
		e := solver.wle()
		put(c.wles, e.Ability)
		put(c.wleErrors, e.SE)
	}
	if c.mles == nil && c.lords == nil && c.samejimas == nil {
		return
	}
	e := solver.mle()
	put(c.mles, e.Ability)
	put(c.mleErrors, e.SE)
	put(c.modes, float64(e.Modes))
	if c.lords != nil {
		put(c.lords, solver.corrected(MLELord, e.Ability))
	}
	if c.samejimas != nil {
		put(c.samejimas, solver.corrected(MLESamejima, e.Ability))
	}
}
