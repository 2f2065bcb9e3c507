package arrowio

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

var errIndex = errors.New("a cell points outside its column's dictionary")

// entries is a list of typed values, such as a column's dictionary.
type entries interface {
	Len() int
	// text returns the text of value n. It may use scratch to hold it.
	text(n int, scratch *[]byte) []byte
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

// addIndexed takes cells that are indices into a dictionary.
func addIndexed[T uint8 | uint32](b *builder, words entries, indices []T, rows rowSet) error {
	if len(indices) > 0 && int(slices.Max(indices)) >= words.Len() {
		return errIndex
	}
	if b.form != AsCodes && b.form != AsLabels || words.Len() > 16*len(indices) {
		for n, index := range indices {
			b.add(rows.row(n), words.text(int(index), &b.scratch))
		}
		return nil
	}
	// Look each word up once, when it is first used.
	const skipped = -1
	numbers := make([]int32, words.Len()) // from 1
	for n, index := range indices {
		number := numbers[index]
		if number == 0 {
			number = skipped
			if text := trim(words.text(int(index), &b.scratch)); len(text) > 0 && b.form == AsLabels {
				number = b.known.Number(text) + 1
			} else if len(text) > 0 {
				if code, ok := b.code(text); ok {
					number = int32(code) + 1
				}
			}
			numbers[index] = number
		}
		if number > 0 && b.form == AsLabels {
			b.labels[rows.row(n)] = number
		} else if number > 0 {
			b.addCode(rows.row(n), uint8(number-1))
		}
	}
	return nil
}

// smallDictionary is the most words that are given codes without being used.
const smallDictionary = 64

// addSmall is addIndexed for indices of at most width bits. Codes from a small
// dictionary, which is what answers are, are copied in bulk. It overwrites
// indices.
func (b *builder) addSmall(words entries, indices []uint8, width int, rows rowSet) error {
	count := words.Len()
	if b.form != AsCodes || count > smallDictionary || b.known.Texts.Len() > smallDictionary {
		return addIndexed(b, words, indices, rows)
	}
	const invalid = 0xff
	var codes [256]uint8
	same := bits.Len(uint(count)) > width // no index can be out of range
	for n := range codes {
		codes[n] = invalid
	}
	for n := range count {
		text := trim(words.text(n, &b.scratch))
		if len(text) == 0 {
			return addIndexed(b, words, indices, rows)
		}
		codes[n], _ = b.code(text)
		same = same && int(codes[n]) == n
	}
	if !same && translate(indices, &codes) == invalid {
		return errIndex
	}
	c := &b.codes
	switch {
	case rows.list != nil:
		b.listRows()
		c.Rows = append(c.Rows, rows.list...)
	case c.Rows != nil || rows.first != len(c.Cells):
		b.listRows()
		c.Rows = appendRange(c.Rows, rows.first, rows.first+len(indices))
	default:
		c.Cells = slices.Grow(c.Cells, b.rows-rows.first)
	}
	c.Cells = append(c.Cells, indices...)
	return nil
}

// translate replaces each cell by its code, and returns the union of their bits.
func translate(cells []uint8, codes *[256]uint8) (union uint8) {
	for ; len(cells) >= 4; cells = cells[4:] {
		a, b, c, d := codes[cells[0]], codes[cells[1]], codes[cells[2]], codes[cells[3]]
		cells[0], cells[1], cells[2], cells[3] = a, b, c, d
		union |= a | b | c | d
	}
	for n, cell := range cells {
		cells[n] = codes[cell]
		union |= cells[n]
	}
	return union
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

// addValues takes cells that are values in a list.
func (b *builder) addValues(list entries, set valueSet) {
	numbers, ok := list.(*typed)
	if !ok || b.form != AsCodes || numbers.Width > 8 || bits.OnesCount(uint(numbers.Width)) != 1 {
		for n := range set.count {
			b.add(set.row(n), list.text(set.index(n), &b.scratch))
		}
		return
	}
	// Answers are a few numbers over and over, so each is spelled about once.
	var seen [256]struct {
		raw          uint64
		code         uint8
		known, empty bool
	}
	for n := range set.count {
		raw := unsigned(numbers.At(set.index(n)))
		last := &seen[raw*0x9e3779b97f4a7c15>>56]
		if !last.known || last.raw != raw {
			text := trim(numbers.text(set.index(n), &b.scratch))
			last.raw, last.known, last.empty = raw, true, len(text) == 0
			if !last.empty {
				if last.code, ok = b.code(text); !ok {
					return
				}
			}
		}
		if !last.empty {
			b.addCode(set.row(n), last.code)
		}
	}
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

// scratch is memory that the columns of a chunk use one after another.
type scratch struct {
	bytes []uint8
	words []uint32
	rows  []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}
