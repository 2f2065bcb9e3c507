package calibrate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// stabilise gives a weak prior to each item and group that runs off, and reports
// whether there was one. An item must do so twice running: once may be an overshoot.
func (f *fit) stabilise(e mstep.Estimates, step mstep.Step) (changed bool) {
	var suspects []int
	for _, i := range slices.Sorted(maps.Keys(step.Needed)) {
		if slices.Contains(f.Suspects, i) {
			f.Rules.Items[i].Stabiliser, changed = step.Needed[i], true
		} else {
			suspects = append(suspects, i)
		}
	}
	f.Suspects = suspects
	for g, population := range e.Populations {
		rule := &f.Rules.Groups[g]
		spread, gap := population.SD/rule.Towards.SD, math.Abs(population.Mean-rule.Towards.Mean)/rule.Towards.SD
		if rule.Imagined == 0 && (spread < 0.1 || spread > 10 || gap > 12) {
			rule.Imagined, changed = max(2, f.design.Groups[g].Mass/500), true
		}
	}
	return changed
}

// strayGuessing returns the free guessing parameters that have left every plausible value.
func (f *fit) strayGuessing(g grid.Guessing) []int {
	stray := [...]bool{
		mstep.Mean:   g.Mean < 0.003 || g.Mean > 0.9,
		mstep.Spread: g.Concentration < 0.5 || g.Concentration > 2000,
		mstep.Slope:  math.Abs(g.Slope)*f.Rules.Groups[0].Towards.SD > 4,
	}
	return slices.DeleteFunc(slices.Clone(f.Rules.Guessing.Free), func(coordinate int) bool { return !stray[coordinate] })
}

// vagueGuessing returns the free guessing parameter that the data determine least,
// if its error is too large for the estimate to mean anything. Without errors that
// is the last one.
func (f *fit) vagueGuessing(e mstep.Estimates, errors *Errors) []int {
	free := f.Rules.Guessing.Free
	if errors == nil {
		return free[len(free)-1:]
	}
	g := e.Guessing
	// On the scales of the fit; at 1 the 95% interval spans most sensible values.
	vagueness := [...]float64{
		mstep.Mean:   errors.Guessing.Mean / (g.Mean * (1 - g.Mean)),
		mstep.Spread: errors.Guessing.Concentration / g.Concentration,
		mstep.Slope:  errors.Guessing.Slope * 2 * f.Rules.Groups[0].Towards.SD,
	}
	if worst := slices.Max(vagueness[:]); worst > 1 {
		return []int{slices.Index(vagueness[:], worst)}
	}
	return nil
}

// holdGuessing puts parameters of the guessing distribution back to their given
// values, and goes on from the estimates without them.
func (f *fit) holdGuessing(e mstep.Estimates, coordinates []int) {
	back := mstep.Rules{Guessing: mstep.GuessingRule{Free: coordinates}}
	f.Trial = back.With(e, back.Vector(mstep.Estimates{Guessing: f.design.Guessing}))
	f.Rules.Guessing.Free = slices.DeleteFunc(slices.Clone(f.Rules.Guessing.Free), func(c int) bool { return slices.Contains(coordinates, c) })
	f.Undetermined = append(f.Undetermined, coordinates...)
	f.Accelerator, f.Converged, f.Checked = accelerator{}, false, len(f.Iterations)
}

// guardWarnings says what the guards did to populations.
func (f *fit) guardWarnings() []string {
	var warnings, groups []string
	given := f.design.Guessing
	for _, coordinate := range f.Undetermined {
		warnings = append(warnings, fmt.Sprintf("the data do not determine the guessing %s; it was not estimated, and stays at %.4g",
			[...]string{"mean", "concentration", "slope"}[coordinate], [...]float64{given.Mean, given.Concentration, given.Slope}[coordinate]))
	}
	for g, rule := range f.Rules.Groups {
		if rule.Imagined > 0 {
			groups = append(groups, fmt.Sprintf("%q", f.design.Groups[g].Name))
		}
	}
	if more := len(groups) - 10; more > 0 {
		groups = append(groups[:10], fmt.Sprintf("and %d more", more))
	}
	if len(groups) > 0 {
		warnings = append(warnings, "the answers do not determine the ability distribution of group "+strings.Join(groups, ", ")+"; a weak prior holds it")
	}
	return warnings
}
