package diagnose

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// A quadrature says how posteriors are found. On a long test with many guessing levels,
// their logs are summed in a basis, and they are then moved onto a few of the levels.
type quadrature struct {
	Grid   grid.Grid
	Basis  *knots.Basis // both nil, or neither
	Levels *knots.FewLevels
}

// These keep three digits even for the lowest guessing levels, whose errors weigh a hundredth,
// and in the tails that dividing by an answer's chance lifts.
const basisAccuracy, levelsTolerance = 1e-6, 3e-5

// curveStep is the round number nearest to a quarter of an sd.
func (t *Test) curveStep() float64 { return math.Exp2(math.Round(math.Log2(t.Pooled.SD / 4))) }

func (t *Test) chooseQuadrature() quadrature {
	test := grid.Test{Items: t.curves(nil), MostAnswers: t.MostAnswers, Populations: t.Populations, Guessing: t.Guessing}
	g := t.chooseGrid(test)
	if levels := knots.ChooseLevels(g, levelsTolerance); levels != nil {
		if basis := knots.Choose(test, g, basisAccuracy); basis != nil {
			return quadrature{g, basis, levels}
		}
	}
	return quadrature{Grid: g}
}

// chooseGrid returns an accurate even grid, whatever the fit used, that has a node
// at every multiple of curveStep.
func (t *Test) chooseGrid(test grid.Test) grid.Grid {
	// Three digits are enough here, and a calibration's spacing gives five.
	const coarser = 1.3
	plan := grid.Calibration.Plan(test)
	spacing := max(coarser*plan.Spacing, (plan.To-plan.From)/grid.MaxAbilities)
	spacing = t.curveStep() / math.Ceil(t.curveStep()/spacing)
	first, last := math.Floor(plan.From/spacing)+1, math.Ceil(plan.To/spacing)-1
	plan.From, plan.To = first*spacing, last*spacing
	return plan.Grid(grid.Settings{Abilities: int(last-first) + 1}, t.Guessing)
}
