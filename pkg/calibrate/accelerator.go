package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A point is what one pass tells about a vector of estimates.
type point struct {
	Vector    []float64
	Objective float64   // log-likelihood plus log prior
	Gradient  []float64 // of the objective
	Plain     []float64 // where plain EM would go next
	Step      []float64 // how far expanded EM would move
}

// An accelerator extrapolates from the EM steps so far, under the guard of the
// objective. It uses Anderson mixing, which is quickest near a maximum. Once that
// has misled it, the surface is far from quadratic, and it turns to quasi-Newton
// steps, which always point uphill. Its fields are exported for gob alone.
type accelerator struct {
	Best    point // the highest so far
	Secants []secant
	Seen    int // secants, the forgotten ones too
	Started bool
	Misled  bool
	// Trusted says that the next trial is a plain EM step, and so is not compared with Best.
	Trusted  bool
	Excused  int     // trials that fell on a new grid, let stand or not
	Failures int     // trials rejected since Best
	Radius   float64 // the longest move to try
	// Slowness is the most by which a move has exceeded the change that it made in
	// the EM step: 1/(1 − rate) of EM's slowest direction, as far as it is known.
	Slowness float64
}

const (
	memory      = 12 // secants
	widestMove  = 2
	maxFailures = 3
	mostExcuses = 25
)

// restarted returns an accelerator for a changed objective.
func (a *accelerator) restarted() accelerator { return accelerator{Slowness: a.Slowness} }

// fresh reports whether the accelerator knows nothing of the objective.
func (a *accelerator) fresh() bool { return !a.Started && a.Seen == 0 }

// accepts reports whether a trial is no lower than the best, give or take blur.
func (a *accelerator) accepts(objective, blur float64) bool {
	return !a.Started || objective >= a.Best.Objective-blur || a.Trusted && !math.IsNaN(objective)
}

// excuses reports whether a lower trial is taken because its grid is new, and counts it. An overshoot
// changes the grid too, so without a limit a fit could swing between two grids for ever.
func (a *accelerator) excuses(objective float64) bool {
	a.Excused++
	return a.Excused <= mostExcuses && !math.IsNaN(objective)
}

// next takes in a trial, and returns the next one and the distance from the best
// point to the maximum.
func (a *accelerator) next(trial point, accepted bool, feasible func([]float64) bool) (vector []float64, distance float64) {
	if len(trial.Vector) == 0 {
		return nil, 0
	}
	onward := a.learn(trial, accepted)
	move := a.extrapolate()
	if onward != nil {
		floats.AddScaled(move, 2, onward)
	}
	distance = longest(move) + a.doubt()*longest(a.Best.Step)
	if length := longest(move); length > a.Radius && (len(a.Secants) > 0 || !accepted) {
		floats.Scale(a.Radius/length, move)
	}
	for tries := 0; tries < 8 && a.Failures < maxFailures; tries++ {
		if vector = floats.AddTo(make([]float64, len(move)), a.Best.Vector, move); feasible(vector) {
			return vector, distance
		}
		floats.Scale(0.5, move)
	}
	a.Secants, a.Seen, a.Trusted = nil, 0, true
	return a.Best.Plain, distance
}

// learn records a trial. Where the objective curved upwards along the move and is
// still rising, it returns that move, to be made again.
func (a *accelerator) learn(trial point, accepted bool) (onward []float64) {
	a.Trusted = false
	if !a.Started {
		a.Best, a.Started, a.Radius = trial, true, widestMove
		return nil
	}
	s := newSecant(a.Best, trial)
	if curvature, response := floats.Dot(s.Move, s.Gradient), floats.Dot(s.Step, s.Gradient); curvature > 0 && response > 0 {
		a.remember(s)
		a.Slowness = max(a.Slowness, curvature/response)
	} else if accepted && curvature <= 0 && floats.Dot(s.Move, trial.Gradient) > 0 {
		onward = s.Move
	}
	if !accepted {
		a.Failures, a.Misled, a.Radius = a.Failures+1, true, longest(s.Move)/2
		return nil
	}
	if longest(s.Move) > 0.7*a.Radius {
		a.Radius = min(max(2.5*a.Radius, longest(s.Move)), widestMove)
	}
	a.Best, a.Failures = trial, 0
	return onward
}

// remember keeps the latest secants. Long moves from early on tell little about the
// surface near the maximum, so they go once the moves are much shorter.
func (a *accelerator) remember(s secant) {
	const local, shorter = 0.1, 3
	a.Secants, a.Seen = append(a.Secants, s), min(a.Seen+1, memory)
	for len(a.Secants) > memory || longest(a.Secants[0].Move) > max(local, shorter*longest(s.Move)) {
		a.Secants = a.Secants[1:]
	}
}

func (a *accelerator) extrapolate() []float64 {
	if !a.Misled {
		if move, ok := anderson(a.Best, a.Secants); ok {
			return move
		}
		a.Misled = true
	}
	return quasiNewton(a.Best, a.Secants)
}

// doubt is how many times the EM step may be left over after the extrapolated move.
// A small step proves little where EM is slow: at a rate ρ, the maximum is
// ρ/(1 − ρ) steps further on. That is tripled, since the slowest direction may not
// have shown in full, and is taken to be large until a few moves have been seen.
func (a *accelerator) doubt() float64 {
	seen := float64(1 + a.Seen)
	return max(3*(a.Slowness-1), 100/(seen*seen*seen), 0.5)
}

func longest(move []float64) float64 { return floats.Norm(move, math.Inf(1)) }
