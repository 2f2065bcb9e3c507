package calibrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A scale says what the items' held parameters settle of the ability scale. The
// reference group settles the rest.
type scale struct{ locationHeld, unitHeld bool }

func (d Design) scale(e mstep.Estimates, rules mstep.Rules) scale {
	var s scale
	place := math.NaN() // of the first held difficulty; a second one gives a unit
	for i, it := range e.Items {
		if !d.Items[i].answered() {
			continue
		}
		slopes := len(it.Slopes())
		for c := range slopes + len(it.Intercepts()) {
			switch {
			case slices.Contains(rules.Items[i].Free, c):
			case c < slopes:
				s.unitHeld = true
			case it.Model.Traits().Nominal:
				s.locationHeld = true
			default:
				b := -it.Coefficients[c] / it.Coefficients[0]
				s.unitHeld = s.unitHeld || math.Abs(b-place) > 1e-9
				s.locationHeld, place = true, b
			}
		}
	}
	return s
}

// identified refuses a test so short that its patterns are fewer than its parameters.
func (d Design) identified(rules mstep.Rules) error {
	patterns, offsets := 1.0, rules.Offsets()
	for _, it := range d.Items {
		if it.answered() {
			patterns *= float64(len(it.Counts))
		}
	}
	unknowns := offsets[len(offsets)-1]
	for _, rule := range rules.Items {
		if rule.Priors.A.Family != mstep.Flat && slices.Contains(rule.Free, 0) {
			unknowns--
		}
		if rule.Priors.C.Family != mstep.Flat && slices.Contains(rule.Free, 2) {
			unknowns--
		}
	}
	if known := (patterns - 1) * float64(len(d.Groups)); float64(unknowns) > known {
		return problem.New(fmt.Sprintf("%d items give only %.0f independent proportions, too few for %d parameters", len(d.Items), known, unknowns),
			"calibrate more items together, or choose a model with fewer parameters")
	}
	return nil
}

// oriented turns a scale that nothing anchors the way that makes the slopes' sum positive.
func (f *fit) oriented(e mstep.Estimates) (mstep.Estimates, bool) {
	sum := 0.0
	for i, it := range e.Items {
		if f.design.Items[i].answered() {
			sum += it.Slope()
		}
	}
	slopeHeld := e.Guessing.Slope != 0 && !slices.Contains(f.Rules.Guessing.Free, mstep.Slope)
	if sum >= 0 || f.scale != (scale{}) || slopeHeld {
		return e, false
	}
	return f.Rules.With(e, f.Rules.Vector(e.Rescaled(-1, 0))), true
}
