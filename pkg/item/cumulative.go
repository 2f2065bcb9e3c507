package item

// cumulative is Samejima's graded response model (1998, eq. 12–13):
// P_x = F(z_x) − F(z_{x+1}). With one step it is the 2PL or the normal ogive.
type cumulative struct {
	traits Traits
	link   link
}

func (m cumulative) Traits() Traits { return m.traits }

func (m cumulative) curves(coefficients []float64, out *Curves) {
	slope, intercepts := coefficients[0], coefficients[1:]
	for k, theta := range out.nodes.Abilities {
		upper := certain
		for x := range out.P {
			lower := impossible
			if x < len(intercepts) {
				lower = stepAt(m.link, slope*theta+intercepts[x])
			}
			p := upper.less(lower)
			out.P[x][k] = p
			if x > 0 {
				out.Scores[x][x][k] = upper.density / (p + tiny)
			}
			if x < len(intercepts) {
				out.Scores[x][x+1][k] = -lower.density / (p + tiny)
			}
			upper = lower
		}
	}
}

func (m cumulative) logCurves(coefficients []float64, theta, _ float64, out []Jet) {
	for x := range out {
		out[x] = cumulativeJet(m.link, coefficients, theta, x)
	}
}

func (m cumulative) start(coefficients, shares []float64, _ float64) {
	reached := 1.0
	for v, share := range shares[:len(shares)-1] {
		reached -= share
		coefficients[0], coefficients[1+v] = m.link.start(reached)
	}
}

// A step is the chance of reaching a category, its complement and its density.
type step struct{ reached, missed, density float64 }

var certain, impossible = step{reached: 1}, step{missed: 1}

func stepAt(f link, z float64) (s step) {
	s.reached, s.missed, s.density = f.at(z)
	return s
}

// less returns the chance of reaching this step and not the next, from the tail
// in which the subtraction loses nothing.
func (s step) less(next step) float64 {
	if next.reached > 0.5 {
		return next.missed - s.missed
	}
	return s.reached - next.reached
}

// cumulativeJet is the jet of F(z_x) − F(z_{x+1}).
func cumulativeJet(f link, coefficients []float64, theta float64, x int) Jet {
	slope, intercepts := coefficients[0], coefficients[1:]
	reached := func(v int) Jet { return f.jet(slope*theta + intercepts[v]).along(slope) }
	missed := func(v int) Jet { return f.jet(-slope*theta - intercepts[v]).along(-slope) }
	switch {
	case x == 0:
		return missed(0)
	case x == len(intercepts):
		return reached(x - 1)
	case slope*theta+intercepts[x] > 0:
		return missed(x).minus(missed(x - 1))
	default:
		return reached(x - 1).minus(reached(x))
	}
}
