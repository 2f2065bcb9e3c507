package item

import (
	"math"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// normalLogits is the D at which the logistic curve is nearest to the normal one.
const normalLogits = 1.702

// A link is a symmetric distribution function F.
type link interface {
	// along fills a step with F(z) and 1 − F(z), each accurate in its own tail, and
	// F′(z), where z = slope·θ + intercept.
	along(out step, slope, intercept float64, abilities []float64)
	// jet returns log F(z) and its derivatives in z.
	jet(z float64) Jet
	// start returns a usual slope, and the intercept at which F averages to
	// share over a standard normal θ.
	start(share float64) (slope, intercept float64)
}

// A step is, at each ability, the chance of reaching a category, its complement
// and its density.
type step struct{ reached, missed, density []float64 }

type logistic struct{}

func (logistic) at(z float64) (below, above, density float64) {
	lesserOdds := math.Exp(-math.Abs(z))
	large := 1 / (1 + lesserOdds)
	small := lesserOdds * large
	if z < 0 {
		return small, large, small * large
	}
	return large, small, small * large
}

func (logistic) along(out step, slope, intercept float64, abilities []float64) {
	simd.Logistic(out.reached, out.missed, out.density, abilities, slope, intercept)
}

func (l logistic) jet(z float64) Jet {
	below, above, density := l.at(z)
	return Jet{min(z, 0) + math.Log1p(-min(below, above)), above, -density, density * (below - above)}
}

func (logistic) start(share float64) (slope, intercept float64) {
	const usual = 1.2
	return usual, logit(share) * math.Hypot(1, usual/normalLogits)
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

func expit(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

type normal struct{}

const logRootTwoPi = 0.918938533204672741780329736406

func (normal) at(z float64) (below, above, density float64) {
	small := math.Erfc(math.Abs(z)/math.Sqrt2) / 2
	density = math.Exp(-z*z/2 - logRootTwoPi)
	if z < 0 {
		return small, 1 - small, density
	}
	return 1 - small, small, density
}

func (n normal) along(out step, slope, intercept float64, abilities []float64) {
	for k, theta := range abilities {
		out.reached[k], out.missed[k], out.density[k] = n.at(slope*theta + intercept)
	}
}

func (n normal) jet(z float64) Jet {
	if z < -8 {
		// Laplace's continued fraction: φ/Φ = x + 1/(x + 2/(x + 3/(x + …))), x = −z.
		tail := 0.0
		for term := 24.0; term >= 2; term-- {
			tail = term / (tail - z)
		}
		excess := 1 / (tail - z)
		hazard := excess - z
		return Jet{-z*z/2 - logRootTwoPi - math.Log(hazard), hazard, -hazard * excess, hazard * excess * (2*excess - tail)}
	}
	below, above, density := n.at(z)
	hazard := density / below
	excess := z + hazard
	jet := Jet{math.Log1p(-above), hazard, -hazard * excess, hazard * (excess*(excess+hazard) - 1)}
	if z < 0 {
		jet.Log = math.Log(below)
	}
	return jet
}

func (normal) start(share float64) (slope, intercept float64) {
	const usual = 0.7
	return usual, math.Sqrt2 * math.Erfinv(2*share-1) * math.Hypot(1, usual)
}
