package arrowio

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A builder gathers the cells of one column, by rising row, in one form. Rows
// that it is not given are empty. Every format's reader ends here.
type builder struct {
	form Form
	rows int

	known   Dictionary // codes and labels
	codes   Codes
	single  [256]uint8 // codes: 1 + the code of each one-byte text met so far
	labels  []int32    // 1 + the label of each row; 0 where there is no cell
	text    Text
	tooLong bool
	scratch []byte
}

func newBuilder(form Form, rows int) *builder {
	b := &builder{form: form, rows: rows}
	switch form {
	case AsCodes:
	case AsLabels:
		b.labels = make([]int32, rows)
	case AsText, AsVerbatim, AsNumbers:
		b.text.Offsets = make([]int32, 1, rows+1)
	}
	return b
}

// add takes the cell of one row.
func (b *builder) add(row int, cell []byte) {
	if b.form != AsVerbatim {
		cell = trim(cell)
	}
	if len(cell) == 0 {
		return
	}
	if len(b.text.Bytes)+len(b.known.Texts.Bytes)+len(cell) > maxText {
		b.tooLong = true
		return
	}
	switch b.form {
	case AsCodes:
		if code, ok := b.code(cell); ok {
			b.addCode(row, code)
		}
	case AsLabels:
		b.labels[row] = b.known.Number(cell) + 1
	case AsText, AsVerbatim, AsNumbers:
		if b.text.Bytes == nil {
			b.text.Bytes = make([]byte, 0, min(len(cell), 64)*(b.rows-row))
		}
		b.padText(row)
		b.text.Append(cell)
	}
}

// trim takes off outer spaces, non-breaking ones included.
func trim(cell []byte) []byte {
	if n := len(cell); n > 0 && cell[0]-'!' < 0x5f && cell[n-1]-'!' < 0x5f {
		return cell
	}
	return bytes.TrimSpace(cell)
}

// code returns the code of a trimmed text, or false when there are too many.
func (b *builder) code(text []byte) (uint8, bool) {
	if b.codes.TooMany {
		return 0, false
	}
	number := b.known.Number(text)
	if number == MaxCodes {
		b.codes.TooMany = true
		return 0, false
	}
	if len(text) == 1 {
		b.single[text[0]] = uint8(number + 1)
	}
	return uint8(number), true
}

func (b *builder) addCode(row int, code uint8) {
	c := &b.codes
	if c.Rows != nil || row != len(c.Cells) {
		b.listRows()
		c.Rows = append(c.Rows, int32(row))
	} else if len(c.Cells) == cap(c.Cells) {
		c.Cells = slices.Grow(c.Cells, b.rows-row)
	}
	c.Cells = append(c.Cells, code)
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

// padText adds empty cells up to a row.
func (b *builder) padText(row int) {
	for len(b.text.Offsets) <= row {
		b.text.Offsets = append(b.text.Offsets, int32(len(b.text.Bytes)))
	}
}

// finish returns the column. Its faults are reported at the place given.
func (b *builder) finish(at columnPlace) (Cells, error) {
	if b.tooLong {
		return Cells{}, at.fault(0, "", "the cells of this column are far too long", "leave the column out")
	}
	if !utf8.Valid(b.text.Bytes) || !utf8.Valid(b.known.Texts.Bytes) {
		return Cells{}, &problem.Problem{
			File: at.file.Path, Column: at.name,
			Cause: "the column holds bytes that are not UTF-8 text", Remedy: "store it as text or as numbers",
		}
	}
	switch b.form {
	case AsCodes:
		return Cells{Codes: b.finishCodes()}, nil
	case AsLabels:
		return Cells{Labels: b.finishLabels()}, nil
	case AsNumbers:
		b.padText(b.rows)
		numbers, err := parseNumbers(&b.text, at)
		return Cells{Numbers: numbers}, err
	default:
		b.padText(b.rows)
		return Cells{Text: b.text}, nil
	}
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

func (b *builder) finishLabels() Labels {
	empty := int32(-1)
	for row, label := range b.labels {
		if label == 0 {
			if empty < 0 {
				empty = b.known.Number(nil)
			}
			label = empty + 1
		}
		b.labels[row] = label - 1
	}
	return Labels{Texts: b.known.Texts, Cells: b.labels}
}

// A columnPlace says where a column's cells are, for messages.
type columnPlace struct {
	file   *File
	name   string
	places Places
}

func (at columnPlace) fault(row int, value, cause, remedy string) *problem.Problem {
	return &problem.Problem{
		File: at.file.Path, Row: at.places.Row(row), Column: at.name, Value: value, Cause: cause, Remedy: remedy,
	}
}
