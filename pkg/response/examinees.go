package response

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// Limits that keep totals exact and finite.
const (
	maxFrequency = 1e9
	maxWeight    = 1e100
)

// appendID appends the id that some cells make up. The parts of a composite id
// are joined by bars, and a backslash marks the bars and backslashes within them.
func appendID(id []byte, parts int, part func(n int) []byte) []byte {
	if parts == 1 {
		return append(id, part(0)...)
	}
	for n := range parts {
		if n > 0 {
			id = append(id, '|')
		}
		for _, b := range part(n) {
			if b == '|' || b == '\\' {
				id = append(id, '\\')
			}
			id = append(id, b)
		}
	}
	return id
}

// joinIDs returns the id of each row of some id columns.
func joinIDs(columns []arrowio.Cells) arrowio.Text {
	if len(columns) == 1 {
		return columns[0].Text
	}
	var ids arrowio.Text
	var id []byte
	for j := range columns[0].Text.Len() {
		id = appendID(id[:0], len(columns), func(n int) []byte { return columns[n].Text.At(j) })
		ids.Append(id)
	}
	return ids
}

func (s *sheet) setIDs(columns []arrowio.Cells) {
	if len(columns) == 0 {
		return
	}
	for n := range columns {
		for j := range s.Examinees {
			if len(columns[n].Text.At(j)) == 0 {
				s.Problems.Add(s.plan.at(s.placeOf(j), missingID(s.plan.Layout.ID[n], "")))
			}
		}
	}
	s.IDs = joinIDs(columns)
	if size := len(s.IDs.Bytes); cap(s.IDs.Bytes) > size+size/8 {
		s.IDs.Bytes = slices.Clone(s.IDs.Bytes) // without the room that it grew into
	}
}

func missingID(column, text string) problem.Problem {
	return problem.Problem{Column: column, Value: text, Cause: "found " + show(text) + " in place of an id", Remedy: "fill it in, or remove the row"}
}

// describe takes the examinees' labels, frequencies and weights.
func (s *sheet) describe(about examineeCells) {
	layout := &s.plan.Layout
	for n, column := range layout.labelColumns() {
		s.addLabels(column, about.labels[n])
	}
	if layout.Form == "" && layout.Shape == Strings {
		s.formOf = make([]int32, s.Examinees)
	}
	s.Frequency, s.Weight = about.frequency, about.weight
	for j, frequency := range s.Frequency {
		if !(frequency >= 0 && frequency <= maxFrequency && frequency == math.Trunc(frequency)) {
			s.refuseNumber(j, layout.Frequency, s.Frequency, "a frequency is a whole number from 0 to a billion",
				"correct the cell; sampling weights belong in data.weight")
		}
	}
	for j, weight := range s.Weight {
		if !(weight >= 0 && weight <= maxWeight) {
			s.refuseNumber(j, layout.Weight, s.Weight, "every examinee needs a finite weight that is not negative",
				"correct the cell; a weight of 0 leaves the examinee out of the estimates")
		}
	}
}

// refuseNumber refuses a cell, and clears it so that the survey can go on.
func (s *sheet) refuseNumber(j int, column string, numbers []float64, rule, remedy string) {
	text := numberText(numbers[j])
	s.Problems.Add(s.plan.at(s.placeOf(j), problem.Problem{Column: column, Value: text, Cause: "found " + show(text) + ", but " + rule, Remedy: remedy}))
	numbers[j] = 0
}

func numberText(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func (s *sheet) addLabels(column string, labels arrowio.Labels) {
	l := labelColumn{Column: column, Values: make([]sighting, labels.Texts.Len()), Cells: make([]uint16, s.Examinees)}
	if len(l.Values) > answer.MaxGroups {
		s.Problems.Add(s.plan.tooManyLabels(s.placeOf(0).File, column))
		l.Values = []sighting{{s.placeOf(0), string(labels.Texts.At(0))}}
		labels.Cells = nil
	}
	for j, v := range labels.Cells {
		l.Cells[j] = uint16(v)
		if l.Values[v].Place.Row == 0 {
			l.Values[v] = sighting{s.placeOf(j), string(labels.Texts.At(int(v)))}
		}
	}
	if column == s.plan.Layout.Form {
		s.findForms(l)
	}
	s.Labels = append(s.Labels, l)
}

func (p *Plan) tooManyLabels(file int, column string) problem.Problem {
	return p.at(place{File: file}, problem.Problem{Column: column,
		Cause:  fmt.Sprintf("there are more than %d different values, which is the limit for groups", answer.MaxGroups),
		Remedy: "check " + p.Layout.keyOf(column) + ", or join small groups"})
}

// findForms notes each examinee's form, and spells its name as the items table does.
func (s *sheet) findForms(l labelColumn) {
	forms := s.plan.Rules.Forms
	index := make(map[string]int32, len(forms))
	for f := range forms {
		index[code.Canonical(forms[f].Name)] = int32(f)
	}
	table := make([]int32, len(l.Values))
	for v := range l.Values {
		f, ok := index[code.Canonical(l.Values[v].Text)]
		if table[v] = -1; ok {
			table[v], l.Values[v].Text = f, forms[f].Name
		}
	}
	s.formOf = make([]int32, s.Examinees)
	for j, v := range l.Cells {
		s.formOf[j] = table[v]
	}
}
