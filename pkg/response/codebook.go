package response

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// A Codebook says what the data hold, and what each answer means.
// Counts include frequencies; masses include sampling weights too, at a mean of 1.
type Codebook struct {
	// Items are those of the data, then those that only the items table has. Dropped ones are left out.
	Items []Item
	// Groups are sorted by name. Without a column of groups there is one, named bank.Pooled.
	Groups []Group
	// Labels holds the values of the layout's Group, Form and Labels columns, sorted, without blanks.
	Labels map[string][]Group

	Rows        int64 // examinees as the scores list them, without regard to frequencies
	Examinees   float64
	Mass        float64
	Weighted    bool
	MostAnswers int // that any examinee gave
	// Fingerprint is the same for the same answers under the same coding,
	// whatever the files' format, layout and order, or the scale of the weights.
	Fingerprint string
	Warnings    []string

	groupColumn string
	meanWeight  float64
}

// A Group is the examinees who share a text in some column.
type Group struct {
	Name            string
	Examinees, Mass float64
}

// Names returns the names of some groups.
func Names(groups []Group) []string {
	names := make([]string, len(groups))
	for n := range groups {
		names[n] = groups[n].Name
	}
	return names
}

// InPlay returns the items that are estimated or serve as anchors; for a
// purpose of scoring, those that count in the scores.
func (b *Codebook) InPlay() []Item {
	return slices.DeleteFunc(slices.Clone(b.Items), func(it Item) bool { return !it.InPlay })
}

// An editor compiles a codebook from a survey, and collects what is wrong.
type editor struct {
	*Codebook
	plan      *Plan
	table     *bank.Table
	purpose   Purpose
	survey    *survey
	problems  *problem.List
	modelless []string // answered items that have no model
}

func newCodebook(plan *Plan, table *bank.Table, purpose Purpose, found *Findings) (*Codebook, error) {
	s := &found.Survey
	book := &Codebook{Rows: s.Rows, Examinees: float64(s.Total.Count), Mass: float64(s.Total.Count), Weighted: s.Total.Weight != nil,
		MostAnswers: s.MostAnswers, Warnings: slices.Clone(plan.Warnings), groupColumn: plan.Layout.Group, meanWeight: 1}
	e := &editor{Codebook: book, plan: plan, table: table, purpose: purpose, survey: s, problems: &found.Problems}
	if total := s.Total.mass(1); total > 0 {
		book.meanWeight = total / book.Examinees
	} else if e.problems.Err() == nil {
		return nil, &problem.Problem{File: plan.Data.Files[0].Path, Column: cmp.Or(plan.Layout.Weight, plan.Layout.Frequency),
			Cause: "no examinee has a weight and a frequency above 0", Remedy: "check data.weight and data.frequency"}
	}
	e.listGroups()
	if err := e.listItems(); err != nil {
		return nil, err
	}
	e.checkMarks()
	if e.problems.Err() == nil {
		e.benchKept()
		e.checkPlay()
	}
	if err := e.problems.Err(); err != nil {
		return nil, err
	}
	book.Fingerprint = e.fingerprint()
	return book, nil
}

func (e *editor) warn(format string, arguments ...any) {
	e.Warnings = append(e.Warnings, fmt.Sprintf(format, arguments...))
}

func (e *editor) listGroups() {
	layout := &e.plan.Layout
	e.Labels = map[string][]Group{}
	for _, key := range slices.SortedFunc(maps.Keys(e.survey.Labels), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Of, b.Of), compareLabels(a.Text, b.Text))
	}) {
		t := e.survey.Labels[key]
		e.checkLabel(key, t.First.Place)
		if key.Text != "" && (key.Of == layout.Group || key.Of == layout.Form || !code.IsMissingMark(key.Text)) {
			e.Labels[key.Of] = append(e.Labels[key.Of], Group{key.Text, float64(t.Count), t.mass(e.meanWeight)})
		}
	}
	for _, column := range layout.labelColumns() {
		if len(e.Labels[column]) > answer.MaxGroups {
			e.problems.Add(e.plan.tooManyLabels(0, column))
		} else if twins := lookAlikes(Names(e.Labels[column])); twins != nil {
			e.problems.Add(e.plan.at(e.survey.Labels[entry{column, twins[1]}].First.Place, problem.Problem{Column: column, Value: twins[1],
				Cause:  fmt.Sprintf("found both %s, which may be one group or two", list(quoted(twins))),
				Remedy: "spell one group in one way, or give two groups names that differ by more"}))
		}
	}
	e.Groups = e.Labels[layout.Group]
	if layout.Group == "" {
		e.Groups = []Group{{bank.Pooled, e.Examinees, e.Mass}}
	}
}

// compareLabels sorts numbers by value, before other texts in their plain order.
func compareLabels(a, b string) int {
	_, aIsInteger := code.Integer(a)
	_, bIsInteger := code.Integer(b)
	if aIsInteger || bIsInteger {
		return code.Compare(a, b)
	}
	return cmp.Compare(a, b)
}

func (e *editor) checkLabel(label entry, first place) {
	layout, forms := &e.plan.Layout, e.plan.Rules.Forms
	refuse := func(cause, remedy string) {
		e.problems.Add(e.plan.at(first, problem.Problem{Column: label.Of, Value: label.Text, Cause: cause, Remedy: remedy}))
	}
	switch {
	case label.Of == layout.Form && !slices.ContainsFunc(forms, func(f form) bool { return f.Name == label.Text }):
		var names []string
		for _, f := range forms {
			names = append(names, f.Name)
		}
		refuse(fmt.Sprintf("found %s, but the forms of the items table are %s", show(label.Text), list(quoted(names))),
			"correct the cell, or add the form to the table's forms column")
	case label.Of != layout.Group:
	case label.Text == "":
		refuse("the examinee has no group", "fill it in, or give such examinees a group of their own")
	case label.Text == bank.Pooled:
		refuse(fmt.Sprintf("found the group %q, but that name stands for all groups together", bank.Pooled), "rename the group")
	case code.IsMissingMark(label.Text):
		e.warn("column %q has %q, which is taken as the name of a group", label.Of, label.Text)
	}
}

// lookAlikes returns two names that differ only as "North" and "north." do, or 1 and 1.0, if there are any.
func lookAlikes(names []string) []string {
	first := make(map[string]string, len(names))
	for _, name := range names {
		canonical := code.Canonical(strings.Join(strings.Fields(strings.TrimRight(name, ".,;")), " "))
		if twin, ok := first[canonical]; ok {
			return []string{twin, name}
		}
		first[canonical] = name
	}
	return nil
}

// checkMarks refuses data in which NA may be how the blanks were written.
func (e *editor) checkMarks() {
	mark := e.survey.Mark
	if mark.Place.Row == 0 {
		return
	}
	for key := range e.survey.Options {
		if key.Text == "" {
			return
		}
	}
	e.problems.Add(e.plan.at(mark.Place, problem.Problem{Value: mark.Text,
		Cause:  fmt.Sprintf("blanks are declared to be omissions, but the data have no blank and do have %q, which may stand for one", mark.Text),
		Remedy: fmt.Sprintf("list %q under data.omitted or data.not_presented", mark.Text)}))
}

func (e *editor) fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, e.survey.Patterns)
	for _, it := range slices.SortedFunc(slices.Values(e.InPlay()), func(a, b Item) int { return cmp.Compare(a.Name, b.Name) }) {
		fmt.Fprintf(hash, "%q %.7g\n", it.Name, it.Counts)
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}
