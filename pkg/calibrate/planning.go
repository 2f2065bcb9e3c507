package calibrate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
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

// replan makes sure that the grid suits the estimates, and reports whether it had
// to change. Unless they are final, it looks only once they have moved a fair way.
func (f *fit) replan(e mstep.Estimates, final bool) bool {
	vector := f.Rules.Vector(e)
	if f.Plan.Spacing > 0 && !final && len(vector) == len(f.Planned) && floats.Distance(vector, f.Planned, math.Inf(1)) < 0.05 {
		return false
	}
	f.Planned = vector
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
