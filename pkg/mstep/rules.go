package mstep

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// Rules say which estimates are free, and under which priors. The free ones form
// a vector, in blocks: one for each item, one for each group, and one for guessing.
type Rules struct {
	Items    []ItemRule
	Groups   []GroupRule
	Guessing GuessingRule
}

// Offsets returns where each block starts in the vector, and then the vector's length.
func (r Rules) Offsets() []int {
	offsets := make([]int, 1, len(r.Items)+len(r.Groups)+2)
	add := func(free []int) { offsets = append(offsets, offsets[len(offsets)-1]+len(free)) }
	for _, rule := range r.Items {
		add(rule.Free)
	}
	for _, rule := range r.Groups {
		add(rule.Free)
	}
	add(r.Guessing.Free)
	return offsets
}

// Vector returns the free estimates, on the unbounded scales on which they are fitted.
func (r Rules) Vector(e Estimates) []float64 {
	vector := make([]float64, 0, 2*(len(r.Items)+len(r.Groups)))
	for i, rule := range r.Items {
		vector = pick(vector, e.Items[i].Coefficients, rule.Free)
	}
	for g, rule := range r.Groups {
		vector = pick(vector, unboundNormal(e.Populations[g]), rule.Free)
	}
	return pick(vector, unboundGuessing(e.Guessing), r.Guessing.Free)
}

// With returns the estimates with the free ones taken from a vector.
func (r Rules) With(e Estimates, vector []float64) Estimates {
	e.Items, e.Populations = slices.Clone(e.Items), slices.Clone(e.Populations)
	for i, rule := range r.Items {
		if len(rule.Free) > 0 {
			from := e.Items[i]
			e.Items[i] = from.Clone()
			rule.place(e.Items[i], from, vector)
			vector = vector[len(rule.Free):]
		}
	}
	for g, rule := range r.Groups {
		e.Populations[g], vector = rule.with(e.Populations[g], vector), vector[len(rule.Free):]
	}
	e.Guessing = r.Guessing.with(e.Guessing, vector)
	return e
}

// ScaleDirections returns how the vector moves as the whole scale is shifted, and
// as it is stretched, per unit and per log unit.
func (r Rules) ScaleDirections(e Estimates) (shift, stretch []float64) {
	const h = 1e-6
	here, shift, stretch := r.Vector(e), r.Vector(e.Rescaled(1, h)), r.Vector(e.Rescaled(math.Exp(h), 0))
	for n, x := range here {
		shift[n], stretch[n] = (shift[n]-x)/h, (stretch[n]-x)/h
	}
	return shift, stretch
}

func pick(vector, values []float64, free []int) []float64 {
	for _, n := range free {
		vector = append(vector, values[n])
	}
	return vector
}

// The coordinates of a group and of the guessing distribution.
const (
	Mean   = iota // for guessing, its logit
	Spread        // the log of a group's sd, or of the guessing concentration
	Slope         // of the guessing level on ability
)

// A GroupRule says what is estimated of a group's ability distribution.
type GroupRule struct {
	Free []int // Mean, Spread
	// So many imagined examinees from the distribution Towards join a group whose
	// own answers do not determine it.
	Imagined float64
	Towards  grid.Normal
}

func unboundNormal(n grid.Normal) []float64 { return []float64{n.Mean, math.Log(n.SD)} }

func (r GroupRule) with(population grid.Normal, vector []float64) grid.Normal {
	for n, coordinate := range r.Free {
		if coordinate == Mean {
			population.Mean = vector[n]
		} else {
			population.SD = math.Exp(vector[n])
		}
	}
	return population
}

// A GuessingRule says what is estimated of the distribution of guessing levels.
type GuessingRule struct {
	Free []int // Mean, Spread, Slope
}

func unboundGuessing(g grid.Guessing) []float64 {
	return []float64{math.Log(g.Mean / (1 - g.Mean)), math.Log(g.Concentration), g.Slope}
}

func (r GuessingRule) with(g grid.Guessing, vector []float64) grid.Guessing {
	for n, coordinate := range r.Free {
		switch coordinate {
		case Mean:
			g.Mean = 1 / (1 + math.Exp(-vector[n]))
		case Spread:
			g.Concentration = math.Exp(vector[n])
		default:
			g.Slope = vector[n]
		}
	}
	return g
}
