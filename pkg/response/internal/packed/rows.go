package packed

import (
	"math/bits"
	"slices"
)

// Rows is a rising list of row numbers, held as given or as a bitmap. The
// zero Rows stands for the nil list.
type Rows struct {
	Listed Ints
	Bitmap []byte
	Len    int // of the bitmap's list
}

// NewRows holds rows, which are below limit, in the smaller of its two forms.
func NewRows(rows []int32, limit int) Rows {
	if 32*len(rows) <= limit {
		return Rows{Listed: append(Ints(nil), rows...)}
	}
	bitmap := make([]byte, (limit+7)/8)
	for first := range 8 { // rows eight apart are in different bytes, so no store waits for the last
		for n := first; n < len(rows); n += 8 {
			bitmap[rows[n]>>3] |= 1 << (rows[n] & 7)
		}
	}
	return Rows{Bitmap: bitmap, Len: len(rows)}
}

// placesOfBits lists the set bits of each byte.
var placesOfBits = func() (places [256][8]uint8) {
	for value := range places {
		for n, rest := 0, uint8(value); rest != 0; n, rest = n+1, rest&(rest-1) {
			places[value][n] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return places
}()

// List returns the rows, or at least those below a limit. The caller must not change
// them. Where they have to be written out, they are appended to room.
func (r Rows) List(room *[]int32, limit int) []int32 {
	if r.Bitmap == nil {
		return r.Listed
	}
	first := len(*room)
	end, all := first, slices.Grow(*room, r.Len+Slack)[:first+r.Len+Slack]
	for at, value := range r.Bitmap[:min(limit/8+1, len(r.Bitmap))] {
		out, places, row := (*[8]int32)(all[end:]), &placesOfBits[value], int32(8*at)
		out[0], out[1], out[2], out[3] = row+int32(places[0]), row+int32(places[1]), row+int32(places[2]), row+int32(places[3])
		out[4], out[5], out[6], out[7] = row+int32(places[4]), row+int32(places[5]), row+int32(places[6]), row+int32(places[7])
		end += bits.OnesCount8(value)
	}
	*room = all[:end]
	return all[first:end:end]
}

// Size returns the bytes that the rows take.
func (r Rows) Size() int { return 4*cap(r.Listed) + cap(r.Bitmap) }
