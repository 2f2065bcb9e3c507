package mstep

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Stabiliser is the weak prior of an item whose estimates would run off: normal,
// on its slope per Unit of ability, its logits at the ability Centre, and its shape.
type Stabiliser struct {
	Weight       float64 // 0: none
	Centre, Unit float64
	Shape        float64 // the prior's mean for the shape coefficient; the others have 0
}

// answers returns how many examinees answered, whatever they weigh.
func (s *itemSurface) answers() float64 { return cmp.Or(s.rule.Answered, s.total) }

func (s *itemSurface) newStabiliser(examinees grid.Normal) Stabiliser {
	// The prior grows with the data, or a million examinees would carry a perfect
	// item to a slope that no grid resolves.
	weak := Stabiliser{Weight: s.total / min(s.answers(), 500), Centre: examinees.Mean, Unit: examinees.SD}
	if s.from.Model == item.ThreePL {
		weak.Shape = math.Log(0.25) // c = 0.2
	}
	return weak
}

// A kind of coefficient has the stabiliser's sd at a weight of 1, and the standard
// error past which it counts as undetermined.
type kind struct{ sd, vague float64 }

var slopeKind, logitKind, shapeKind = kind{sd: 2, vague: 2}, kind{sd: 4, vague: 3}, kind{sd: 1, vague: 3}

const (
	stepSlope  = 10   // logits per sd, at which a curve is as good as a step
	mergedStep = 0.01 // the gap at which two steps have met
)

// standardise returns coefficient c, in logits per Unit or at the Centre, as a
// linear function of all coefficients.
func (s Stabiliser) standardise(it item.Item, c int) ([]float64, kind) {
	row, logits := make([]float64, len(it.Coefficients)), it.Model.Traits().LogitsPerUnit()
	slopes := len(it.Slopes())
	switch {
	case c < slopes:
		row[c] = logits * s.Unit
		return row, slopeKind
	case c < slopes+len(it.Intercepts()):
		row[c], row[min(c-slopes, slopes-1)] = logits, logits*s.Centre
		return row, logitKind
	default:
		row[c] = 1
		return row, shapeKind
	}
}

// densities calls add with each of the prior's densities, where it stands, and the
// derivatives of that place in the coefficients.
func (s Stabiliser) densities(it item.Item, free []int, add func(density Density, value float64, derivatives []float64)) {
	for _, c := range free {
		row, kind := s.standardise(it, c)
		density := Density{Family: Normal, Second: kind.sd / math.Sqrt(s.Weight)}
		if kind == shapeKind {
			density.First = s.Shape
		}
		add(density, floats.Dot(row[:c+1], it.Coefficients[:c+1]), row) // a later c of 0 is an infinite coefficient
	}
	for _, c := range meetingSteps(it, free) {
		row := make([]float64, len(it.Coefficients))
		row[c-1], row[c] = 1, -1
		add(Density{Family: barrier, First: s.Weight}, it.Coefficients[c-1]-it.Coefficients[c], row)
	}
}

// meetingSteps lists the intercepts that the data could push into the one before.
// That takes a step per category; elsewhere a chosen category holds its steps apart.
func meetingSteps(it item.Item, free []int) (steps []int) {
	for c := 2; it.Model.Traits().StepPerCategory && c < len(it.Coefficients); c++ {
		if slices.Contains(free, c) || slices.Contains(free, c-1) {
			steps = append(steps, c)
		}
	}
	return steps
}

// runsOff reports whether the data fail to determine the item: it would be vague
// even if every ability were known, or it has reached an edge of its model. w is its
// whitener, and unit the populations' sd. A flat item, whose b is huge, is fine.
func (s *itemSurface) runsOff(w blas64.Triangular, unit float64) bool {
	it, free := s.from, s.rule.Free
	steep := math.Abs(it.Slope())*it.Model.Traits().LogitsPerUnit()*unit > stepSlope && slices.Contains(free, len(it.Slopes())-1)
	if steep || slices.ContainsFunc(meetingSteps(it, free), func(c int) bool { return it.Coefficients[c-1]-it.Coefficients[c] < mergedStep }) {
		return true
	}
	own := Stabiliser{Unit: unit, Centre: floats.Dot(s.seen, s.curves.Abilities()) / s.total} // on those who answered it
	return slices.ContainsFunc(free, func(c int) bool {
		row, kind := own.standardise(it, c)
		spread := s.rule.Project(it, row)
		timesWhitener(w, blas.Trans, spread)
		return floats.Dot(spread, spread)/s.answers() > kind.vague*kind.vague
	})
}
