package response

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/response/internal/packed"
)

// maxOptions is the most different answers that one item may have.
const maxOptions = 250

// A draft's cell is an index into its options, or one of these.
const (
	blank  = 254 // empty, or a mark such as NA: an omission on the examinee's own form
	absent = 255 // declared not presented
)

// A sheet is a shard in the making, in the form that every layout arrives at.
type sheet struct {
	contents
	reader  *Reader
	plan    *Plan
	placeOf func(j int) place // the first row of examinee j
	formOf  []int32           // each examinee's index in the plan's forms, or -1; nil without forms
	drafts  []*draft          // in a wide file, by the order of the columns
}

// A draft is an item's column at a byte per cell.
type draft struct {
	item     string
	rule     *rule
	options  []option
	rows     []int32 // rising; nil if every examinee has a cell
	cells    []uint8
	hasGaps  bool // some cells are blank or absent
	overflow bool // it has too many options, and has been refused
}

func (r *Reader) newSheet(examinees int, placeOf func(j int) place) *sheet {
	return &sheet{Examinees: examinees, reader: r, plan: r.plan, placeOf: placeOf}
}

func (s *sheet) newDraft(name string) *draft {
	d := &draft{rows: []int32{}}
	d.item, d.rule = s.reader.rules.find(name)
	s.drafts = append(s.drafts, d)
	return d
}

// admit returns the cell that stands for a text, which may become a new option.
func (s *sheet) admit(d *draft, seen sighting) uint8 {
	canonical := code.Canonical(seen.Text)
	omitted := slices.Contains(d.rule.Omitted, canonical)
	switch {
	case omitted || slices.Contains(d.rule.Declared, canonical):
	case slices.Contains(d.rule.NotPresented, canonical):
		d.hasGaps = true
		return absent
	case canonical == "" || code.IsMissingMark(seen.Text):
		if !d.rule.OnForms && slices.Contains(d.rule.Omitted, "") {
			s.Mark.keepFirst(seen)
		}
		d.hasGaps = true
		return blank
	}
	return s.option(d, option{Code: canonical, Omitted: omitted, First: seen})
}

// option returns the index of an option, and adds it if it is new.
func (s *sheet) option(d *draft, o option) uint8 {
	at := slices.IndexFunc(d.options, func(known option) bool { return known.Code == o.Code })
	switch {
	case at >= 0:
		d.options[at].First.keepFirst(o.First)
		return uint8(at)
	case len(d.options) == maxOptions:
		s.refuseOverflow(d, o.First.Place.File, o.First.Text)
		return absent
	}
	d.options = append(d.options, o)
	return uint8(len(d.options) - 1)
}

func (s *sheet) refuseOverflow(d *draft, file int, example string) {
	if !d.overflow && !d.rule.Drop {
		s.Problems.Add(s.plan.tooManyOptions(file, d.item, example))
	}
	d.overflow, d.hasGaps = true, true
}

func (p *Plan) tooManyOptions(file int, name, example string) problem.Problem {
	return p.inItem(place{File: file}, name, problem.Problem{Value: example, Remedy: p.notAnItem(),
		Cause: fmt.Sprintf("there are more than %d different values, which is too many for an item", maxOptions)})
}

// notAnItem is the remedy for something that was read as an item and is none.
func (p *Plan) notAnItem() string {
	if p.Layout.Shape == Wide {
		return "if the column is no item, name it in data.id, data.group, data.weight, data.frequency or data.ignore"
	}
	return "if it is no item, give it a row in the items table with use set to drop"
}

// addColumn takes an item's column from a wide file.
func (s *sheet) addColumn(name string, codes arrowio.Codes, file int) {
	d := s.newDraft(name)
	if codes.TooMany {
		s.refuseOverflow(d, file, codes.Texts[0])
		return
	}
	d.cells = codes.Cells
	if len(d.cells) == s.Examinees {
		d.rows = nil
	} else if codes.Rows != nil {
		d.rows = codes.Rows
	}
	var table [256]uint8
	same := true
	for v, text := range codes.Texts {
		if n := bytes.IndexByte(d.cells, uint8(v)); n >= 0 {
			table[v] = s.admit(d, sighting{s.placeOf(rowOf(d.rows, n)), text})
			same = same && table[v] == uint8(v)
		}
	}
	if !same {
		for n, v := range d.cells {
			d.cells[n] = table[v]
		}
	}
}

// finish settles what was omitted and what not presented, and packs the rest.
func (s *sheet) finish() *Raw {
	s.settleBlanks()
	if s.plan.Layout.NotReached {
		s.dropNotReached()
	}
	listed := 0
	for _, d := range s.drafts {
		if d.hasGaps {
			d.keep(func(_ int, cell uint8) bool { return cell < blank })
		}
		if len(d.cells) < s.Examinees {
			listed += len(d.cells)
		}
	}
	s.Columns = make([]column, 0, len(s.drafts))
	for _, d := range s.drafts {
		if len(d.cells) == 0 || d.rule.Drop {
			continue
		}
		c := column{Item: d.item, Options: d.options, Cells: packed.NewCells(d.cells, len(d.options))}
		switch {
		case len(d.cells) == s.Examinees:
		case listed > s.reader.roomyRows:
			c.Rows = packed.NewRows(d.rows, s.Examinees)
		default:
			c.Rows = packed.Rows{Listed: d.rows}
		}
		s.Columns = append(s.Columns, c)
	}
	return &Raw{s.contents}
}

// keep removes the cells that fail a test.
func (d *draft) keep(test func(j int, cell uint8) bool) {
	rows, cells := make([]int32, 0, len(d.cells)), d.cells[:0] // other drafts may share the rows
	for n, cell := range d.cells {
		if j := rowOf(d.rows, n); test(j, cell) {
			rows, cells = append(rows, int32(j)), append(cells, cell)
		}
	}
	d.rows, d.cells = rows, cells
}
