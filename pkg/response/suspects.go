package response

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// The checks in this file catch data that could be coded without a fault in
// any one cell, and would still be misread.

// Column names that describe the examinee. Their values can pass for answers:
// a sex of 0 and 1 among binary items, a form of 1 to 4 among ratings.
var (
	neverItems  = strings.Fields("id age sex gender female male form booklet group wgt")
	seldomItems = strings.Fields("weight frequency freq count n total score grade class school country site year wave cohort version condition")
)

// checkColumnNames looks at the names of the columns that the items table does not list.
func (e *editor) checkColumnNames() {
	if e.plan.Layout.Shape != Wide || e.purpose.Score {
		return
	}
	for n := range e.Items {
		it := &e.Items[n]
		name := strings.ToLower(it.Name)
		switch {
		case it.Row.Name != "" || len(it.Options) == 0:
		case slices.Contains(neverItems, name):
			e.refuse(it, it.Options[0], fmt.Sprintf("by its name and its values (%s) this is no item", list(shown(it.Options))),
				e.plan.notAnItem()+"; else list it in the items table")
			it.Options = nil // one problem is enough
		case slices.Contains(seldomItems, name):
			e.warn("column %q is taken as an item; %s", it.Name, e.plan.notAnItem())
		}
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
		e.problems.Add(e.plan.at(it.Options[0].first, problem.Problem{Column: e.plan.Layout.Item, Value: it.Name,
			Cause:  fmt.Sprintf("found both %s, which may be one item or two", list(quoted(twins))),
			Remedy: "spell one item in one way, or give two items a row each in the items table"}))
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

// usualStrays are codes that often stand for a missing answer.
var usualStrays = strings.Fields("0 7 8 9 97 98 99 999 -8 -9 -99 - * ? _")

// isStray reports whether a code is one of the usual strays, and does not carry on a run of the others.
func isStray(c string, others []string) bool {
	if !slices.Contains(usualStrays, c) {
		return false
	}
	n, ok := code.Integer(c)
	if n == 0 {
		return !ok || !slices.Contains(others, "1")
	}
	below := strconv.Itoa(n - 1)
	return !slices.Contains(others, below) || isStray(below, others)
}

// warnOfStrayOptions names the codes that keyed items count as wrong, though they may stand for no answer.
func (e *editor) warnOfStrayOptions() {
	found := map[string]bool{}
	for n := range e.Items {
		it := &e.Items[n]
		if it.Row.Key == nil || it.Row.Codes != nil {
			continue
		}
		var codes []string
		for _, o := range it.answers() {
			codes = append(codes, o.canonical)
		}
		for _, o := range it.answers() {
			if !o.Key && isStray(o.canonical, codes) {
				found[o.canonical] = true
			}
		}
	}
	if len(found) > 0 {
		e.warn("keyed items count %s as a wrong answer; if it stands for none, %s", list(code.Sorted(found)), declareMissing)
	}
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
