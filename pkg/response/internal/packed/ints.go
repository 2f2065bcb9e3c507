package packed

import (
	"encoding/binary"
	"errors"
)

// Ints is a list of integers, none negative, that gob writes at 1, 2 or 4
// bytes each: several times as fast as its own way with a []int32.
type Ints []int32

// MarshalBinary writes the width, then the values.
func (s Ints) MarshalBinary() ([]byte, error) {
	var all int32
	for _, v := range s {
		all |= v
	}
	width := 1
	for width < 4 && all>>(8*width) != 0 {
		width *= 2
	}
	data := make([]byte, 1+width*len(s)+3) // every value is stored as a whole word
	data[0] = byte(width)
	for n, v := range s {
		binary.LittleEndian.PutUint32(data[1+width*n:], uint32(v))
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (s *Ints) UnmarshalBinary(data []byte) error {
	if len(data) < 4 || data[0] == 0 || data[0] > 4 {
		return errors.New("packed: the list of integers is damaged")
	}
	width := int(data[0])
	values, mask := make(Ints, (len(data)-4)/width), uint32(uint64(1)<<(8*width)-1)
	for n := range values {
		values[n] = int32(binary.LittleEndian.Uint32(data[1+width*n:]) & mask)
	}
	*s = values
	return nil
}
