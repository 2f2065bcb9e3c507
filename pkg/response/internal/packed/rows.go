package packed

import (
	"encoding/binary"
	"math/bits"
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

// List returns the rows. The caller must not change them.
func (r Rows) List() []int32 {
	if r.Bitmap == nil {
		return r.Listed
	}
	rows := make([]int32, 0, r.Len)
	for at := 0; at < len(r.Bitmap); at += 8 {
		for word := binary.LittleEndian.Uint64(r.Bitmap[at:]); word != 0; word &= word - 1 {
			rows = append(rows, int32(8*at+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// Size returns the bytes that the rows take.
func (r Rows) Size() int { return 4*cap(r.Listed) + cap(r.Bitmap) }
