package item

// personalGuessing is eq. 2 of Christov and Tsvetkov: P = ϑ + (1 − ϑ) L(z), where
// the guessing level ϑ belongs to the examinee.
type personalGuessing struct{}

var personalGuessingTraits = Traits{Name: "personal-guessing", Logistic: true, PersonalGuessing: true, Multimodal: true}

func (personalGuessing) Traits() *Traits { return &personalGuessingTraits }

func (personalGuessing) curves(coefficients []float64, out *Curves) {
	wrong, right := out.P[0], out.P[1]
	wrongScore, rightScore := out.Scores[0][1], out.Scores[1][1]
	knowledge := out.stepsOf(logistic{}, coefficients[0], coefficients[1:2])[0]
	for k, knows := range knowledge.reached {
		for n := k * out.levels; n < (k+1)*out.levels; n++ {
			wrong[n], right[n], rightScore[n] = guessed(knows, knowledge.missed[k], out.nodes.Guessing[n])
			wrongScore[n] = -knows
		}
	}
}

func (personalGuessing) logCurves(coefficients []float64, theta, guessing float64, out []Jet) {
	slope, z := coefficients[0], coefficients[0]*theta+coefficients[1]
	out[0] = logistic{}.jet(-z).along(-slope).times(1 - guessing)
	out[1] = logistic{}.jet(z).along(slope).times(1 - guessing).plus(Jet{}.times(guessing))
}

func (personalGuessing) start(coefficients, shares []float64, guessing float64) {
	coefficients[0], coefficients[1] = logistic{}.start(max(1-shares[0]/(1-guessing), shares[1]/5))
}

// guessed returns the chances of a wrong and a right answer, and ∂ log P/∂z of
// the right one, for an examinee who guesses where knowledge fails.
func guessed(knows, lacks, guessing float64) (wrong, right, rightScore float64) {
	wrong, right = (1-guessing)*lacks, knows+guessing*lacks
	return wrong, right, knows * wrong / (right + tiny)
}

// GuessingScore returns ∂ log P/∂ϑ of a personal guessing item's category at a node.
func (c *Curves) GuessingScore(category, node int) float64 {
	score := 1 / (1 - c.nodes.Guessing[node] + tiny)
	if category == 0 {
		return -score
	}
	return score * c.P[0][node] / (c.P[1][node] + tiny)
}
