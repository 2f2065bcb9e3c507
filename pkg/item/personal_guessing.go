package item

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// personalGuessing is eq. 2 of Christov and Tsvetkov: P = ϑ + (1 − ϑ) L(z), where
// the guessing level ϑ belongs to the examinee.
type personalGuessing struct{}

var personalGuessingTraits = Traits{Name: "personal-guessing", Logistic: true, PersonalGuessing: true, Multimodal: true}

func (personalGuessing) Traits() *Traits { return &personalGuessingTraits }

func (personalGuessing) curves(coefficients []float64, out *Curves) {
	guessed(coefficients, out.nodes.Guessing, out)
}

func (personalGuessing) logCurves(coefficients []float64, theta, guessing float64, out []Jet) {
	slope, z := coefficients[0], coefficients[0]*theta+coefficients[1]
	out[0] = logistic{}.jet(-z).along(-slope).times(1 - guessing)
	out[1] = logistic{}.jet(z).along(slope).times(1 - guessing).plus(Jet{}.times(guessing))
}

func (personalGuessing) start(coefficients, shares []float64, guessing float64) {
	coefficients[0], coefficients[1] = logistic{}.start(max(1-shares[0]/(1-guessing), shares[1]/5))
}

// guessed fills in the chances and the intercept's scores for an examinee who guesses, at
// each node's level, where knowledge fails. It returns the odds of a wrong answer.
func guessed(coefficients, levels []float64, out *Curves) (odds []float64) {
	knowledge := out.stepsOf(logistic{}, coefficients[0], coefficients[1:2])[0]
	wrong, right, odds := out.P[0], out.P[1], knowledge.density // which is not needed
	simd.Product(right, levels, knowledge.missed)
	floats.AddScaledTo(wrong, knowledge.missed, -1, right)
	floats.Add(right, knowledge.reached)
	simd.Quotient(odds, wrong, right, 1)
	floats.ScaleTo(out.Scores[0][1], -1, knowledge.reached)
	simd.Product(out.Scores[1][1], knowledge.reached, odds)
	return odds
}

// GuessingScore returns ∂ log P/∂ϑ of a personal guessing item's category at a node.
func (c *Curves) GuessingScore(category, node int) float64 {
	score := 1 / (1 - c.nodes.Guessing[node] + tiny)
	if category == 0 {
		return -score
	}
	return score * c.P[0][node] / (c.P[1][node] + tiny)
}
