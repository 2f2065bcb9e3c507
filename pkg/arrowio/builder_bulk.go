package arrowio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
)

var errIndex = errors.New("a cell points outside its column's dictionary")

// entries is a list of typed values, such as a column's dictionary.
type entries interface {
	Len() int
	// text returns the text of value n. It may use scratch to hold it.
	text(n int, scratch *[]byte) []byte
}

// addIndexed takes cells that are indices into a dictionary.
func addIndexed[T uint8 | uint32](b *builder, words entries, indices []T, rows rowSet) error {
	count := words.Len()
	if b.form != AsCodes && b.form != AsLabels || count > 16*len(indices) {
		for n, index := range indices {
			if int(index) >= count {
				return errIndex
			}
			b.add(rows.row(n), words.text(int(index), &b.scratch))
		}
		return nil
	}
	numbers := make([]int32, count) // 1 + the code or label of each word that was met
	for n, index := range indices {
		if int(index) >= len(numbers) {
			return errIndex
		}
		if numbers[index] == 0 {
			if text := words.text(int(index), &b.scratch); b.form == AsLabels {
				numbers[index] = 1 + b.label(text)
			} else {
				numbers[index] = 1 + int32(b.code(text))
			}
		}
		if number := numbers[index] - 1; b.form == AsLabels {
			b.addLabel(rows.row(n), number)
		} else if number != noCode {
			b.addCode(rows.row(n), uint8(number))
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
	var codes [256]uint8
	same := true // each index is its own code
	for n := range count {
		if codes[n] = b.code(words.text(n, &b.scratch)); codes[n] == noCode {
			return addIndexed(b, words, indices, rows)
		}
		same = same && int(codes[n]) == n
	}
	if count < 1<<width && !allBelow(indices, count) {
		return errIndex
	}
	if !same {
		translate(indices, &codes)
	}
	b.addCodes(indices, rows, true)
	return nil
}

// allBelow reports whether all cells are below a limit of at most 128. It takes eight at a time.
func allBelow(cells []uint8, limit int) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	var union uint64
	for ; len(cells) >= 8; cells = cells[8:] {
		word := binary.LittleEndian.Uint64(cells)
		union |= word | (word + uint64(128-limit)*ones)
	}
	return union&tops == 0 && !slices.ContainsFunc(cells, func(cell uint8) bool { return int(cell) >= limit })
}

// translate replaces each cell by its code.
func translate(cells []uint8, codes *[256]uint8) {
	for ; len(cells) >= 4; cells = cells[4:] {
		cells[0], cells[1], cells[2], cells[3] = codes[cells[0]], codes[cells[1]], codes[cells[2]], codes[cells[3]]
	}
	for n, cell := range cells {
		cells[n] = codes[cell]
	}
}

// addValues takes cells that are values in a list.
func (b *builder) addValues(list entries, set valueSet, work *scratch) {
	if numbers, ok := list.(*typed); ok && b.form == AsCodes {
		switch numbers.Width {
		case 1:
			addWords[uint8](b, numbers, set, work)
			return
		case 2:
			addWords[uint16](b, numbers, set, work)
			return
		case 4:
			addWords[uint32](b, numbers, set, work)
			return
		case 8:
			addWords[uint64](b, numbers, set, work)
			return
		}
	}
	if texts, ok := list.(*typed); ok && texts.spell == nil && b.form == AsLabels {
		for n := range set.count {
			b.addCellAsLabel(set.row(n), texts.At(set.index(n)))
		}
		return
	}
	for n := range set.count {
		b.add(set.row(n), list.text(set.index(n), &b.scratch))
	}
}

// addWords takes codes from values that are as wide as T.
func addWords[T uint8 | uint16 | uint32 | uint64](b *builder, list *typed, set valueSet, work *scratch) {
	var seen memo
	work.bytes = slices.Grow(work.bytes[:0], set.count)
	words, codes := arrow.GetData[T](list.Data), work.bytes[:set.count]
	for n := range codes {
		key := uint64(words[set.index(n)])
		s := seen.slot(key)
		if codes[n] = s.code; !s.used {
			codes[n] = seen.learn(s, key, b.code(list.text(set.index(n), &b.scratch)))
		}
	}
	b.addCodes(codes, set.rowSet, bytes.IndexByte(codes, noCode) < 0)
}

// scratch is memory that the columns of a chunk use one after another.
type scratch struct {
	bytes []uint8
	words []uint32
	rows  []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}
