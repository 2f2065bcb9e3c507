package arrowio

import (
	"bytes"
	"encoding/binary"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
)

// label returns the number of a cell's text.
func (b *builder) label(cell []byte) int32 {
	if b.tooLong = b.tooLong || len(b.known.Texts.Bytes)+len(cell) > maxText; b.tooLong {
		return 0
	}
	// A long file has runs of one id, or of one item.
	if last := len(b.labels) - 1; last >= 0 && bytes.Equal(cell, b.known.Texts.At(int(b.labels[last]))) {
		return b.labels[last]
	}
	return b.known.Number(delimited.Trim(cell))
}

// A recentLabel is that of a short cell. A long file repeats such cells row after
// row, and comparing two words is far quicker than looking up a text.
type recentLabel struct {
	head, tail uint64 // the cell's bytes, and at the top its length
	label      int32
}

const (
	recentLabelBytes = 16
	recentLabelBits  = 12 // of its place in a builder's memo
)

// addCellAsLabel takes the cell of one row.
func (b *builder) addCellAsLabel(row int, cell []byte) {
	if len(cell) == 0 || len(cell) >= recentLabelBytes || cap(cell) < recentLabelBytes {
		b.addLabel(row, b.label(cell))
		return
	}
	if b.recent == nil {
		b.recent = new([1 << recentLabelBits]recentLabel)
	}
	bits := uint(8 * len(cell))
	head := binary.LittleEndian.Uint64(cell[:8]) & (1<<bits - 1)
	tail := binary.LittleEndian.Uint64(cell[8:16])&(1<<(max(bits, 64)-64)-1) | uint64(len(cell))<<56
	known := &b.recent[(head^tail*31)*0x9e3779b97f4a7c15>>(64-recentLabelBits)]
	if known.head != head || known.tail != tail {
		*known = recentLabel{head, tail, b.label(cell)}
	}
	b.addLabel(row, known.label)
}

func (b *builder) addLabel(row int, label int32) {
	if row != len(b.labels) {
		b.padLabels(row)
	}
	b.labels = append(b.labels, label)
}

// padLabels adds empty cells up to a row.
func (b *builder) padLabels(row int) {
	for len(b.labels) < row {
		b.labels = append(b.labels, b.label(nil))
	}
}
