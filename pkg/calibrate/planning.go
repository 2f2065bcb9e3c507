package calibrate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

func (f *fit) test(e mstep.Estimates) grid.Test {
	test := grid.Test{MostAnswers: f.design.MostAnswers, Populations: e.Populations, Guessing: e.Guessing}
	for i, it := range e.Items {
		if f.design.Items[i].answered() || it.Model.Traits().PersonalGuessing {
			test.Items = append(test.Items, it)
		}
	}
	return test
}

func (f *fit) grid(e mstep.Estimates) grid.Grid { return f.Plan.Grid(f.design.Grid, e.Guessing) }

// The errors that a basis may leave in an examinee's log-likelihood, at the usual tolerance.
const (
	roughBasis  = 3e-4
	errorsBasis = 1e-4 // for the items' scores in the standard errors
	fineBasis   = 1e-6 // which moves estimates by a few millionths, even where many examinees misfit
)

// errorsAccuracy allows for what a basis misses growing in the standard errors, by
// EM's slowness, or as less of the data fixes the scale.
func errorsAccuracy(footing, slowness float64) float64 {
	const usualGrowth, mostGrowth = 10, 1e4
	return errorsBasis * usualGrowth / min(max(usualGrowth, slowness, 1/footing), mostGrowth)
}

// basisAccuracy allows a rough basis for the first passes, far from the maximum. That pays
// on θ × ϑ, where it has half the terms.
func (f *fit) basisAccuracy(final bool) float64 {
	const mostPasses, far = 15, 0.01
	cameNear := slices.ContainsFunc(f.Iterations, func(i Iteration) bool { return i.Distance < far })
	if !final && !cameNear && len(f.Iterations) < mostPasses && f.design.hasPersonalGuessing() {
		return roughBasis
	}
	return fineBasis * min(f.options.Tolerance/usualTolerance, 1)
}

// replan makes sure that the grid and its basis suit the estimates, once those have moved a fair way.
// It reports whether the grid changed, and how far a change of basis can move an examinee's log-likelihood.
func (f *fit) replan(e mstep.Estimates) (regridded bool, blur float64) {
	vector, accuracy, before := f.Rules.Vector(e), f.basisAccuracy(false), f.Basis
	near := f.Plan.Spacing > 0 && len(vector) == len(f.Planned) && floats.Distance(vector, f.Planned, math.Inf(1)) < 0.05
	if near && (before == nil || before.Accuracy <= accuracy) {
		return false, 0
	}
	f.Planned, regridded = vector, f.regrid(e, false)
	f.Basis = f.chooseBasis(e, f.grid(e), accuracy)
	if before != nil && before.Accuracy > accuracy {
		f.Accelerator.Started = false // a secant across the change would measure the rough basis's error
	}
	for _, basis := range [...]*knots.Basis{before, f.Basis} {
		if basis != nil {
			blur = max(blur, basis.Accuracy)
		}
	}
	return regridded, blur
}

// confirmPlan reports whether the grid and its basis suit the final estimates, and changes them if not.
func (f *fit) confirmPlan(e mstep.Estimates) bool {
	f.Planned = f.Rules.Vector(e)
	regridded, accuracy := f.regrid(e, true), f.basisAccuracy(true)
	// A basis does not span the scores of the guessing distribution, so the last passes do without.
	serves := func(leniency float64) bool {
		return f.Basis == nil || len(f.Rules.Guessing.Free) == 0 && f.Basis.Serves(f.test(e), f.grid(e), leniency*accuracy)
	}
	if !regridded && serves(3) {
		return true
	}
	if f.Basis = f.chooseBasis(e, f.grid(e), accuracy); !serves(2) {
		f.Basis = nil
	}
	return false
}

func (f *fit) chooseBasis(e mstep.Estimates, g grid.Grid, accuracy float64) *knots.Basis {
	if !f.design.Grid.Planned() {
		return nil
	}
	return knots.Choose(f.test(e), g, accuracy)
}

// regrid reports whether the grid had to change.
func (f *fit) regrid(e mstep.Estimates, final bool) bool {
	needed := grid.Calibration.Plan(f.test(e))
	// A change at the end costs two more passes, so earlier looks are stricter.
	if final && f.Plan.Covers(needed, 1) || f.Plan.Covers(needed, 0.4) && f.Plan.Nodes() < 1.5*needed.Nodes() {
		return false
	}
	before := f.Plan
	f.Plan = needed.Roomier()
	return before.Spacing == 0 || !before.Grid(f.design.Grid, e.Guessing).Equal(f.grid(e))
}

// gridWarnings says so where the abilities that were used lie too far apart.
func (f *fit) gridWarnings() []string {
	abilities := f.BestGrid.Abilities
	middle := len(abilities) / 2
	if middle == 0 || abilities[middle]-abilities[middle-1] < 1.5*f.Plan.Spacing {
		return nil
	}
	return []string{fmt.Sprintf("the grid's abilities are %.2f apart, but this test needs %.2f, so slopes may be biased; grid.ability.rule: auto is accurate",
		abilities[middle]-abilities[middle-1], f.Plan.Spacing)}
}
