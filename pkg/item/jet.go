package item

import "math"

// A Jet is a log-probability with its first three derivatives in θ. D1 is
// Samejima's basic function (1998, eq. 2), and −D2 her item response information
// (eq. 3). P′/P = D1 and P″/P = D2 + D1².
type Jet struct{ Log, D1, D2, D3 float64 }

// along turns derivatives in z into derivatives in θ, where z′ = slope.
func (a Jet) along(slope float64) Jet {
	return Jet{a.Log, a.D1 * slope, a.D2 * slope * slope, a.D3 * slope * slope * slope}
}

// times is the jet of P multiplied by a constant.
func (a Jet) times(factor float64) Jet {
	a.Log += math.Log(factor)
	return a
}

// power is the jet of P raised to a constant.
func (a Jet) power(exponent float64) Jet {
	return Jet{a.Log * exponent, a.D1 * exponent, a.D2 * exponent, a.D3 * exponent}
}

// over is the jet of a quotient.
func (a Jet) over(b Jet) Jet { return Jet{a.Log - b.Log, a.D1 - b.D1, a.D2 - b.D2, a.D3 - b.D3} }

// plus is the jet of a sum of probabilities.
func (a Jet) plus(b Jet) Jet {
	if b.Log > a.Log {
		a, b = b, a
	}
	ratio := b.over(a)
	odds := math.Exp(ratio.Log)
	return a.joined(ratio, math.Log1p(odds), odds/(1+odds))
}

// minus is the jet of a difference of probabilities, b the smaller.
func (a Jet) minus(b Jet) Jet {
	ratio := b.over(a)
	rest := max(-math.Expm1(ratio.Log), tiny)
	return a.joined(ratio, math.Log(rest), -math.Exp(ratio.Log)/rest)
}

// joined is the jet of a·(1 ± ratio), given the log of that factor and
// share = ±ratio/(1 ± ratio). Each product takes share first, which may be huge
// where the ratio's derivatives are minute.
func (a Jet) joined(ratio Jet, logFactor, share float64) Jet {
	first, second := share*ratio.D1, share*ratio.D2
	rest := ratio.D1 - first
	return Jet{
		Log: a.Log + logFactor,
		D1:  a.D1 + first,
		D2:  a.D2 + second + first*rest,
		D3:  a.D3 + share*ratio.D3 + 3*second*rest + first*rest*(rest-first),
	}
}
