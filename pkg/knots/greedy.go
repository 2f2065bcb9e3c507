package knots

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// mostShapes bounds the work on functions that are not smooth.
const mostShapes = 128

// exhaust takes shapes off the rows until none is longer than the tolerance and their number
// is a multiple of so many. Each shape is made, by next, from what is left of the longest row;
// next also says how much of it a row holds. exhaust reports whether it got there.
func exhaust(rows [][]float64, first []float64, tolerance float64, multiple int, next func(rest []float64) (shape []float64, share func(row []float64) float64)) bool {
	for count, rest := 1, first; count <= mostShapes; count++ {
		shape, share := next(rest)
		longest := 0.0
		for _, row := range rows {
			floats.AddScaled(row, -share(row), shape)
			if squares := floats.Dot(row, row); !(squares <= longest) {
				if rest, longest = row, squares; !(squares < math.Inf(1)) {
					return false
				}
			}
		}
		if longest = math.Sqrt(longest); longest <= tolerance && count%multiple == 0 || longest <= tolerance/1000 {
			return true
		}
	}
	return false
}

// finer is how much more exactly the knots tell a function than the shapes do. The coefficients
// are then those of least squares, whose errors cancel over a population.
const finer = 10

// An axis is where the shapes of the abilities, or of the levels, are made. Its functions
// are multiplied by its weights, whose squares sum to 1.
type axis struct{ weights []float64 }

// newAxis weighs errors by the share of the examinees at each node. Hardly anyone is expected at
// the ends, but real data have some there, and a large error would make a peak that is none.
func newAxis(shares []float64, accuracy float64) *axis {
	a, most := &axis{weights: make([]float64, len(shares))}, slices.Max(shares)
	for n, share := range shares {
		a.weights[n] = max(math.Sqrt(share/most), 2*math.Sqrt(accuracy), 0.01)
	}
	floats.Scale(1/floats.Norm(a.weights, 2), a.weights)
	return a
}

// span returns orthonormal shapes that span the functions, the constant first. It uses the functions up.
// sized has those and some finer ones, each times the most that a function held of it. Both are nil
// if that takes too many.
func (a *axis) span(functions [][]float64, tolerance float64) (shapes, sized [][]float64) {
	for _, function := range functions {
		simd.Product(function, function, a.weights)
	}
	var sizes []float64
	needed := 1
	ok := exhaust(functions, a.weights, tolerance/finer, 1, func(rest []float64) ([]float64, func([]float64) float64) {
		shape, m := slices.Clone(rest), len(shapes)
		for _, earlier := range shapes { // rounding has left some of them
			floats.AddScaled(shape, -floats.Dot(shape, earlier), earlier)
		}
		length := floats.Norm(shape, 2)
		if floats.Scale(1/length, shape); length > tolerance {
			needed = m + 1
		}
		shapes, sizes = append(shapes, shape), append(sizes, 0)
		return shape, func(row []float64) float64 {
			share := floats.Dot(row, shape)
			sizes[m] = max(sizes[m], math.Abs(share))
			return share
		}
	})
	if !ok {
		return nil, nil
	}
	for m, shape := range shapes {
		sized = append(sized, floats.ScaleTo(make([]float64, len(shape)), sizes[m], shape))
	}
	return shapes[:needed], sized
}

// interpolate returns knots from which the functions, which it uses up, can be told, and for each knot
// the function that is 1 there and 0 at the others (Barrault, Maday, Nguyen and Patera 2004).
func (a *axis) interpolate(functions [][]float64, tolerance float64, multiple int) (knots []int, cardinal [][]float64, ok bool) {
	ok = exhaust(functions, a.weights, tolerance, multiple, func(rest []float64) ([]float64, func([]float64) float64) {
		knot, shape := blas64.Iamax(blas64.Vector{N: len(rest), Inc: 1, Data: rest}), make([]float64, len(rest))
		floats.ScaleTo(shape, 1/rest[knot], rest)
		for _, earlier := range cardinal {
			floats.AddScaled(earlier, -earlier[knot], shape)
		}
		knots, cardinal = append(knots, knot), append(cardinal, shape)
		return shape, func(row []float64) float64 { return row[knot] }
	})
	return knots, cardinal, ok
}

// finish takes the weights out of the shapes, and scales each to a largest value of 1. Their
// duals give their coefficients from a function's values at the knots.
func (a *axis) finish(shapes [][]float64, knots []int, cardinal [][]float64) (duals [][]float64) {
	for _, shape := range shapes {
		dual := make([]float64, len(knots))
		for n, knot := range knots {
			dual[n] = floats.Dot(shape, cardinal[n]) * a.weights[knot]
		}
		floats.Div(shape, a.weights)
		largest := floats.Norm(shape, math.Inf(1))
		floats.Scale(1/largest, shape)
		floats.Scale(largest, dual)
		duals = append(duals, dual)
	}
	return duals
}
