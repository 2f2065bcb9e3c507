package item

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// threePL is P = c + (1 − c) L(z), eq. 11 of Samejima (1998): personal guessing,
// with a level that belongs to the item.
type threePL struct{}

var lowerAsymptote = &Shape{
	Name: "c", Meaning: "the lower asymptote", Range: "at least 0 and below 1",
	unbound: logit, rebound: expit,
	derivative: func(c float64) float64 { return c * (1 - c) },
	contains:   func(c float64) bool { return c >= 0 && c < 1 },
}

var threePLTraits = Traits{Name: "3pl", Logistic: true, Multimodal: true, Shape: lowerAsymptote}

func (threePL) Traits() *Traits { return &threePLTraits }

func (threePL) curves(coefficients []float64, out *Curves) {
	c, levels := expit(coefficients[2]), out.Scores[0][2] // until it is needed
	for k := range levels {
		levels[k] = c
	}
	floats.ScaleTo(out.Scores[1][2], c, guessed(coefficients, levels, out))
	floats.Scale(-1, levels)
}

func (threePL) logCurves(coefficients []float64, theta, _ float64, out []Jet) {
	personalGuessing{}.logCurves(coefficients, theta, expit(coefficients[2]), out)
}

func (threePL) start(coefficients, shares []float64, guessing float64) {
	c := max(min(guessing, 0.8*shares[1]), 0.01)
	personalGuessing{}.start(coefficients, shares, c)
	coefficients[2] = logit(c)
}

// CriticalAbility returns θ_g = b + ln(c)/(2Da), below which a right answer to a
// 3PL item breaks the unique maximum condition (Samejima 1998, II.2). It reports
// false for the other models, and where c is 0 or a is not positive.
func (it Item) CriticalAbility() (float64, bool) {
	if it.Model != ThreePL || !(it.Coefficients[0] > 0) || math.IsInf(it.Coefficients[2], -1) {
		return 0, false
	}
	return (math.Log(expit(it.Coefficients[2]))/2 - it.Coefficients[1]) / it.Coefficients[0], true
}
