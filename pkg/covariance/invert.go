package covariance

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// A Matrix is the covariance of the vector of free estimates.
type Matrix struct {
	Method string // how it was found, in words

	units    []float64
	variance func(place int, v []float64) float64 // vᵀCv, with v zero outside its places
}

// Error returns the standard error of a function of the estimates, given its
// derivatives in those from a place on (the delta method).
func (m *Matrix) Error(place int, derivatives []float64) float64 {
	if len(derivatives) == 0 {
		return 0
	}
	v := floats.DivTo(make([]float64, len(derivatives)), derivatives, m.units[place:][:len(derivatives)])
	return math.Sqrt(max(m.variance(place, v), 0))
}

// Invert returns the covariance, or false if the information is not positive definite.
func Invert(request Request, sums Sums) (*Matrix, bool) {
	s := newSpace(request, func(int, int, []float64) {})
	curvature := func(counts estep.Counts) []entry {
		objective := &mstep.Objective{Rules: request.Rules, Grid: request.Grid, Counted: request.Basis.Counted()}
		objective.Groups, objective.Items = counts.Split(request.Request)
		return s.curvature(objective, request.estimates())
	}
	matrix, complete := &Matrix{Method: "observed information (Louis)", units: s.units}, curvature(sums.Counts)
	var prior []entry // a prior counts in the sandwich as data would
	if request.Weighted {
		matrix.Method += ", sandwich for the weights"
		prior = curvature(estep.Counts{Cells: fixed.New(sums.Counts.Cells.Len(), 1)})
	}
	if s.coarse != nil {
		matrix.Method += ", exact within each item and along the scale of each part of the bank"
		matrix.variance = s.coarse.invert(complete, prior, sums)
	} else if s.size > 0 {
		matrix.variance = invertWhole(s.size, complete, prior, sums)
	}
	return matrix, s.size == 0 || matrix.variance != nil
}

func invertWhole(size int, complete, prior []entry, sums Sums) func(int, []float64) float64 {
	inverse := assembleWhole(size, complete, -1, sums.Missing)
	if !sweep(inverse, size) {
		return nil
	}
	covariance := func(a, b int) float64 { return inverse.Row(a)[b] }
	if sums.Meat.Len() > 0 {
		meat, half := assembleWhole(size, prior, 1, sums.Meat), simd.NewTable(inverse.Len(), size)
		mirror(meat, size)
		simd.MulAdd(half, inverse, meat, half.Whole(), half.Whole())
		covariance = func(a, b int) float64 { return floats.Dot(half.Row(a), inverse.Row(b)) }
	}
	return func(place int, v []float64) (variance float64) {
		for n, left := range v {
			for m, right := range v {
				variance += left * covariance(place+n, place+m) * right
			}
		}
		return variance
	}
}

// assembleWhole returns the lower half of entries + sign·sums.
func assembleWhole(size int, entries []entry, sign float64, sums fixed.Sums) simd.Table {
	matrix := simd.NewTable(simd.Pad(size), size)
	for row := range size {
		for column := range row + 1 {
			matrix.Row(row)[column] = sign * sums.At(packed(row)+column)
		}
	}
	for _, e := range entries {
		matrix.Row(e.row)[e.column] += e.value
	}
	return matrix
}
