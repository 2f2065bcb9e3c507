package item

import "github.com/thetagrid/thetagrid/internal/simd"

// cumulative is Samejima's graded response model (1998, eq. 12–13):
// P_x = F(z_x) − F(z_{x+1}). With one step it is the 2PL or the normal ogive.
type cumulative struct {
	traits *Traits
	link   link
}

func (m cumulative) Traits() *Traits { return m.traits }

func (m cumulative) curves(coefficients []float64, out *Curves) {
	steps := out.stepsOf(m.link, coefficients[0], coefficients[1:])
	for x, p := range out.P {
		between(p, steps, x)
		if x > 0 {
			simd.Quotient(out.Scores[x][x], steps[x-1].density, p, 1)
		}
		if x < len(steps) {
			simd.Quotient(out.Scores[x][x+1], steps[x].density, p, -1)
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

// between sets p to F(z_x) − F(z_{x+1}), from the tail in which the subtraction
// loses nothing.
func between(p []float64, steps []step, x int) {
	switch x {
	case 0:
		copy(p, steps[0].missed)
	case len(steps):
		copy(p, steps[x-1].reached)
	default:
		upper, lower := steps[x-1], steps[x]
		for k, reached := range lower.reached {
			if reached > 0.5 {
				p[k] = lower.missed[k] - upper.missed[k]
			} else {
				p[k] = upper.reached[k] - reached
			}
		}
	}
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
