package arrowio

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// spellings are the numbers that hold a comma or a mark between thousands.
type spellings struct {
	ambiguous     *regexp.Regexp // 1,234 or 1.234
	decimalComma  *regexp.Regexp // 0,5
	groupedPoints *regexp.Regexp // 1.234,5 or 1 234,5
	groupedCommas *regexp.Regexp // 1,234.5 or 1'234.5
}

var numberSpellings = sync.OnceValue(func() spellings {
	const spaces = ` '’\x{a0}\x{202f}`
	return spellings{
		ambiguous:     regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`),
		decimalComma:  regexp.MustCompile(`^[+-]?\d*,\d+([eE][+-]?\d+)?$`),
		groupedPoints: regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([.` + spaces + `]\d{3})+(,\d+)?$`),
		groupedCommas: regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([,` + spaces + `]\d{3})+(\.\d+)?$`),
	}
})

// marks says which decimal marks some cells show beyond doubt.
type marks struct{ comma, point bool }

// note looks at one more cell.
func (m *marks) note(cell string) {
	s := numberSpellings()
	switch {
	case s.ambiguous.MatchString(cell):
	case s.decimalComma.MatchString(cell), s.groupedPoints.MatchString(cell) && strings.ContainsAny(cell, ".,"):
		m.comma = true
	case strings.Contains(cell, "."):
		_, plain := parsePlain(cell)
		m.point = m.point || plain || s.groupedCommas.MatchString(cell)
	}
}

// parse reads one cell, given the marks of the cells around it. It returns the
// cause when the cell is no number, or could be either of two.
func (m marks) parse(cell string, delimiter byte) (value float64, cause string) {
	cell = strings.Replace(cell, "−", "-", 1)
	if isMissing(cell) {
		return math.NaN(), ""
	}
	if value, ok := parsePlain(cell); ok && (!m.comma || !strings.Contains(cell, ".")) {
		return value, ""
	}
	s, plain := numberSpellings(), cell
	switch {
	case s.ambiguous.MatchString(cell):
		commas := !m.point && (m.comma || delimiter == ';')
		if strings.Contains(cell, ",") != commas {
			return 0, fmt.Sprintf("found %s, whose mark may be for decimals or for thousands", cell)
		}
		plain = strings.Replace(cell, ",", ".", 1)
	case s.decimalComma.MatchString(cell):
		plain = strings.Replace(cell, ",", ".", 1)
	case s.groupedPoints.MatchString(cell):
		plain = ungroup(cell, ',')
	case s.groupedCommas.MatchString(cell):
		plain = ungroup(cell, '.')
	}
	if value, ok := parsePlain(plain); ok {
		return value, ""
	}
	return 0, fmt.Sprintf("found %q, which is not a number", cell)
}

const numberRemedy = "write numbers like 1234.5"

func isMissing(cell string) bool {
	return cell == "" || cell == "." || strings.EqualFold(cell, "NA") || strings.EqualFold(cell, "NaN")
}

// parsePlain reads a number with a decimal point, but not Go's 0x10 or 1_000.
func parsePlain(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && !strings.ContainsAny(cell, "xX_")
}

// ungroup drops the marks between thousands, and writes a decimal point.
func ungroup(cell string, decimal rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case r == '-' || '0' <= r && r <= '9':
			return r
		}
		return -1
	}, cell)
}

// parseNumbers reads a column of numbers.
func parseNumbers(cells *Text, at columnPlace) ([]float64, error) {
	all := string(cells.Bytes)
	cell := func(row int) string { return all[cells.Offsets[row]:cells.Offsets[row+1]] }
	var seen marks
	commas, semicolons, whole := strings.Contains(all, ","), at.file.Header.Delimiter == ';', false
	for row := 0; row < cells.Len() && (commas || semicolons && !seen.point); row++ {
		seen.note(cell(row))
		whole = whole || len(cell(row)) > 1 && strings.Trim(cell(row), "0123456789") == ""
	}
	// Beside 987, and nothing like 0.5, a file with semicolons may mean 1234 by 1.234.
	seen.comma = seen.comma || semicolons && whole && !seen.point
	var problems problem.List
	numbers := make([]float64, cells.Len())
	for row := range numbers {
		var cause string
		if numbers[row], cause = seen.parse(cell(row), at.file.Header.Delimiter); cause != "" {
			problems.Add(*at.fault(row, cell(row), cause, numberRemedy))
		}
	}
	return numbers, problems.Err()
}

// appendFloat writes a typed value as a person would: 1 and not 1.0 or 1e+00,
// and nothing for NaN.
func appendFloat(text []byte, value float64, bitSize int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return text
	case math.IsInf(value, 1):
		return append(text, "Inf"...)
	case size < 1<<24 && value == math.Trunc(value):
		return strconv.AppendInt(text, int64(value), 10)
	case size < 1e-5 || size >= 1e21:
		return strconv.AppendFloat(text, value, 'e', -1, bitSize)
	}
	return strconv.AppendFloat(text, value, 'f', -1, bitSize)
}
