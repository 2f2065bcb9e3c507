package score

import (
	"math"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// A polynomial stands for a function within one cell, mapped onto −1…1. Its
// coefficients rise in degree, fill one cache line, and add as the functions do.
type polynomial [simd.Unit]float64

// chebyshevPoints are where a function is sampled, and chebyshevBasis holds the
// polynomial that is 1 at each of them and 0 at the others.
var chebyshevPoints, chebyshevBasis = func() (points polynomial, basis [simd.Unit]polynomial) {
	for n := range points {
		points[n] = -math.Cos(math.Pi * (float64(n) + 0.5) / simd.Unit)
	}
	for n := range basis {
		p := &basis[n]
		p[0] = 1
		for m, root := range points {
			if m == n {
				continue
			}
			below := 0.0
			for degree, own := range p {
				p[degree], below = (below-root*own)/(points[n]-root), own
			}
		}
	}
	return points, basis
}()

// interpolate replaces values at the Chebyshev points by their polynomial.
func (p *polynomial) interpolate() {
	var fitted polynomial
	for n, value := range p {
		for degree, coefficient := range &chebyshevBasis[n] {
			fitted[degree] += value * coefficient
		}
	}
	*p = fitted
}

// at uses Estrin's scheme, whose products do not wait for each other.
func (p *polynomial) at(x float64) float64 {
	square := x * x
	return p[0] + p[1]*x + square*(p[2]+p[3]*x) + square*square*(p[4]+p[5]*x+square*(p[6]+p[7]*x))
}

// doubt bounds the error by the last two Chebyshev coefficients, each about a tenth
// of the one before. One alone may vanish by symmetry.
func (p *polynomial) doubt() float64 { return math.Abs(p[7])/64 + math.Abs(p[6])/320 }
