package response

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// A form is a list of items in the order in which they were presented.
type form struct {
	Name  string
	Slots []slot // by rising Place
}

type slot struct {
	Item  string
	Place int // counted from 1
}

// arrangeForms takes the forms from the items table. Response strings without
// a column of forms all follow one, which has no name.
func (p *Plan) arrangeForms(table *bank.Table) error {
	forms := formsOf(table)
	switch {
	case p.Layout.Form != "" && len(forms) == 0:
		return problem.New("data.form needs the items table to say which items each form holds",
			fmt.Sprintf("add a forms column to the items table, or move %q to data.ignore", p.Layout.Form))
	case p.Layout.Form != "":
		for n := range table.Rows {
			p.Rules.Listed[n].OnForms = len(table.Rows[n].Forms) > 0
		}
	case p.Layout.Shape != Strings:
		if len(forms) > 0 {
			p.warn("the items table gives forms, but data.form names no column, so a blank on an examinee's own form is not taken as an omission")
		}
		return nil
	case len(table.Rows) == 0:
		return problem.New("response strings need an items table, whose rows say which item each character answers", "name one in items")
	case len(forms) > 1:
		return problem.New("the items table gives several forms, so the order of a string's characters is not known", "name the column of forms in data.form")
	case len(forms) == 0:
		forms = []form{{}}
		for n := range table.Rows {
			forms[0].Slots = append(forms[0].Slots, slot{table.Rows[n].Name, n + 1})
		}
	}
	var problems problem.List
	for _, f := range forms {
		if cause := p.order(f); cause != "" {
			problems.Add(problem.Problem{File: table.File, Column: "forms", Value: f.Name, Cause: cause,
				Remedy: fmt.Sprintf("give each item of the form a place of its own, as in %s:12", f.Name)})
		}
	}
	p.Rules.Forms = forms
	return problems.Err()
}

// formsOf lists the forms of an items table, with their items in the table's order.
func formsOf(table *bank.Table) []form {
	var forms []form
	index := map[string]int{}
	for n := range table.Rows {
		for _, on := range table.Rows[n].Forms {
			name := code.Canonical(on.Form)
			if _, ok := index[name]; !ok {
				index[name], forms = len(forms), append(forms, form{Name: on.Form})
			}
			f := &forms[index[name]]
			f.Slots = append(f.Slots, slot{table.Rows[n].Name, on.Place})
		}
	}
	return forms
}

// order sorts a form's items by place, or returns why it cannot where the order matters.
// A form that gives no places follows the columns of a wide file, or the table for strings.
func (p *Plan) order(f form) (cause string) {
	if p.Layout.Shape != Strings && !p.Layout.NotReached {
		return ""
	}
	if p.Layout.Shape != Long && !slices.ContainsFunc(f.Slots, func(s slot) bool { return s.Place > 0 }) {
		if p.Layout.Shape == Wide {
			column := positions(p.Items)
			slices.SortStableFunc(f.Slots, func(a, b slot) int { return cmp.Compare(column[a.Item], column[b.Item]) })
		}
		for n := range f.Slots {
			f.Slots[n].Place = n + 1
		}
	}
	slices.SortStableFunc(f.Slots, func(a, b slot) int { return cmp.Compare(a.Place, b.Place) })
	for n, s := range f.Slots {
		switch {
		case s.Place == 0:
			return fmt.Sprintf("item %q has no place on form %q", s.Item, f.Name)
		case s.Place > answer.MaxItems:
			return fmt.Sprintf("item %q has place %d on form %q, past the limit of %d", s.Item, s.Place, f.Name, answer.MaxItems)
		case n > 0 && s.Place == f.Slots[n-1].Place:
			return fmt.Sprintf("items %q and %q share place %d on form %q", f.Slots[n-1].Item, s.Item, s.Place, f.Name)
		}
	}
	return ""
}

// positions returns the index of each of some distinct names.
func positions(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for n, name := range names {
		index[name] = n
	}
	return index
}
