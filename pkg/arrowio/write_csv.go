package arrowio

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
)

func encodeCSV(columns []Column) []byte {
	rows := columns[0].rows
	var out []byte
	for n := range columns {
		out = append(appendText(out, []byte(columns[n].name)), ',')
	}
	out[len(out)-1] = '\n'
	header := len(out)
	written := make([]int, len(columns)) // cells of each column of codes
	for row := range rows {
		start := len(out)
		for n := range columns {
			out = append(columns[n].appendCell(out, row, &written[n]), ',')
		}
		if len(out) == start+1 {
			out = append(out[:start], `"",`...) // a blank line would be no row
		}
		out[len(out)-1] = '\n'
		if row == 64 {
			out = append(make([]byte, 0, header+(len(out)-header)*(rows/60+1)), out...)
		}
	}
	return out
}

func (c *Column) appendCell(out []byte, row int, written *int) []byte {
	switch c.kind {
	case textKind:
		return appendText(out, c.text.At(row))
	case intKind:
		return strconv.AppendInt(out, c.ints[row], 10)
	case floatKind:
		return appendRounded(out, c.floats[row], c.decimals)
	default:
		n := *written
		if n == len(c.codes.Cells) || c.codeRows().row(n) != row {
			return out
		}
		*written++
		return appendText(out, []byte(c.codes.Texts[c.codes.Cells[n]]))
	}
}

// special marks the bytes that need quotes: CSV's own, and the delimiters that
// a spreadsheet in another locale would split at.
var special = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

func appendText(out, text []byte) []byte {
	quoted := false
	for _, c := range text {
		quoted = quoted || special[c]
	}
	if quoted {
		out = append(out, '"')
	}
	if needsGuard(text) {
		out = append(out, '\'')
	}
	if !quoted {
		return append(out, text...)
	}
	return append(append(out, bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}

// needsGuard reports whether a spreadsheet would run the text as a formula. It
// also holds for such text behind apostrophes, so that taking one off is exact.
func needsGuard(text []byte) bool {
	for len(text) > 0 && text[0] == '\'' {
		text = text[1:]
	}
	if len(text) == 0 || !strings.ContainsRune("=+-@", rune(text[0])) {
		return false
	}
	_, number := parsePlain(string(text))
	return !number
}

// appendRounded writes a number with a fixed count of decimals. Going through
// an integer is several times as fast as strconv's exact rounding.
func appendRounded(out []byte, value float64, decimals int) []byte {
	scaled := math.Round(math.Abs(value) * math.Pow10(decimals))
	if decimals < 0 || decimals > 15 || !(scaled < 1e15) {
		return appendFloat(out, value, 64)
	}
	var digits [20]byte
	at := len(digits)
	for units, place := uint64(scaled), 0; units > 0 || place <= decimals; place++ {
		if place == decimals && place > 0 {
			at--
			digits[at] = '.'
		}
		at--
		digits[at], units = byte('0'+units%10), units/10
	}
	if value < 0 && scaled > 0 {
		out = append(out, '-')
	}
	return append(out, digits[at:]...)
}

type csvJoiner struct {
	w      io.Writer
	header []byte
}

func (j *csvJoiner) Add(part []byte) error {
	if j.header == nil {
		size, _, err := (&delimited.Splitter{Delimiter: ','}).Measure(part)
		if err != nil {
			return err
		}
		j.header = bytes.Clone(part[:size])
	} else if rows, same := bytes.CutPrefix(part, j.header); same {
		part = rows
	} else {
		return errOtherColumns
	}
	_, err := j.w.Write(part)
	return err
}

func (j *csvJoiner) Close() error {
	if j.header == nil {
		return errNoPart
	}
	return nil
}
