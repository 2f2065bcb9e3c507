package item

import "math"

// divideByTotal is Bock's nominal model, P_x ∝ exp(a_x θ + c_x), and its special
// cases the partial credit models, where the exponent is z_1 + … + z_x.
type divideByTotal struct{ traits *Traits }

func (m divideByTotal) Traits() *Traits { return m.traits }

// lines calls visit with the slope and intercept of each category's exponent.
func (m divideByTotal) lines(coefficients []float64, categories int, visit func(x int, slope, intercept float64)) {
	var slope, intercept float64
	visit(0, 0, 0)
	for x := 1; x < categories; x++ {
		if m.traits.Nominal {
			slope, intercept = coefficients[x-1], coefficients[categories-2+x]
		} else {
			slope, intercept = slope+coefficients[0], intercept+coefficients[x]
		}
		visit(x, slope, intercept)
	}
}

func (m divideByTotal) curves(coefficients []float64, out *Curves) {
	categories := len(out.P)
	slopes := m.traits.slopes(categories)
	for k, theta := range out.nodes.Abilities {
		top, total := 0.0, 0.0
		m.lines(coefficients, categories, func(x int, slope, intercept float64) {
			out.P[x][k] = slope*theta + intercept
			top = max(top, out.P[x][k])
		})
		for _, p := range out.P {
			p[k] = math.Exp(p[k] - top)
			total += p[k]
		}
		for _, p := range out.P {
			p[k] /= total
		}
		// An intercept's score is 1 if the exponent holds it, less the chance of that.
		chance := 0.0
		for v := categories - 1; v >= 1; v-- {
			if m.traits.Nominal {
				chance = 0
			}
			chance += out.P[v][k]
			for x, scores := range out.Scores {
				score := -chance
				if x == v || x > v && !m.traits.Nominal {
					score++
				}
				scores[slopes+v-1][k] = score
			}
		}
	}
}

// logCurves uses that the derivatives of the log of the total are the cumulants
// of the slopes. They are taken about the likeliest category, to keep the tails.
func (m divideByTotal) logCurves(coefficients []float64, theta, _ float64, out []Jet) {
	likeliest := 0
	m.lines(coefficients, len(out), func(x int, slope, intercept float64) {
		out[x] = Jet{Log: slope*theta + intercept, D1: slope}
		if out[x].Log > out[likeliest].Log {
			likeliest = x
		}
	})
	top := out[likeliest]
	var others, first, second, third float64
	for x := range out {
		out[x] = out[x].over(top)
		if x != likeliest {
			odds, slope := math.Exp(out[x].Log), out[x].D1
			others, first, second, third = others+odds, first+odds*slope, second+odds*slope*slope, third+odds*slope*slope*slope
		}
	}
	first, second, third = first/(1+others), second/(1+others), third/(1+others)
	total := Jet{math.Log1p(others), first, second - first*first, third - 3*first*second + 2*first*first*first}
	for x := range out {
		out[x] = out[x].over(total)
	}
}

func (m divideByTotal) start(coefficients, shares []float64, _ float64) {
	steps := len(shares) - 1
	slope := 1.2 / math.Sqrt(float64(steps))
	for x := 1; x <= steps; x++ {
		if m.traits.Nominal {
			coefficients[x-1], coefficients[steps+x-1] = slope*float64(x), math.Log(shares[x]/shares[0])
		} else {
			coefficients[0], coefficients[x] = slope, math.Log(shares[x]/shares[x-1])
		}
	}
}
