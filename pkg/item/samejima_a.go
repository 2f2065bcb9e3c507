package item

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// samejimaA is Model A, Figure 4 of Samejima (1998): the options of a
// multiple-choice item are graded, the key last, and those who find none
// plausible pick one at random. Option x of m has
// Φ(z_x) − Φ(z_{x+1}) + [1 − Φ(z_1)]/m.
type samejimaA struct{}

var samejimaATraits = Traits{Name: "samejima-a", Polytomous: true, Ogive: true, StepPerCategory: true, OrderedSteps: true, Multimodal: true}

func (samejimaA) Traits() *Traits { return &samejimaATraits }

func (samejimaA) curves(coefficients []float64, out *Curves) {
	steps := out.stepsOf(normal{}, coefficients[0], coefficients[1:])
	chance := 1 / float64(len(steps))
	for x, p := range out.P {
		scores := out.Scores[x]
		between(p, steps, x+1)
		floats.AddScaled(p, chance, steps[0].missed)
		if x == 0 {
			simd.Quotient(scores[1], steps[0].density, p, 1-chance)
		} else {
			simd.Quotient(scores[1], steps[0].density, p, -chance)
			simd.Quotient(scores[1+x], steps[x].density, p, 1)
		}
		if x+1 < len(steps) {
			simd.Quotient(scores[2+x], steps[x+1].density, p, -1)
		}
	}
}

func (samejimaA) logCurves(coefficients []float64, theta, _ float64, out []Jet) {
	guess := cumulativeJet(normal{}, coefficients, theta, 0).times(1 / float64(len(out)))
	for x := range out {
		out[x] = cumulativeJet(normal{}, coefficients, theta, x+1).plus(guess)
	}
}

func (samejimaA) start(coefficients, shares []float64, _ float64) {
	guess := 1.0 // what guessing adds to each option: half of the rarest one's share
	for _, share := range shares {
		guess = min(guess, share/2)
	}
	reached := 1 - guess*float64(len(shares))
	for v, share := range shares {
		coefficients[0], coefficients[1+v] = normal{}.start(reached)
		reached -= share - guess
	}
}
