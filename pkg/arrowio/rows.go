package arrowio

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// A span is some rows of a file, a row group, a page or a record batch.
type span struct {
	from, to int64
	first    int // the row of the chunk that from is
}

func (s span) count() int { return int(s.to - s.from) }

// eachSpan visits the pieces that hold some of the rows, with those rows
// counted from the piece's start. starts ends with the end of the last piece.
func eachSpan(starts []int64, rows span, visit func(piece int, rows span) error) error {
	n := sort.Search(len(starts), func(n int) bool { return starts[n] > rows.from }) - 1
	for ; rows.from < rows.to; n++ {
		if end := min(rows.to, starts[n+1]); end > rows.from {
			if err := visit(n, span{rows.from - starts[n], end - starts[n], rows.first}); err != nil {
				return err
			}
			rows.from, rows.first = end, rows.first+int(end-rows.from)
		}
	}
	return nil
}

// A rowSet names the rows of some cells: those listed, or else from first on.
type rowSet struct {
	first int
	list  []int32
}

func (r rowSet) row(n int) int {
	if r.list == nil {
		return r.first + n
	}
	return int(r.list[n])
}

// A valueSet names some values of a list: one for each of the rows. They follow
// one another from first on, unless the list also has a place for each null.
type valueSet struct {
	rowSet
	count, from int
	spaced      bool
}

func (v valueSet) index(n int) int {
	if v.spaced {
		return v.from + v.row(n) - v.first
	}
	return v.from + n
}

// presentRows returns which of count rows have their bit set, from a bit on.
// The first of them is row first. A nil bitmap has every bit set.
func presentRows(bitmap []byte, from, count, first int, scratch *[]int32) (rows rowSet, present int) {
	if bitmap == nil {
		return rowSet{first: first}, count
	}
	if present = bitutil.CountSetBits(bitmap, from, count); present == count {
		return rowSet{first: first}, count
	}
	*scratch = slices.Grow((*scratch)[:0], present)
	list, n := (*scratch)[:present], 0
	for at := from &^ 7; n < present; at += 64 {
		var padded [8]byte
		piece := bitmap[at>>3:]
		if len(piece) < 8 {
			copy(padded[:], piece)
			piece = padded[:]
		}
		word := binary.LittleEndian.Uint64(piece)
		if at < from {
			word &^= 1<<(from-at) - 1
		}
		for ; word != 0 && n < len(list); word &= word - 1 {
			list[n] = int32(first + at - from + bits.TrailingZeros64(word))
			n++
		}
	}
	return rowSet{first: first, list: list}, present
}
