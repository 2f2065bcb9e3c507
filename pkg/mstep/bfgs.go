package mstep

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/optimize"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// A surface is one block's share of the expected log-likelihood, prior included,
// as a function of its free coordinates.
type surface interface {
	// evaluate returns the value, or −Inf outside the domain, and writes the gradient.
	evaluate(x, gradient []float64) float64
	// The rest speak of the point last evaluated.
	logPrior() float64
	addInformation(upper blas64.Symmetric) // the expected curvature
	mass() float64                         // the examinees behind it
}

const (
	maxEvaluations = 40
	// longestMove bounds one M-step's change of a coordinate. Only estimates that
	// run off want more, and they must be caught on the way.
	longestMove = 4
	// enough is the share of the first gradient that may remain. EM goes on anyway.
	enough = 1e-3
	// Below roundingGradient, a change of the value is lost in its rounding.
	roundingGradient = 1e-5
)

// A solver runs gonum's BFGS on one surface after another. It steps the method
// itself, which is five times as quick as optimize.Minimize on problems this small.
type solver struct {
	bfgs   optimize.BFGS
	search optimize.Backtracking
	method optimize.LinesearchMethod
}

// unitStep starts with a whole step, which in whitened coordinates is Fisher scoring.
type unitStep struct{ *optimize.BFGS }

func (u unitStep) InitDirection(at *optimize.Location, direction []float64) float64 {
	u.BFGS.InitDirection(at, direction)
	return 1
}

// whitener returns the upper triangle W for which x = W·u gives the surface, per
// examinee, a unit curvature in u. W·Wᵀ/mass is the covariance of x.
func whitener(s surface, size int) blas64.Triangular {
	for ridge := 1e-10; ; ridge *= 100 {
		information := blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: make([]float64, size*size)}
		if ridge < 1e10 { // past that the information is no number, and any scale will do
			s.addInformation(information)
		}
		floats.Scale(1/s.mass(), information.Data)
		for n := range size {
			information.Data[n*size+n] += ridge
		}
		if factor, ok := lapack64.Potrf(information); ok && lapack64.Trtri(factor) {
			return factor
		}
	}
}

func timesWhitener(w blas64.Triangular, transpose blas.Transpose, v []float64) {
	blas64.Trmv(transpose, w, blas64.Vector{N: len(v), Inc: 1, Data: v})
}

// maximise moves x uphill from the point last evaluated, which has this value and gradient.
// It returns the length of the first move that it tried.
func (b *solver) maximise(s surface, x []float64, value float64, gradient []float64, w blas64.Triangular) (reach float64) {
	size := len(x)
	whiten := func(g []float64) {
		timesWhitener(w, blas.Trans, g)
		floats.Scale(-1/s.mass(), g)
	}
	origin, trial, first := slices.Clone(x), make([]float64, size), slices.Clone(gradient)
	whiten(first)
	steepness := floats.Norm(first, 2)
	at := optimize.Location{X: make([]float64, size), Gradient: slices.Clone(first)}
	evaluate := func() {
		copy(trial, at.X)
		timesWhitener(w, blas.NoTrans, trial)
		at.F = math.Inf(1)
		length := floats.Norm(trial, math.Inf(1))
		if reach = cmp.Or(reach, length); length > longestMove {
			return
		}
		floats.Add(trial, origin)
		if gain := s.evaluate(trial, at.Gradient) - value; gain > math.Inf(-1) {
			whiten(at.Gradient)
			at.F = -gain / s.mass()
			if steepness < roundingGradient { // the trapezoid rule is then far more exact
				at.F = (floats.Dot(first, at.X) + floats.Dot(at.Gradient, at.X)) / 2
			}
		}
	}

	b.method.NextDirectioner, b.method.Linesearcher = unitStep{&b.bfgs}, &b.search
	operation, err := b.method.Init(&at)
	for evaluations := 0; err == nil && evaluations < maxEvaluations; operation, err = b.method.Iterate(&at) {
		switch {
		case operation == optimize.MajorIteration:
			copy(x, trial)
			if !(floats.Norm(at.Gradient, 2) > max(enough*steepness, 1e-14)) {
				return reach
			}
		case operation&optimize.FuncEvaluation != 0: // the gradient comes with the value
			evaluate()
			evaluations++
		}
	}
	// A failed line search leaves x at the best point so far, which is all that EM needs.
	return reach
}

// addOuter adds weight·v·vᵀ to the upper triangle.
func addOuter(upper blas64.Symmetric, weight float64, v []float64) {
	blas64.Syr(weight, blas64.Vector{N: len(v), Inc: 1, Data: v}, upper)
}

// addScoreProducts adds Σ weight·score·scoreᵀ over the nodes. It uses up scratch.
func addScoreProducts(upper blas64.Symmetric, weights []float64, scores [][]float64, free []int, scratch []float64) {
	for row, c := range free {
		simd.Product(scratch, weights, scores[c])
		for column := row; column < len(free); column++ {
			upper.Data[row*upper.Stride+column] += floats.Dot(scratch, scores[free[column]])
		}
	}
}
