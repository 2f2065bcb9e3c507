package item

// samejimaA is Model A, Figure 4 of Samejima (1998): the options of a
// multiple-choice item are graded, the key last, and those who find none
// plausible pick one at random. Option x of m has
// Φ(z_x) − Φ(z_{x+1}) + [1 − Φ(z_1)]/m.
type samejimaA struct{}

func (samejimaA) Traits() Traits {
	return Traits{Name: "samejima-a", Polytomous: true, Ogive: true, StepPerCategory: true, OrderedSteps: true, Multimodal: true}
}

func (samejimaA) curves(coefficients []float64, out *Curves) {
	slope, intercepts := coefficients[0], coefficients[1:]
	options := float64(len(intercepts))
	for k, theta := range out.nodes.Abilities {
		first := stepAt(normal{}, slope*theta+intercepts[0])
		upper := first
		for x, scores := range out.Scores {
			lower := impossible
			if x+1 < len(intercepts) {
				lower = stepAt(normal{}, slope*theta+intercepts[x+1])
			}
			p := upper.less(lower) + first.missed/options
			out.P[x][k] = p
			scores[1+x][k] = 0
			scores[1][k] = -first.density / options / (p + tiny)
			scores[1+x][k] += upper.density / (p + tiny)
			if x+1 < len(intercepts) {
				scores[2+x][k] = -lower.density / (p + tiny)
			}
			upper = lower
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
