package simd

import "slices"

// A Chord places a column between two columns of a sample.
type Chord struct {
	Left, Right int32
	Share       float64 // of the way to the right
}

// ChordAt returns the chord of a column, in a rising sample that has the first and the last.
// place says where a column lies.
func ChordAt(sample []int, column int, place func(column int) float64) Chord {
	right, sampled := slices.BinarySearch(sample, column)
	if sampled {
		return Chord{Left: int32(right), Right: int32(right)}
	}
	from := place(sample[right-1])
	return Chord{int32(right - 1), int32(right), (place(column) - from) / (place(sample[right]) - from)}
}

// At returns the chord's height, given the values of the sample.
func (c Chord) At(values []float64) float64 {
	return values[c.Left] + c.Share*(values[c.Right]-values[c.Left])
}
