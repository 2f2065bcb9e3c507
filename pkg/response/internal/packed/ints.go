package packed

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Ints is a list of integers, none negative, that is written at 1 to 4 bytes
// each: several times as fast as gob's own way with a []int32.
type Ints []int32

// padding follows the values, so that each can be stored and loaded as a whole word.
const padding = 3

// Append appends the width of the values to data, and then the values.
func (s Ints) Append(data []byte) []byte {
	var all int32
	for _, v := range s {
		all |= v
	}
	width := 1
	for width < 4 && all>>(8*width) != 0 {
		width++
	}
	start, size := len(data), 1+width*len(s)+padding
	data = slices.Grow(data, size)[:start+size]
	data[start] = byte(width)
	clear(data[len(data)-padding:])
	values := data[start+1:]
	if width == 1 {
		for n, v := range s {
			values[n] = byte(v)
		}
		return data
	}
	for n, v := range s {
		binary.LittleEndian.PutUint32(values[width*n:width*n+4], uint32(v))
	}
	return data
}

// MarshalBinary returns what Append appends.
func (s Ints) MarshalBinary() ([]byte, error) { return s.Append(nil), nil }

// UnmarshalBinary reads what MarshalBinary wrote.
func (s *Ints) UnmarshalBinary(data []byte) error {
	if len(data) < 1+padding || data[0] == 0 || data[0] > 4 {
		return errors.New("packed: the list of integers is damaged")
	}
	*s = NewView(data).Ints()
	return nil
}

// A View reads, in place, what [Ints.Append] wrote. The zero View is empty.
type View struct {
	Len    int
	width  int
	mask   uint32
	values []byte
}

// NewView returns the view of a whole list's bytes.
func NewView(data []byte) View {
	width := int(data[0])
	return View{Len: (len(data) - 1 - padding) / width, width: width, mask: uint32(uint64(1)<<(8*width) - 1), values: data[1:]}
}

// At returns value n.
func (v *View) At(n int) int32 {
	return int32(binary.LittleEndian.Uint32(v.values[v.width*n:v.width*n+4]) & v.mask)
}

// Ints returns all values.
func (v View) Ints() Ints {
	values := make(Ints, v.Len)
	for n := range values {
		values[n] = v.At(n)
	}
	return values
}
