package arrowio

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
)

// noCode stands for an empty cell, or any cell once there are too many codes.
const noCode = MaxCodes

// code returns the code of a cell.
func (b *builder) code(cell []byte) uint8 {
	if b.codes.TooMany || len(delimited.Trim(cell)) == 0 {
		return noCode
	}
	label := b.label(cell)
	b.codes.TooMany = label == noCode
	if len(cell) == 1 {
		b.single[cell[0]] = uint8(label + 1)
	}
	return uint8(label)
}

// A memo holds the codes of values that fit a word. Answers are a few such
// values over and over, so each is spelled, trimmed and looked up only once.
type memo struct {
	count int
	slots [64]memoSlot
}

type memoSlot struct {
	key  uint64
	code uint8
	used bool
}

// slot returns the slot of a key, or the free one that it would take.
func (m *memo) slot(key uint64) *memoSlot {
	for at := key * 0x9e3779b97f4a7c15 >> 58; ; at++ {
		if s := &m.slots[at%64]; s.key == key || !s.used {
			return s
		}
	}
}

// learn fills a free slot, unless the memo is half full.
func (m *memo) learn(s *memoSlot, key uint64, code uint8) uint8 {
	if m.count < len(m.slots)/2 {
		*s = memoSlot{key, code, true}
		m.count++
	}
	return code
}

// codeOfText is code, with a memo of short cells.
func (b *builder) codeOfText(cell []byte) uint8 {
	if len(cell) > 7 || cap(cell) < 8 {
		return b.code(cell)
	}
	if b.memo == nil {
		b.memo = new(memo)
	}
	// The cell's bytes at the top, and its length at the bottom.
	key := binary.LittleEndian.Uint64(cell[:8])<<8<<((56-8*len(cell))&63) | uint64(len(cell))
	s := b.memo.slot(key)
	if !s.used {
		return b.memo.learn(s, key, b.code(cell))
	}
	return s.code
}

func (b *builder) addCode(row int, code uint8) {
	c := &b.codes
	if c.Rows != nil || row != len(c.Cells) {
		b.listRows()
		c.Rows = append(c.Rows, int32(row))
	} else if len(c.Cells) == cap(c.Cells) && row >= 64 {
		c.Cells = slices.Grow(c.Cells, b.rows-row) // it looks complete
	}
	c.Cells = append(c.Cells, code)
}

// addCodes takes a code for each of the rows. Unless complete, some are noCode.
func (b *builder) addCodes(codes []uint8, rows rowSet, complete bool) {
	c := &b.codes
	switch {
	case !complete:
		for n, code := range codes {
			if code != noCode {
				b.addCode(rows.row(n), code)
			}
		}
		return
	case rows.list != nil:
		b.listRows()
		b.addRows(rows.list)
	case c.Rows != nil || rows.first != len(c.Cells):
		b.listRows()
		c.Rows = appendRange(c.Rows, rows.first, rows.first+len(codes))
	case len(codes) < b.rows:
		c.Cells = slices.Grow(c.Cells, b.rows-rows.first)
	}
	c.Cells = append(c.Cells, codes...)
}

// addRows extends the list of rows. For as long as it agrees with the model's, as in
// the columns of one booklet, it is a part of that list.
func (b *builder) addRows(rows []int32) {
	c := &b.codes
	if known, all := len(c.Rows), len(c.Rows)+len(rows); b.model != nil && len(b.model.Rows) >= all {
		model := b.model.Rows[:all:all]
		if (known == 0 || &model[0] == &c.Rows[0]) && bytes.Equal(arrow.GetBytes(model[known:]), arrow.GetBytes(rows)) {
			c.Rows = model
			return
		}
	}
	c.Rows = append(c.Rows, rows...)
}

// listRows starts the list of rows, which a column without gaps does not have.
func (b *builder) listRows() {
	if c := &b.codes; c.Rows == nil {
		c.Rows = appendRange([]int32{}, 0, len(c.Cells))
	}
}

func appendRange(rows []int32, from, to int) []int32 {
	rows = slices.Grow(rows, to-from)
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

func (b *builder) finishCodes() Codes {
	c := &b.codes
	c.Texts = make([]string, min(b.known.Texts.Len(), MaxCodes))
	for n := range c.Texts {
		c.Texts[n] = string(b.known.Texts.At(n))
	}
	switch {
	case c.TooMany || len(c.Cells) == 0:
		c.Cells, c.Rows = nil, nil
	case len(c.Cells) == b.rows:
		c.Rows = nil
	default:
		b.listRows()
		c.Cells, c.Rows = snug(c.Cells), snug(c.Rows)
	}
	return *c
}

// snug gives up spare room that is worth a copy, since callers keep columns.
func snug[T any](s []T) []T {
	if cap(s) > len(s)+len(s)/2+16 {
		return slices.Clone(s)
	}
	return s
}
