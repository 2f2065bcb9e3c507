package calibrate

import (
	"fmt"
	"math"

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

const roughBasis = 1e-3

// basisAccuracy returns the error that a basis may leave in an examinee's log-likelihood. The
// final one moves estimates by a few millionths. On θ alone a further digit costs few terms. On
// θ × ϑ it costs many, so the basis is rough while each pass gains more than its error.
func (f *fit) basisAccuracy(final bool) float64 {
	switch last := len(f.Iterations) - 1; {
	case !f.design.hasPersonalGuessing():
		return 1e-6
	case !final && (last < 1 || f.Iterations[last].LogLikelihood-f.Iterations[last-1].LogLikelihood > roughBasis*f.mass):
		return roughBasis
	}
	return 1e-5
}

// replan makes sure that the grid and its basis suit the estimates, once those have moved a fair
// way. It returns by about how much that changes an average examinee's log-likelihood.
func (f *fit) replan(e mstep.Estimates) (change float64) {
	vector, accuracy, before := f.Rules.Vector(e), f.basisAccuracy(false), f.Basis
	near := f.Plan.Spacing > 0 && len(vector) == len(f.Planned) && floats.Distance(vector, f.Planned, math.Inf(1)) < 0.05
	if near && (before == nil || before.Accuracy <= accuracy) {
		return 0
	}
	if f.regrid(e, false) {
		change = 1e-6
	}
	f.chooseBasis(e, accuracy)
	for _, basis := range [...]*knots.Basis{before, f.Basis} {
		if basis != nil {
			change = max(change, basis.Accuracy/10)
		}
	}
	return change
}

// confirmPlan reports whether the grid and its basis suit the final estimates, and changes them if not.
func (f *fit) confirmPlan(e mstep.Estimates) bool {
	regridded := f.regrid(e, true)
	// A basis does not span the scores of the guessing distribution, so the last passes do without.
	serves := func(leniency float64) bool {
		return f.Basis == nil || len(f.Rules.Guessing.Free) == 0 && f.Basis.Serves(f.test(e), f.grid(e), leniency*f.basisAccuracy(true))
	}
	if !regridded && serves(3) {
		return true
	}
	if f.chooseBasis(e, f.basisAccuracy(true)); !serves(2) {
		f.Basis = nil
	}
	return false
}

func (f *fit) chooseBasis(e mstep.Estimates, accuracy float64) {
	if f.design.Grid.Planned() {
		f.Basis = knots.Choose(f.test(e), f.grid(e), accuracy)
	}
}

// regrid reports whether the grid had to change.
func (f *fit) regrid(e mstep.Estimates, final bool) bool {
	f.Planned = f.Rules.Vector(e)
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
