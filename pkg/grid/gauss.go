package grid

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/lapack/gonum"
)

// hermite returns the nodes of the n-point Gauss rule for N(0, 1), and the log of
// the width that each stands for: its weight over the density.
func hermite(n int) (nodes, logWidths []float64) {
	nodes, logWidths = make([]float64, n), make([]float64, n)
	quad.Hermite{}.FixedLocations(nodes, logWidths, math.Inf(-1), math.Inf(1))
	for k, x := range nodes { // gonum's rule is for the weight e^(−x²)
		nodes[k], logWidths[k] = math.Sqrt2*x, math.Log(logWidths[k])+x*x
	}
	return nodes, logWidths
}

// jacobi fills nodes and weights with the Gauss rule for Beta(p, q). The nodes are
// the eigenvalues of the matrix of the orthogonal polynomials' recurrence (Golub
// and Welsch 1969), and a weight is 1 over the sum of their squares at its node.
func jacobi(p, q float64, nodes, weights []float64) {
	n := len(nodes)
	diagonal, beside := make([]float64, n), make([]float64, n)
	// The recurrence in terms of the continued fraction of the Beta's moments.
	odd := func(m float64) float64 {
		if m == 0 {
			return p / (p + q)
		}
		return (p + m) * (p + q + m - 1) / ((p + q + 2*m - 1) * (p + q + 2*m))
	}
	even := func(m float64) float64 {
		if m == 0 {
			return 0
		}
		return m * (q + m - 1) / ((p + q + 2*m - 2) * (p + q + 2*m - 1))
	}
	for l := range n {
		m := float64(l)
		diagonal[l], beside[l] = even(m)+odd(m), math.Sqrt(odd(m)*even(m+1))
	}
	copy(nodes, diagonal)
	copy(weights, beside)
	gonum.Implementation{}.Dsterf(n, nodes, weights)
	behind, current, squares := make([]float64, n), slices.Repeat([]float64{1}, n), slices.Repeat([]float64{1}, n)
	for m := range n - 1 {
		perBeside := 1 / beside[m]
		for l, x := range nodes {
			behind[l], current[l] = beside[m]*current[l], ((x-diagonal[m])*current[l]-behind[l])*perBeside
			squares[l] += current[l] * current[l]
		}
	}
	for l, x := range nodes {
		nodes[l], weights[l] = min(max(x, 0), 1), 1/squares[l]
	}
}
