package packed

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Rows is a rising list of row numbers, held as given or as a bitmap. The
// zero Rows stands for the nil list.
type Rows struct {
	Listed Ints
	Bitmap []byte
	Len    int
}

// NewRows holds rows, which are below limit, in the smaller of its two forms.
func NewRows(rows []int32, limit int) Rows {
	if 32*len(rows) <= limit {
		return Rows{Listed: append(Ints(nil), rows...)}
	}
	bitmap := make([]byte, (limit+63)/64*8)
	for _, row := range rows {
		bitmap[row>>3] |= 1 << (row & 7)
	}
	return Rows{Bitmap: bitmap, Len: len(rows)}
}

// List returns the rows, which the caller must not change. Where they have to be
// written out, they are appended to room.
func (r Rows) List(room *[]int32) []int32 {
	if r.Bitmap == nil {
		return r.Listed
	}
	first := len(*room)
	*room = slices.Grow(*room, r.Len)[:first+r.Len]
	rows, n := slices.Clip((*room)[first:]), 0
	for at := 0; at < len(r.Bitmap); at += 8 {
		for word := binary.LittleEndian.Uint64(r.Bitmap[at:]); word != 0; word &= word - 1 {
			rows[n] = int32(8*at + bits.TrailingZeros64(word))
			n++
		}
	}
	return rows
}

// Size returns the bytes that the rows take.
func (r Rows) Size() int { return 4*cap(r.Listed) + cap(r.Bitmap) }
