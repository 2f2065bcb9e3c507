package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCellsTranslate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{1, 2, 3, 4, 5, 16, 17, 250} {
		for _, length := range []int{0, 1, 7, 8, 9, 255, 256, 257, 263, 1000} {
			table, values, want := make([]uint8, limit), make([]uint8, length), make([]uint8, length)
			for v := range table {
				table[v] = uint8(random.Uint32())
			}
			for n := range values {
				values[n] = uint8(random.IntN(limit))
				want[n] = table[values[n]]
			}
			if got := NewCells(values, limit).Translate(nil, table); !slices.Equal(got, want) {
				t.Errorf("%d values below %d: got %v, want %v", length, limit, got, want)
			}
		}
	}
}

func TestRowsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Int32Range(1, 500).Draw(t, "limit")
		rows := rapid.SliceOfDistinct(rapid.Int32Range(0, limit-1), rapid.ID).Draw(t, "rows")
		slices.Sort(rows)
		packed := NewRows(rows, int(limit))
		if got := packed.List(&[]int32{7}, int(limit)); !slices.Equal(got, rows) || packed.Size() > int(limit)/6+16 {
			t.Fatalf("got %v in %d bytes, want %v", got, packed.Size(), rows)
		}
		below, _ := slices.BinarySearch(rows, limit/2)
		if got := packed.List(new([]int32), int(limit/2)); len(got) < below || !slices.Equal(got, rows[:len(got)]) {
			t.Fatalf("got %v, want at least %v", got, rows[:below])
		}
	})
}

func TestIntsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.SampledFrom([]int32{255, 256, 65_535, 65_536, math.MaxInt32}).Draw(t, "limit")
		want := Ints(rapid.SliceOf(rapid.Int32Range(0, limit)).Draw(t, "values"))
		var got Ints
		data, _ := want.MarshalBinary()
		if err := got.UnmarshalBinary(data); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}
