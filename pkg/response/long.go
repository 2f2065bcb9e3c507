package response

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/packed"
)

// A log holds all rows of some examinees of a long file, in the order of the files.
type log struct {
	id, item, response logColumn
	labels             []logColumn
	frequency, weight  []float64
	origins            []origin
}

type logColumn struct {
	arrowio.Dictionary
	cells []int32
}

// An origin says where a stretch of a log's rows came from.
type origin struct {
	start, file int
	places      arrowio.Places
	rows        packed.View
}

// loadLong reads the rows that [Reader.regroup] sent to a shard.
func (r *Reader) loadLong(ctx context.Context, shard int) (*sheet, error) {
	l, err := r.gather(ctx, shard)
	if err != nil {
		return nil, err
	}
	// Examinees are numbered in the order in which they first appear.
	firstRow := make([]int32, 0, l.id.Texts.Len())
	for row, j := range l.id.cells {
		if int(j) == len(firstRow) {
			firstRow = append(firstRow, int32(row))
		}
	}
	s := r.newSheet(len(firstRow), func(j int) place { return l.place(firstRow[j]) })
	s.IDs = l.id.Texts
	s.describe(s.describedOnce(l, firstRow))

	var byExaminee []int32
	if !slices.IsSorted(l.id.cells) {
		byExaminee = groupBy(nil, l.id.cells, s.Examinees).order
	}
	answers := logAnswers{sheet: s, log: l, firstRow: make([]int32, l.response.Texts.Len()), cellOf: make([]uint8, l.response.Texts.Len())}
	for i, rows := range groupBy(byExaminee, l.item.cells, l.item.Texts.Len()).lists() {
		if d := s.newDraft(string(l.item.Texts.At(i))); !d.rule.Drop || r.plan.Layout.NotReached {
			answers.admit(d, rows)
			answers.take(d, rows)
		}
	}
	return s, nil
}

func (r *Reader) gather(ctx context.Context, shard int) (*log, error) {
	parts, err := r.rows.Receive(ctx, shard)
	if err != nil {
		return nil, err
	}
	l, rows := &log{labels: make([]logColumn, len(r.plan.Layout.labelColumns()))}, 0
	var sections []section
	for chunk, part := range parts {
		if s := section(part); len(s) > 0 {
			o := origin{start: rows, file: r.plan.Data.Chunks[chunk].File}
			o.places, o.rows = s.nextPlaces()
			l.origins, sections, rows = append(l.origins, o), append(sections, s), rows+o.rows.Len
		}
	}
	asIs := func(text []byte) []byte { return text }
	asInTable := func(text []byte) []byte {
		if name, _ := r.rules.find(string(text)); name != string(text) {
			return []byte(name)
		}
		return text
	}
	for _, s := range sections {
		l.id.extend(&s, rows, asIs)
		l.item.extend(&s, rows, asInTable)
		l.response.extend(&s, rows, asIs)
		for n := range l.labels {
			l.labels[n].extend(&s, rows, asIs)
		}
		l.frequency = s.nextNumbers(l.frequency)
		l.weight = s.nextNumbers(l.weight)
	}
	return l, nil
}

// extend appends a section's next column to one that will have size cells.
func (c *logColumn) extend(s *section, size int, spell func([]byte) []byte) {
	texts, cells := s.nextLabels()
	table := make([]int32, texts.Len())
	for v := range table {
		table[v] = c.Number(spell(texts.At(v)))
	}
	start := len(c.cells)
	c.cells = slices.Grow(c.cells, size-start)[:start+cells.Len]
	added := c.cells[start:]
	for n := range added {
		added[n] = table[cells.At(n)]
	}
}

func (l *log) place(row int32) place {
	o := &l.origins[sort.Search(len(l.origins), func(n int) bool { return l.origins[n].start > int(row) })-1]
	return place{o.file, o.places.Row(int(o.rows.At(int(row) - o.start)))}
}

func (c *logColumn) text(row int32) string { return string(c.Texts.At(int(c.cells[row]))) }

// describedOnce returns what each examinee's first row says of the examinee,
// and refuses later rows that say otherwise.
func (s *sheet) describedOnce(l *log, firstRow []int32) examineeCells {
	layout := &s.plan.Layout
	check := func(column string, same func(a, b int32) bool, text func(row int32) string) {
		for n, j := range l.id.cells {
			if row, first := int32(n), firstRow[j]; !same(row, first) {
				s.Problems.Add(s.plan.at(l.place(row), problem.Problem{Column: column, Value: text(row),
					Cause: fmt.Sprintf("examinee %q has %s here, but %s in %s",
						l.id.text(row), show(text(row)), show(text(first)), s.plan.refer(l.place(first), l.place(row))),
					Remedy: "make the examinee's rows agree; if these are two people, list the columns that tell them apart in data.id"}))
			}
		}
	}
	about := examineeCells{frequency: pick(l.frequency, firstRow), weight: pick(l.weight, firstRow)}
	for n, column := range layout.labelColumns() {
		c := &l.labels[n]
		check(column, func(a, b int32) bool { return c.cells[a] == c.cells[b] }, c.text)
		about.labels = append(about.labels, new(picker).pick(arrowio.Labels{Texts: c.Texts, Cells: c.cells}, firstRow))
	}
	for column, numbers := range map[string][]float64{layout.Frequency: l.frequency, layout.Weight: l.weight} {
		if numbers != nil {
			check(column, func(a, b int32) bool {
				return numbers[a] == numbers[b] || math.IsNaN(numbers[a]) && math.IsNaN(numbers[b])
			},
				func(row int32) string { return numberText(numbers[row]) })
		}
	}
	return about
}

// logAnswers turns a log's rows into drafts, an item at a time.
type logAnswers struct {
	*sheet
	log      *log
	firstRow []int32 // one more than the first row of each response; all zero between items
	cellOf   []uint8 // each response's cell in the item at hand
}

// admit works out the cell for each response that an item's rows hold.
func (a *logAnswers) admit(d *draft, rows []int32) {
	var seen []int32
	responses, firstRow := a.log.response.cells, a.firstRow
	for _, row := range rows {
		if v := responses[row]; firstRow[v] == 0 {
			seen, firstRow[v] = append(seen, v), row+1
		} else if row < firstRow[v] {
			firstRow[v] = row + 1
		}
	}
	for _, v := range seen {
		first := a.firstRow[v] - 1
		a.cellOf[v], a.firstRow[v] = a.sheet.admit(d, sighting{a.log.place(first), a.log.response.text(first)}), 0
	}
}

// take fills a draft from an item's rows, which are sorted by examinee and then by place.
func (a *logAnswers) take(d *draft, rows []int32) {
	who, cells := make([]int32, 0, len(rows)), make([]uint8, 0, len(rows))
	var kept int32 // the row of the last cell
	for _, row := range rows {
		j, cell := a.log.id.cells[row], a.cellOf[a.log.response.cells[row]]
		last := len(who) - 1
		switch {
		case last < 0 || who[last] != j:
			who, cells, kept = append(who, j), append(cells, cell), row
		case cell >= blank || cell == cells[last]:
		case cells[last] >= blank || a.plan.Layout.Repeats == KeepLast:
			cells[last], kept = cell, row
		case a.plan.Layout.Repeats == RefuseRepeats && !d.rule.Drop:
			a.refuseRepeat(d, row, kept)
		}
	}
	d.rows, d.cells = who, cells
}

func (a *logAnswers) refuseRepeat(d *draft, row, earlier int32) {
	l := a.log
	a.Problems.Add(a.plan.inItem(l.place(row), d.item, problem.Problem{Value: l.response.text(row),
		Cause: fmt.Sprintf("examinee %q answered %s here, but %s in %s",
			l.id.text(row), show(l.response.text(row)), show(l.response.text(earlier)), a.plan.refer(l.place(earlier), l.place(row))),
		Remedy: "remove one of the rows, or set data.repeats to first or last"}))
}
