package arrowio

import "sort"

// A Form is the shape in which a column is read.
type Form uint8

// The forms, each named after the field of [Cells] that it fills.
const (
	AsCodes Form = iota
	AsLabels
	AsText
	AsVerbatim // fills Text, and keeps the spaces around each cell
	AsNumbers
)

// A Want asks for one column of a file in one form.
type Want struct {
	Column int // index into File.Columns
	Form   Form
}

// A Batch holds the wanted columns of a chunk. Its slices are the caller's, but
// columns may share their [Codes].Rows.
type Batch struct {
	Rows   int
	Places Places
	Cells  []Cells // one for each Want
}

// Cells holds a column in the one form that was asked for.
type Cells struct {
	Codes   Codes
	Labels  Labels
	Text    Text
	Numbers []float64 // NaN where the cell is empty, NA or "."
}

// MaxCodes is how many different texts [Codes] can hold.
const MaxCodes = 255

// Codes holds a column of few different texts. Empty cells take no room.
type Codes struct {
	Texts   []string // distinct and not empty; some may be in no cell
	Cells   []uint8  // index into Texts, for each cell that is not empty
	Rows    []int32  // the rising rows of Cells; nil if it has every row, or none
	TooMany bool     // there are over MaxCodes texts: Texts has the first, Cells nothing
}

// Labels holds a column whose texts repeat.
type Labels struct {
	Texts Text    // distinct, and each in some cell; one may be empty
	Cells []int32 // index into Texts, for each row
}

// Text is a list of texts in one block of memory. The zero Text is empty.
type Text struct {
	Offsets []int32 // text n is Bytes[Offsets[n]:Offsets[n+1]]
	Bytes   []byte
}

// Len returns the number of texts.
func (t *Text) Len() int { return max(len(t.Offsets)-1, 0) }

// At returns text n, without copying it.
func (t *Text) At(n int) []byte { return t.Bytes[t.Offsets[n]:t.Offsets[n+1]] }

// Append adds a text to the end of the list.
func (t *Text) Append(text []byte) {
	if len(t.Offsets) == 0 {
		t.Offsets = append(t.Offsets, 0)
	}
	t.Bytes = append(t.Bytes, text...)
	t.Offsets = append(t.Offsets, int32(len(t.Bytes)))
}

// Places turns a row of a batch into the row that the user sees: the line of
// a text file, the row of a sheet, or the row of a data frame counted from 1.
type Places struct {
	Runs []Run
}

// A Run is a stretch of rows that the user sees numbered one after another.
type Run struct {
	From int   // its first row in the batch
	Seen int64 // the number that the user sees for that row
}

// Row returns the number that the user sees for row n of the batch.
func (p Places) Row(n int) int64 {
	after := sort.Search(len(p.Runs), func(i int) bool { return p.Runs[i].From > n })
	if after == 0 {
		return 0
	}
	run := p.Runs[after-1]
	return run.Seen + int64(n-run.From)
}

// add records the number of row n. Rows are added in order.
func (p *Places) add(n int, seen int64) {
	if last := len(p.Runs) - 1; last < 0 || p.Runs[last].Seen+int64(n-p.Runs[last].From) != seen {
		p.Runs = append(p.Runs, Run{From: n, Seen: seen})
	}
}
