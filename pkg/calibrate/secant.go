package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A secant is a move between two points, and by how much the gradient and the EM
// step fell along it. The EM step is about the gradient over the complete-data
// information, so products of the two measure in that information's metric.
type secant struct{ Move, Gradient, Step []float64 }

func newSecant(from, to point) secant {
	difference := func(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }
	return secant{difference(to.Vector, from.Vector), difference(from.Gradient, to.Gradient), difference(from.Step, to.Step)}
}

// lengthening returns by how much to lengthen an EM step, which falls short in every direction (Barzilai and Borwein 1988).
func (s secant) lengthening() float64 {
	return min(max(floats.Dot(s.Move, s.Gradient)/floats.Dot(s.Step, s.Gradient), 1), 1.5)
}

// anderson returns the move to the mixture of past points whose EM step is least,
// plus that step lengthened (Anderson 1965). It reports false unless that points uphill.
func anderson(at point, secants []secant) ([]float64, bool) {
	move := slices.Clone(at.Step)
	if size := len(secants); size > 0 {
		products, wanted, scales := mat.NewDense(size, size, nil), mat.NewVecDense(size, nil), make([]float64, size)
		for n, s := range secants {
			scales[n] = 1 / math.Sqrt(floats.Dot(s.Gradient, s.Step))
		}
		for n, s := range secants {
			for m, other := range secants {
				products.Set(n, m, floats.Dot(s.Gradient, other.Step)*scales[n]*scales[m])
			}
			products.Set(n, n, 1+1e-9)
			wanted.SetVec(n, floats.Dot(s.Gradient, at.Step)*scales[n])
		}
		var mixture mat.VecDense
		if mixture.SolveVec(products, wanted) != nil {
			return nil, false
		}
		longer := secants[size-1].lengthening()
		floats.Scale(longer, move)
		for n, s := range secants {
			floats.AddScaled(move, mixture.AtVec(n)*scales[n], s.Move)
			floats.AddScaled(move, -mixture.AtVec(n)*scales[n]*longer, s.Step)
		}
	}
	return move, floats.Dot(move, at.Gradient) > 0
}

// quasiNewton returns the limited-memory BFGS move, with the EM step as its first
// guess at the inverse Hessian times the gradient (Jamshidian and Jennrich 1997).
func quasiNewton(at point, secants []secant) []float64 {
	gradient, move, shares := slices.Clone(at.Gradient), slices.Clone(at.Step), make([]float64, len(secants))
	for n, s := range slices.Backward(secants) {
		shares[n] = floats.Dot(s.Move, gradient) / floats.Dot(s.Move, s.Gradient)
		floats.AddScaled(gradient, -shares[n], s.Gradient)
		floats.AddScaled(move, -shares[n], s.Step)
	}
	for n, s := range secants {
		floats.AddScaled(move, shares[n]-floats.Dot(s.Gradient, move)/floats.Dot(s.Move, s.Gradient), s.Move)
	}
	return move
}
