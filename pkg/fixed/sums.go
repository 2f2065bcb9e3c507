package fixed

import (
	"encoding/binary"
	"errors"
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

// AppendBinary appends the number of totals, the unit and the totals, eight bytes each.
func (s Sums) AppendBinary(data []byte) ([]byte, error) {
	data = binary.LittleEndian.AppendUint64(slices.Grow(data, headerSize+8*len(s.values)), uint64(len(s.values)))
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(s.unit))
	for _, value := range s.values {
		data = binary.LittleEndian.AppendUint64(data, uint64(value))
	}
	return data, nil
}

const headerSize = 16

// MarshalBinary returns what AppendBinary appends.
func (s Sums) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary reads what MarshalBinary wrote.
func (s *Sums) UnmarshalBinary(data []byte) error {
	_, err := s.Cut(data)
	return err
}

// Cut reads what AppendBinary appended, and returns the data that follow it.
func (s *Sums) Cut(data []byte) (rest []byte, err error) {
	if len(data) < headerSize || binary.LittleEndian.Uint64(data) > uint64(len(data)-headerSize)/8 {
		return nil, errors.New("fixed: the sums are cut short")
	}
	values, rest := make([]int64, binary.LittleEndian.Uint64(data)), data[headerSize:]
	for n := range values {
		values[n] = int64(binary.LittleEndian.Uint64(rest[8*n : 8*n+8]))
	}
	s.unit, s.values = math.Float64frombits(binary.LittleEndian.Uint64(data[8:])), values
	return rest[8*len(values):], nil
}
