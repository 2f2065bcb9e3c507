package covariance

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// invertInPlace reports false unless the matrix is positive definite.
func invertInPlace(matrix blas64.Symmetric) bool {
	factor, ok := lapack64.Potrf(matrix)
	if ok {
		_, ok = lapack64.Potri(factor)
	}
	return ok && !math.IsNaN(floats.Sum(matrix.Data))
}

// sweep replaces a matrix, given as its lower half, by its whole inverse, or reports
// false. It sweeps on a block of pivots at a time, so that nearly
// all the work is in products, which the kernels do several times as fast as gonum.
func sweep(matrix simd.Table, size int) bool {
	const block = 48
	at := func(a, b int) *float64 { return &matrix.Values[max(a, b)*matrix.Stride+min(a, b)] }
	for low := 0; low < size; low += block {
		count := min(block, size-low)
		pivots, rows, solved := simd.NewTable(count, count), simd.NewTable(count, size), simd.NewTable(block, size)
		for n := range count {
			for column := range size {
				rows.Row(n)[column] = *at(low+n, column)
			}
			copy(pivots.Row(n), rows.Row(n)[low:][:count])
		}
		if !invertInPlace(blas64.Symmetric{N: count, Stride: pivots.Stride, Uplo: blas.Lower, Data: pivots.Values}) {
			return false
		}
		mirror(pivots, count)
		simd.MulAdd(solved, pivots, rows, pivots.Whole(), rows.Whole())
		floats.Scale(-1, rows.Values)
		addLowerProduct(matrix, rows, solved.Rows(0, count), size)
		for n := range count {
			for column, value := range solved.Row(n)[:size] {
				if column >= low && column < low+count {
					value = -pivots.Row(n)[column-low]
				}
				*at(low+n, column) = value
			}
		}
	}
	floats.Scale(-1, matrix.Values)
	mirror(matrix, size)
	return !math.IsNaN(floats.Sum(matrix.Values))
}

// mirror copies the lower half of a matrix to the upper.
func mirror(matrix simd.Table, size int) {
	for row := range size {
		for column, value := range matrix.Row(row)[:row] {
			matrix.Values[column*matrix.Stride+row] = value
		}
	}
}
