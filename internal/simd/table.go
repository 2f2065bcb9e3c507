package simd

import "slices"

// Unit is the number of values in a cache line. Rows and spans are whole units.
const Unit = 8

// Pad rounds n up to whole units.
func Pad(n int) int { return (n + Unit - 1) / Unit * Unit }

// A Table is rows of numbers.
type Table struct {
	Values []float64
	Stride int // the length of a row, in whole units
	First  int // the column with which rows begin, where a table holds only a strip of a wider one
}

// NewTable returns rows of zeros, each at least so wide.
func NewTable(rows, width int) Table {
	return Table{Values: make([]float64, rows*Pad(width)), Stride: Pad(width)}
}

// Reshape gives the table another size, in the same memory if that is enough.
// Its values are then arbitrary.
func (t *Table) Reshape(rows, width int) { t.Cover(rows, Span{High: Pad(width)}) }

// Blank is Reshape to rows of zeros.
func (t *Table) Blank(rows, width int) {
	t.Reshape(rows, width)
	clear(t.Values)
}

// Cover is Reshape for a strip of columns.
func (t *Table) Cover(rows int, span Span) {
	t.First, t.Stride = span.Low, span.Len()
	if size := rows * t.Stride; size <= cap(t.Values) {
		t.Values = t.Values[:size]
	} else {
		t.Values = make([]float64, size, Pad(size+size/8))
	}
}

// Extend appends so many rows of zeros, and returns them.
func (t *Table) Extend(rows int) Table {
	t.Values = append(t.Values, make([]float64, rows*t.Stride)...)
	return t.Rows(t.Len()-rows, t.Len())
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.Values) / t.Stride }

// Row returns one row, with its padding.
func (t *Table) Row(r int) []float64 { return t.Values[r*t.Stride:][:t.Stride:t.Stride] }

// Part returns some columns of one row.
func (t *Table) Part(r int, span Span) []float64 {
	return t.Row(r)[span.Low-t.First : span.High-t.First]
}

// at returns where a value is in Values.
func (t *Table) at(r, column int) int { return r*t.Stride + column - t.First }

// Rows returns the rows from one up to another.
func (t Table) Rows(from, to int) Table {
	t.Values = t.Values[from*t.Stride : to*t.Stride]
	return t
}

// A Span is the columns from Low up to High.
type Span struct{ Low, High int }

// Len returns the number of columns, or less than one if there are none.
func (s Span) Len() int { return s.High - s.Low }

// Within returns the columns that are in both spans.
func (s Span) Within(other Span) Span { return Span{max(s.Low, other.Low), min(s.High, other.High)} }

// InUnits widens the span to what the kernels take.
func (s Span) InUnits() Span { return Span{s.Low / Unit * Unit, Pad(s.High)} }

// Whole returns the span of all columns.
func (t *Table) Whole() Span { return Span{t.First, t.First + t.Stride} }

// Lists are lists of a table's rows.
type Lists struct {
	rows   []uint16
	starts []uint32
	reach  int // one more than the highest row, so that kernels need no bounds checks
}

// NewLists returns the lists rows[starts[n]:starts[n+1]]. It keeps both slices.
func NewLists(rows []uint16, starts []uint32) Lists {
	for n := 1; n < len(starts); n++ {
		if starts[n] < starts[n-1] || int(starts[n]) > len(rows) {
			panic("simd: a list is out of range")
		}
	}
	lists := Lists{rows: rows, starts: starts}
	if len(rows) > 0 {
		lists.reach = int(slices.Max(rows)) + 1
	}
	return lists
}

// Len returns the number of lists.
func (l *Lists) Len() int { return len(l.starts) - 1 }

// At returns one list.
func (l *Lists) At(n int) []uint16 { return l.rows[l.starts[n]:l.starts[n+1]] }

// Slice returns the lists from one up to another.
func (l Lists) Slice(from, to int) Lists {
	l.starts = l.starts[from : to+1]
	return l
}

// Bytes returns the memory that the lists hold.
func (l Lists) Bytes() int { return 2*cap(l.rows) + 4*cap(l.starts) }
