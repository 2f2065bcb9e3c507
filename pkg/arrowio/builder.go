package arrowio

import (
	"slices"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A builder gathers the cells of one column, by rising row, in one form. Rows
// that it is not given are empty. Every format's reader ends here.
type builder struct {
	form Form
	rows int

	known  Dictionary // of codes or labels
	codes  Codes
	single [256]uint8 // 1 + the code of each one-byte cell that was met
	memo   *memo
	model  *Codes // of the column that is read before this one
	labels []int32
	recent *[1 << recentLabelBits]recentLabel
	text   Text

	tooLong bool
	scratch []byte
}

func newBuilder(form Form, rows int) *builder {
	b := &builder{form: form, rows: rows}
	switch form {
	case AsCodes:
	case AsLabels:
		b.labels, b.scratch = make([]int32, 0, rows), make([]byte, 0, recentLabelBytes)
	case AsText, AsVerbatim, AsNumbers:
		b.text.Offsets = make([]int32, 1, rows+1)
	}
	return b
}

// add takes the cell of one row.
func (b *builder) add(row int, cell []byte) {
	switch b.form {
	case AsCodes:
		if code := b.codeOfText(cell); code != noCode {
			b.addCode(row, code)
		}
	case AsLabels:
		b.addCellAsLabel(row, cell)
	case AsText, AsNumbers:
		b.addText(row, delimited.Trim(cell))
	case AsVerbatim:
		b.addText(row, cell)
	}
}

func (b *builder) addText(row int, text []byte) {
	t := &b.text
	if len(t.Bytes)+len(text) > cap(t.Bytes) {
		if b.tooLong = b.tooLong || len(t.Bytes)+len(text) > maxText; b.tooLong {
			return
		}
		// Ids tend to be equally long.
		t.Bytes = slices.Grow(t.Bytes, len(text)+min(len(text), 64)*(b.rows-row-1))
	}
	b.padText(row)
	t.Bytes = append(t.Bytes, text...)
	t.Offsets = append(t.Offsets, int32(len(t.Bytes)))
}

// padText adds empty cells up to a row.
func (b *builder) padText(row int) {
	for len(b.text.Offsets) <= row {
		b.text.Offsets = append(b.text.Offsets, int32(len(b.text.Bytes)))
	}
}

// finish returns the column. Its faults are reported at the place given.
func (b *builder) finish(at columnPlace) (Cells, error) {
	switch {
	case b.tooLong:
		return Cells{}, at.fault(-1, "", "the cells of this column are far too long", "leave the column out")
	case !utf8.Valid(b.text.Bytes) || !utf8.Valid(b.known.Texts.Bytes):
		return Cells{}, at.fault(-1, "", "the column holds bytes that are not UTF-8 text", "store it as text or as numbers")
	case b.form == AsCodes:
		return Cells{Codes: b.finishCodes()}, nil
	case b.form == AsLabels:
		b.padLabels(b.rows)
		return Cells{Labels: Labels{Texts: b.known.Texts, Cells: b.labels}}, nil
	}
	if b.padText(b.rows); b.form == AsNumbers {
		numbers, err := parseNumbers(&b.text, at)
		return Cells{Numbers: numbers}, err
	}
	return Cells{Text: b.text}, nil
}

// A columnPlace says where a column's cells are, for messages.
type columnPlace struct {
	file   *File
	name   string
	places Places
}

// fault returns a problem of one row, or with -1 of the whole column.
func (at columnPlace) fault(row int, value, cause, remedy string) *problem.Problem {
	return &problem.Problem{
		File: at.file.Path, Row: at.places.Row(row), Column: at.name, Value: value, Cause: cause, Remedy: remedy,
	}
}
