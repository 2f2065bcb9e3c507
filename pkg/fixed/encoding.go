package fixed

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const headerSize = 16

// Append appends, for each of some sums, the number of totals, the unit and the totals, eight bytes each.
func Append(data []byte, all ...Sums) []byte {
	size := 0
	for _, s := range all {
		size += headerSize + 8*len(s.values)
	}
	data = slices.Grow(data, size)
	for _, s := range all {
		data = binary.LittleEndian.AppendUint64(data, uint64(len(s.values)))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(s.unit))
		for _, value := range s.values {
			data = binary.LittleEndian.AppendUint64(data, uint64(value))
		}
	}
	return data
}

// Read reads what Append appended.
func Read(data []byte, all ...*Sums) error {
	for _, s := range all {
		if len(data) < headerSize || binary.LittleEndian.Uint64(data) > uint64(len(data)-headerSize)/8 {
			return errors.New("fixed: the sums are cut short")
		}
		values, rest := make([]int64, binary.LittleEndian.Uint64(data)), data[headerSize:]
		for n := range values {
			values[n] = int64(binary.LittleEndian.Uint64(rest[8*n : 8*n+8]))
		}
		s.unit, s.values = math.Float64frombits(binary.LittleEndian.Uint64(data[8:])), values
		data = rest[8*len(values):]
	}
	return nil
}

// MarshalBinary lets sums travel by gob.
func (s Sums) MarshalBinary() ([]byte, error) { return Append(nil, s), nil }

// UnmarshalBinary reads what MarshalBinary wrote.
func (s *Sums) UnmarshalBinary(data []byte) error { return Read(data, s) }
