package arrowio

import (
	"strconv"
)

// Exact is the number of decimals that asks for the shortest text that reads
// back as the same number.
const Exact = -1

// A Column is a named column for [Encode]. It keeps the slices that it is given.
type Column struct {
	name string
	rows int
	kind columnKind

	text     Text
	ints     []int64
	floats   []float64
	decimals int
	codes    Codes
}

type columnKind uint8

const (
	textKind columnKind = iota
	intKind
	floatKind
	codeKind
)

// TextColumn returns a column of text. An empty text is a null in Parquet.
func TextColumn(name string, text Text) Column {
	return Column{name: name, rows: text.Len(), kind: textKind, text: text}
}

// StringColumn is [TextColumn] for strings.
func StringColumn(name string, values []string) Column {
	var text Text
	for _, value := range values {
		text.Append([]byte(value))
	}
	return TextColumn(name, text)
}

// IntColumn returns a column of whole numbers.
func IntColumn[T int | int32 | int64](name string, values []T) Column {
	ints := make([]int64, len(values))
	for n, value := range values {
		ints[n] = int64(value)
	}
	return Column{name: name, rows: len(values), kind: intKind, ints: ints}
}

// FloatColumn returns a column of real numbers, in which NaN is an empty cell.
// CSV rounds them to a number of decimals, or is [Exact]; Parquet keeps them.
func FloatColumn(name string, values []float64, decimals int) Column {
	return Column{name: name, rows: len(values), kind: floatKind, floats: values, decimals: decimals}
}

// CodeColumn returns a column of few texts, with gaps. In Parquet it holds
// whole numbers if all of codes.Texts are, so every part must list the same.
func CodeColumn(name string, codes Codes, rows int) Column {
	return Column{name: name, rows: rows, kind: codeKind, codes: codes}
}

// wholeCodes returns the column's codes as numbers, or nil if one of them
// would then read back as other text.
func (c *Column) wholeCodes() []int32 {
	numbers := make([]int32, len(c.codes.Texts))
	for n, text := range c.codes.Texts {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil || strconv.FormatInt(number, 10) != text {
			return nil
		}
		numbers[n] = int32(number)
	}
	return numbers
}

// codeRows returns the rows of a column of codes.
func (c *Column) codeRows() rowSet { return rowSet{list: c.codes.Rows} }
