package item

import "math"

// positiveExponent is Samejima's logistic positive exponent family, P = L(z)^ξ.
type positiveExponent struct{}

var acceleration = &Shape{
	Name: "xi", Meaning: "the exponent", Range: "above 0",
	unbound: math.Log, rebound: math.Exp,
	derivative: func(xi float64) float64 { return xi },
	contains:   func(xi float64) bool { return xi > 0 },
}

var positiveExponentTraits = Traits{Name: "lpe", Logistic: true, Shape: acceleration}

func (positiveExponent) Traits() *Traits { return &positiveExponentTraits }

func (positiveExponent) curves(coefficients []float64, out *Curves) {
	xi := math.Exp(coefficients[2])
	for k, theta := range out.nodes.Abilities {
		jet := logistic{}.jet(coefficients[0]*theta + coefficients[1]).power(xi)
		wrong, right := -math.Expm1(jet.Log), math.Exp(jet.Log)
		odds := right / (wrong + tiny)
		out.P[0][k], out.Scores[0][1][k], out.Scores[0][2][k] = wrong, -odds*jet.D1, -odds*jet.Log
		out.P[1][k], out.Scores[1][1][k], out.Scores[1][2][k] = right, jet.D1, jet.Log
	}
}

func (positiveExponent) logCurves(coefficients []float64, theta, _ float64, out []Jet) {
	slope, z, xi := coefficients[0], coefficients[0]*theta+coefficients[1], math.Exp(coefficients[2])
	out[1] = logistic{}.jet(z).along(slope).power(xi)
	if z > 100 { // here 1 − L^ξ is ξ(1 − L) to the last digit, and soon underflows
		out[0] = logistic{}.jet(-z).along(-slope).times(xi)
		return
	}
	out[0] = Jet{}.minus(out[1])
}

func (positiveExponent) start(coefficients, shares []float64, _ float64) {
	coefficients[0], coefficients[1] = logistic{}.start(shares[1])
	coefficients[2] = 0
}
