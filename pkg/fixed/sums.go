package fixed

import (
	"math"
	"slices"
)

// Sums is a vector of fixed-point totals.
type Sums struct {
	unit   float64 // a power of two
	values []int64
}

// New returns n zero totals. No total, nor any part of one, may pass bound in
// size; the resolution is about bound × 2⁻⁶¹. Sums that are to be merged need
// the same bound.
func New(n int, bound float64) Sums {
	_, exponent := math.Frexp(max(bound, 1))
	return Sums{unit: math.Ldexp(1, exponent-62), values: make([]int64, n)}
}

// Len returns the number of totals.
func (s Sums) Len() int { return len(s.values) }

// Add adds terms to the totals from offset on.
func (s Sums) Add(offset int, terms ...float64) {
	perUnit, totals := 1/s.unit, s.values[offset:][:len(terms)]
	for n, term := range terms {
		totals[n] += int64(term * perUnit)
	}
}

// Merge adds other's totals. The zero Sums becomes a copy of other.
func (s *Sums) Merge(other Sums) {
	if len(s.values) == 0 {
		s.unit, s.values = other.unit, slices.Clone(other.values)
		return
	}
	totals := s.values[:len(other.values)]
	for n, value := range other.values {
		totals[n] += value
	}
}

// At returns one total.
func (s Sums) At(n int) float64 { return float64(s.values[n]) * s.unit }

// Floats returns all totals.
func (s Sums) Floats() []float64 {
	floats := make([]float64, len(s.values))
	for n, value := range s.values {
		floats[n] = float64(value) * s.unit
	}
	return floats
}
