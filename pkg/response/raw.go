package response

import (
	"bytes"
	"encoding/gob"
	"slices"
	"strconv"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/packed"
)

// A Raw is one shard's examinees and the options that they chose, packed into
// a few bits each. Cells that are no answers are gone. It never changes, so
// any number of goroutines may use it.
type Raw struct{ held contents }

// contents are a Raw's fields, exported for gob.
type contents struct {
	Examinees         int
	First             int64        // the number of rows before the shard's
	IDs               arrowio.Text // empty where rows are numbered
	Labels            []labelColumn
	Frequency, Weight []float64
	Columns           []column
	Mark              sighting // the first missing mark in an item whose blanks are omissions
	Problems          problem.List
}

// A column holds the answers to one item; it has at least one.
type column struct {
	Item    string
	Options []option
	Rows    packed.Rows  // who answered; the zero Rows if all did
	Cells   packed.Cells // indices into Options
}

// An option is one of the different answers to an item.
type option struct {
	Code    string // canonical
	Omitted bool
	First   sighting
}

// A sighting is where a text first occurs, and how it is spelled there. Row 0 means nowhere.
type sighting struct {
	Place place
	Text  string
}

func (s *sighting) keepFirst(other sighting) {
	if s.Place.Row == 0 || other.Place.Row != 0 && other.Place.compare(s.Place) < 0 {
		*s = other
	}
}

// A labelColumn gives each examinee a text, such as a group's name.
type labelColumn struct {
	Column string
	Values []sighting
	Cells  []uint16 // indices into Values
}

// Examinees returns the number of examinees, or of rows where they have frequencies.
func (r *Raw) Examinees() int { return r.held.Examinees }

// IDs returns the examinees' ids, which the caller must not change. The parts
// of a composite id are joined by a bar. Without ids, rows count from 1.
func (r *Raw) IDs() arrowio.Text {
	if r.held.IDs.Len() > 0 {
		return r.held.IDs
	}
	var ids arrowio.Text
	var digits []byte
	for j := range r.held.Examinees {
		digits = strconv.AppendInt(digits[:0], r.held.First+int64(j)+1, 10)
		ids.Append(digits)
	}
	return ids
}

// NoLabel stands, in [Raw.Labels], for a text that is not among the names.
const NoLabel = 1<<16 - 1

// Labels returns, for each examinee, the index in names of its text in a
// column: the layout's Group, its Form or one of its Labels, spelled as there.
// Forms have the names that the items table gives them. For any other column
// it returns nil.
func (r *Raw) Labels(column string, names []string) []uint16 {
	at := slices.IndexFunc(r.held.Labels, func(l labelColumn) bool { return l.Column == column })
	if at < 0 {
		return nil
	}
	labels, index := &r.held.Labels[at], positions(names)
	table := make([]uint16, len(labels.Values))
	for v, value := range labels.Values {
		table[v] = NoLabel
		if n, ok := index[value.Text]; ok {
			table[v] = uint16(n)
		}
	}
	cells := make([]uint16, len(labels.Cells))
	for j, v := range labels.Cells {
		cells[j] = table[v]
	}
	return cells
}

// Size returns about how many bytes of memory the shard takes.
func (r *Raw) Size() int64 {
	const perColumn, perValue = 160, 64
	held := &r.held
	size := cap(held.IDs.Bytes) + 4*cap(held.IDs.Offsets) + 8*(cap(held.Frequency)+cap(held.Weight))
	for _, labels := range held.Labels {
		size += 2*cap(labels.Cells) + perValue*len(labels.Values)
	}
	for n := range held.Columns {
		c := &held.Columns[n]
		size += perColumn + perValue*len(c.Options) + c.Rows.Size() + cap(c.Cells.Bits)
	}
	return int64(size)
}

// MarshalBinary writes the shard, so that a worker short of memory can spill it.
func (r *Raw) MarshalBinary() ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(&r.held)
	return buffer.Bytes(), err
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (r *Raw) UnmarshalBinary(data []byte) error {
	r.held = contents{}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(&r.held)
}

// counts reports whether examinee j adds anything to a sum.
func (c *contents) counts(j int) bool {
	return (c.Frequency == nil || c.Frequency[j] > 0) && (c.Weight == nil || c.Weight[j] > 0)
}

// rowOf returns the examinee of a column's n-th cell, given the column's rows.
func rowOf(rows []int32, n int) int {
	if rows == nil {
		return n
	}
	return int(rows[n])
}
