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
// whether there was one. It must do so twice running: once may be an overshoot.
func (f *fit) stabilise(e mstep.Estimates, step mstep.Step) (changed bool) {
	before := f.Suspects
	f.Suspects = nil
	again := func(block int) bool {
		if !slices.Contains(before, block) {
			f.Suspects = append(f.Suspects, block)
			return false
		}
		changed = true
		return true
	}
	for _, i := range slices.Sorted(maps.Keys(step.Needed)) {
		if again(i) {
			f.Rules.Items[i].Stabiliser = step.Needed[i]
		}
	}
	masses, _ := f.design.masses()
	typical := e.Typical(masses)
	for g, population := range e.Populations {
		rule, group := &f.Rules.Groups[g], f.design.Groups[g]
		if rule.Imagined > 0 || len(rule.Free) == 0 {
			continue
		}
		// A group is judged beside the others, and all of them beside the start.
		for _, usual := range [...]grid.Normal{typical, rule.Towards} {
			if runsOff(population, usual, group.examinees(), usual == typical) {
				if again(len(e.Items) + g) {
					rule.Imagined, rule.Towards = group.Mass/min(group.examinees()/2, 500), usual
				}
				break
			}
		}
	}
	return changed
}

// stabilised says which items rest on a weak prior: their own, or that of the
// reference group if its sd ran off and took their difficulties with it.
func (f *fit) stabilised() (flags []bool) {
	reference := f.Rules.Groups[f.design.Reference]
	stretched := !f.scale.locationHeld && reference.Imagined > 0 && f.Best.Populations[f.design.Reference].SD > 3*reference.Towards.SD
	for _, rule := range f.Rules.Items {
		flags = append(flags, rule.Stabiliser.Weight > 0 || stretched && len(rule.Free) > 0)
	}
	return flags
}

// runsOff reports whether a population has left every plausible value. Among its
// peers, a small group's sd is on its way to zero well before it is a tenth of theirs.
func runsOff(population, usual grid.Normal, examinees float64, amongPeers bool) bool {
	spread, least := population.SD/usual.SD, 0.1
	if amongPeers {
		least = min(max(2/math.Sqrt(examinees), least), 0.5)
	}
	return spread < least || spread > 10 || math.Abs(population.Mean-usual.Mean) > 12*usual.SD
}

// strayGuessing returns the free guessing parameters that have left every plausible value.
func (f *fit) strayGuessing(e mstep.Estimates) []int {
	g := e.Guessing
	stray := [...]bool{
		mstep.Mean:   g.Mean < 0.003 || g.Mean > 0.9,
		mstep.Spread: g.Concentration < 0.5 || g.Concentration > 2000,
		mstep.Slope:  math.Abs(g.Slope)*e.Populations[f.design.Reference].SD > 4,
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
		mstep.Slope:  errors.Guessing.Slope * 2 * e.Populations[f.design.Reference].SD,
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
	if reference := f.design.Groups[f.design.Reference]; !f.scale.locationHeld && len(f.design.Groups) > 1 && reference.examinees() < 30 {
		warnings = append(warnings, fmt.Sprintf("the scale rests on the %.0f examinees of the reference group %q; name a large one in model.reference_group",
			reference.examinees(), reference.Name))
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
