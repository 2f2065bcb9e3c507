package diagnose

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// leadingEigen returns the largest eigenvalue of a symmetric matrix and its unit
// vector, whose largest entry is positive, by the method of Lanczos. Only the rows
// in use take part; multiply sets product to the matrix times a vector.
func leadingEigen(inUse []bool, multiply func(product, vector []float64)) (float64, []float64) {
	const mostSteps, exhausted = 32, 1e-9
	random, next := rand.New(rand.NewPCG(1, 1)), make([]float64, len(inUse))
	for i, used := range inUse {
		if used {
			next[i] = random.NormFloat64()
		}
	}
	var basis [][]float64
	projected := mat.NewSymDense(mostSteps, nil)
	for len(basis) < mostSteps && floats.Norm(next, 2) > exhausted {
		floats.Scale(1/floats.Norm(next, 2), next)
		last := len(basis)
		basis, next = append(basis, next), make([]float64, len(next))
		multiply(next, basis[last])
		for range 2 { // once leaves rounding errors that grow
			for b, vector := range basis {
				along := floats.Dot(next, vector)
				projected.SetSym(b, last, projected.At(b, last)+along)
				floats.AddScaled(next, -along, vector)
			}
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(projected.SliceSym(0, len(basis)), true) // it always converges on finite numbers
	eigen.VectorsTo(&vectors)
	leading, top := make([]float64, len(inUse)), len(basis)-1
	for b, vector := range basis {
		floats.AddScaled(leading, vectors.At(b, top), vector)
	}
	if floats.Max(leading) < -floats.Min(leading) {
		floats.Scale(-1, leading)
	}
	return eigen.Values(nil)[top], leading
}
