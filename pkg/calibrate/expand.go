package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// directions are how the vector changes as the whole scale shifts and stretches.
type directions struct{ shift, stretch []float64 }

// pull returns the gradient along the scale, over some places.
func (d directions) pull(gradient []float64, low, high int) move {
	return move{floats.Dot(gradient[low:high], d.shift[low:high]), floats.Dot(gradient[low:high], d.stretch[low:high])}
}

// longStep returns how far an M-step should have moved, along the scale and its warps, where plain EM crawls.
func (f *fit) longStep(from mstep.Estimates, step mstep.Step) []float64 {
	var along directions
	along.shift, along.stretch = f.Rules.ScaleDirections(from)
	long := floats.SubTo(make([]float64, len(step.Next)), f.expand(from, step, along), f.Rules.Vector(from))
	gain := floats.Dot(long, step.Gradient)
	f.relink(long, from, step.Gradient, along)
	if gain > 0 {
		f.Stride = max(f.Stride, floats.Dot(long, step.Gradient)/gain)
	}
	warped := f.Warps.Move(step.Gradient)
	if length := longest(warped); length < math.Inf(1) {
		floats.AddScaled(long, farthestShift/max(length, farthestShift), warped)
	}
	return long
}

// warps returns none where they would save few passes, or the passes are cheap. In
// a small sample they can also lead astray, as the likelihood is far from quadratic.
func (f *fit) warps(e mstep.Estimates, counts *mstep.Objective) mstep.Warps {
	const fewestPerExaminee, fewestPerItem = 40, 1000
	answers, _ := f.answers()
	if len(f.Iterations) == 0 || answers < fewestPerExaminee*f.mass || answers < fewestPerItem*float64(len(e.Items)) {
		return mstep.Warps{}
	}
	return counts.Warps(e)
}

// expands reports whether moving the whole scale changes nothing but the reference group.
func (f *fit) expands(from mstep.Estimates) bool {
	slopeMoves := slices.Contains(f.Rules.Guessing.Free, mstep.Mean) && slices.Contains(f.Rules.Guessing.Free, mstep.Slope)
	return !f.scale.locationHeld && f.design.Groups[f.design.Reference].Mass > 0 && (from.Guessing.Slope == 0 || slopeMoves)
}

// farthestShift bounds one step along the scale, in sds.
const farthestShift = 0.5

// expand moves the result of an M-step along the whole scale: by parameter expansion
// (Liu, Rubin and Wu 1998), to where the reference group's posterior has its mean
// and sd. Those come from the marginal gradient along the scale, not from the counts.
// The two agree on an accurate grid, and this way the fixed point is the maximum on
// any grid and under any prior.
func (f *fit) expand(from mstep.Estimates, step mstep.Step, along directions) []float64 {
	if !f.expands(from) {
		return step.Next
	}
	pull := along.pull(step.Gradient, 0, len(step.Gradient)).times(-1 / f.design.Groups[f.design.Reference].Mass)
	sd := from.Populations[f.design.Reference].SD
	mean, spread := min(max(pull.shift*sd, -farthestShift), farthestShift)*sd, 1.0
	if !f.scale.unitHeld {
		spread = math.Sqrt(min(max(1+pull.stretch-mean*mean, 0.25), 4))
	}
	return f.Rules.Vector(f.Rules.With(from, step.Next).Rescaled(1/spread, -mean/spread))
}

// relink adds to a step the moves that bring the [linkage] to rest.
func (f *fit) relink(step []float64, from mstep.Estimates, gradient []float64, along directions) {
	offsets, springs := f.Rules.Offsets(), slices.Clone(f.Springs)
	pulls := make([]move, len(springs))
	for block := range pulls {
		pulls[block] = along.pull(gradient, offsets[block], offsets[block+1])
	}
	// Under expansion the reference group is as good as free, and bears the pull of all the rest.
	reference := len(from.Items) + f.design.Reference
	if f.expands(from) {
		pulls[reference] = pulls[reference].plus(f.expanded(from, along.pull(gradient, 0, len(gradient))), -1)
		springs[reference].Shifts, springs[reference].Stretches = true, true
	}
	moves := f.linkage.rest(springs, pulls)
	whole := f.expanded(from, moves[reference])
	masses, _ := f.design.masses()
	typical, farthest := from.Typical(masses), farthestShift
	for block, m := range moves {
		moves[block] = m.plus(whole, -1)
		farthest = max(farthest, math.Abs(moves[block].shift+moves[block].stretch*typical.Mean)/typical.SD, math.Abs(moves[block].stretch))
	}
	if !(farthest < math.Inf(1)) {
		return
	}
	for block, m := range moves {
		low, high := offsets[block], offsets[block+1]
		floats.AddScaled(step[low:high], m.shift*farthestShift/farthest, along.shift[low:high])
		floats.AddScaled(step[low:high], m.stretch*farthestShift/farthest, along.stretch[low:high])
	}
}

// expanded returns the part of a move, or of a pull, that expansion sees to.
func (f *fit) expanded(from mstep.Estimates, m move) move {
	switch {
	case !f.expands(from):
		return move{}
	case f.scale.unitHeld:
		return move{shift: m.shift}
	}
	return m
}
