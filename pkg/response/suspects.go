package response

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/response/internal/usual"
)

// The checks in this file catch data that could be coded without a fault in
// any one cell, and would still be misread.

// checkColumnNames looks at the names of the columns that the items table does not list.
// A word such as school can name an item among other words, but hardly among q1, q2 and q3.
func (e *editor) checkColumnNames() {
	if e.plan.Layout.Shape != Wide || e.purpose.Score {
		return
	}
	numbered := 0
	for n := range e.Items {
		if name := e.Items[n].Name; code.Stem(name) != name {
			numbered++
		}
	}
	for n := range e.Items {
		it := &e.Items[n]
		switch {
		case it.Row.Name != "" || len(it.Options) == 0:
		case usual.NeverItem(it.Name), usual.SeldomItem(it.Name) && 2*numbered > len(e.Items):
			e.refuse(it, earliest(it.Options), fmt.Sprintf("by its name and its values (%s) this is no item", list(shown(it.Options))),
				e.plan.notAnItem()+"; else list it in the items table")
			it.Options = nil // one problem is enough
		case usual.SeldomItem(it.Name):
			e.warn("column %q is taken as an item; %s", it.Name, e.plan.notAnItem())
		}
	}
}

// checkForTotal refuses a column that adds up the others, and would pass for a polytomous item.
func (e *editor) checkForTotal() {
	const fewestParts = 3 // of fewer, one may be the sum by chance
	if e.plan.Layout.Shape != Wide || e.purpose.Score || len(e.Items) <= fewestParts {
		return
	}
	sums := make([]float64, len(e.Items))
	for n := range e.Items {
		for _, o := range e.Items[n].answers() {
			value, _ := code.Number(o.canonical)
			sums[n] += float64(value) * o.Count
		}
	}
	n := floats.MaxIdx(sums)
	it := &e.Items[n]
	if it.Row.Name == "" && it.Answered >= enough && len(it.answers()) > fewestParts && 2*sums[n] == floats.Sum(sums) {
		e.refuse(it, earliest(it.Options), "the column is the total of the others", e.plan.notAnItem()+"; else list it in the items table")
		it.Options = nil // one problem is enough
	}
}

// checkItemNames refuses a long file that may spell one new item in two ways.
func (e *editor) checkItemNames() {
	if e.plan.Layout.Shape != Long {
		return
	}
	var unlisted []string
	for n := range e.Items {
		if e.Items[n].Row.Name == "" {
			unlisted = append(unlisted, e.Items[n].Name)
		}
	}
	if twins := lookAlikes(unlisted); twins != nil {
		it := &e.Items[slices.IndexFunc(e.Items, func(it Item) bool { return it.Name == twins[1] })]
		e.problems.Add(e.plan.at(earliest(it.Options).first, problem.Problem{Column: e.plan.Layout.Item, Value: it.Name,
			Cause:  fmt.Sprintf("found both %s, which may be one item or two", list(quoted(twins))),
			Remedy: "spell one item in one way, or give two items a row each in the items table"}))
	}
}

var nameParts = regexp.MustCompile(`\pL+|[1-9]\d*`)

// checkForNearMisses refuses a new item whose name differs only in zeros or punctuation from
// that of a row which the data lack. The row's key, anchor or use would be lost on it.
func (e *editor) checkForNearMisses() {
	skeleton := func(name string) string { return strings.Join(nameParts.FindAllString(code.Fold(name), -1), " ") }
	answered, unlisted := map[string]bool{}, map[string]*Item{}
	for n := range e.Items {
		if it := &e.Items[n]; len(it.Options) > 0 && it.Row.Name == "" {
			unlisted[skeleton(it.Name)] = it
		} else {
			answered[it.Name] = len(it.Options) > 0
		}
	}
	if len(unlisted) == 0 || e.purpose.Score {
		return
	}
	for n := range e.table.Rows {
		row := &e.table.Rows[n]
		if it := unlisted[skeleton(row.Name)]; it != nil && !answered[row.Name] {
			e.refuse(it, earliest(it.Options), fmt.Sprintf("the items table lacks %q, but has %q, which the data lack", it.Name, row.Name),
				"spell one item in one way, or give two items a row each in the items table")
		}
	}
}

// checkForHeaders refuses a row of words among the answers, such as a header
// that is repeated or a second one. Keyed items would count it as wrong answers.
func (e *editor) checkForHeaders() {
	if e.plan.Layout.Shape != Wide {
		return
	}
	keyed, words := 0, map[place][]Option{}
	for n := range e.Items {
		it := &e.Items[n]
		if it.Row.Key == nil || it.Row.Codes != nil || len(it.Options) == 0 {
			continue
		}
		keyed++
		for _, o := range it.answers() {
			rare := strings.EqualFold(o.Code, it.Name) || o.Count == 1 && it.Answered >= enough
			if rare && utf8.RuneCountInString(o.Code) > 1 && strings.ContainsFunc(o.Code, unicode.IsLetter) {
				words[o.first] = append(words[o.first], o)
			}
		}
	}
	for where, options := range words {
		if keyed > 2 && len(options) == keyed {
			e.problems.Add(e.plan.at(where, problem.Problem{Value: options[0].Code,
				Cause: "found " + list(shown(options)) + ", which look like a header and not like answers", Remedy: "remove the row"}))
		}
	}
}

// typicalTop returns the median of the items' highest whole-number answers.
func (e *editor) typicalTop() int {
	var tops []int
	for n := range e.Items {
		for _, o := range slices.Backward(e.Items[n].answers()) {
			if v, ok := code.Integer(o.canonical); ok {
				tops = append(tops, v)
				break
			}
		}
	}
	if tops == nil {
		return 0
	}
	slices.Sort(tops)
	return tops[(len(tops)-1)/2]
}

// warnOfOmittedItems names the items that count against everyone, perhaps because the data lost them.
func (e *editor) warnOfOmittedItems() {
	var names []string
	for n := range e.Items {
		if it := &e.Items[n]; it.InPlay && it.Answered >= enough && len(it.answers()) == 0 {
			names = append(names, it.Name)
		}
	}
	if names != nil {
		e.warn("everyone omitted %s; if the data lack the answers, set use to drop in the items table", list(names))
	}
}
