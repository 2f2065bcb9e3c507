package response

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// checkNames looks at the names of the columns that the items table does not list.
func (e *editor) checkNames() {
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

// A keyFit compares the keys of a table with the answers to their items.
type keyFit struct {
	keys, answers   map[string]bool // canonical codes, over all keyed items that were answered
	answered        int             // how many such items there are
	judged, missed  []string        // those with enough answers to tell, and those of them whose key nobody chose
	absent, unknown []string        // keyed rows without parameters that the data lack; items of the data that the table lacks
	matched         int             // items that both have
}

func (e *editor) fitKeys() keyFit {
	const enough = 20
	fit := keyFit{keys: map[string]bool{}, answers: map[string]bool{}}
	for n := range e.Items {
		it := &e.Items[n]
		switch {
		case it.Row.Name == "":
			fit.unknown = append(fit.unknown, it.Name)
		case len(it.Options) > 0:
			fit.matched++
		case it.Row.Key != nil && it.Row.Parameters == nil:
			fit.absent = append(fit.absent, it.Name)
		}
		if it.Row.Key == nil || len(it.answers()) == 0 {
			continue
		}
		fit.answered++
		keys, chosen := code.Canonicals(it.Row.Key), false
		for _, key := range keys {
			fit.keys[key] = true
		}
		for _, o := range it.answers() {
			fit.answers[o.canonical], chosen = true, chosen || holds(keys, o.canonical)
		}
		if it.Answered >= enough {
			if fit.judged = append(fit.judged, it.Name); !chosen {
				fit.missed = append(fit.missed, it.Name)
			}
		}
	}
	return fit
}

// foreign reports whether keys and answers are written in different ways, which
// shows even in one candidate: letters against numbers, or options against scores.
func (f *keyFit) foreign() bool {
	number := func(c string) bool { _, ok := Option{canonical: c}.integer(); return ok }
	score := func(c string) bool { return holds([]string{"0", "1"}, c) }
	keysAreNumbers, answersAreNumbers := shareOf(f.keys, number), shareOf(f.answers, number)
	return keysAreNumbers == 0 && answersAreNumbers == 1 || keysAreNumbers == 1 && answersAreNumbers == 0 ||
		f.answered >= 5 && len(f.answers) == 2 && shareOf(f.answers, score) == 1 && !f.keys["0"] && shareOf(f.keys, score) < 0.5
}

func shareOf(codes map[string]bool, test func(string) bool) float64 {
	passed := 0
	for c := range codes {
		if test(c) {
			passed++
		}
	}
	return float64(passed) / float64(len(codes))
}

// checkKeyTable refuses keys that were meant for other data. One odd key, or a
// bank of which few items were given, is no reason to.
func (e *editor) checkKeyTable() error {
	fit := e.fitKeys()
	sorted := func(codes map[string]bool) string {
		return list(quoted(slices.SortedFunc(maps.Keys(codes), code.Compare)))
	}
	switch {
	case len(fit.absent) > fit.matched && len(fit.unknown) > fit.matched:
		return &problem.Problem{File: e.table.File, Column: "item",
			Cause: fmt.Sprintf("the table fits only %d of the data's %d items: it has keys for %s, while the data have %s",
				fit.matched, fit.matched+len(fit.unknown), list(quoted(fit.absent)), list(quoted(fit.unknown))),
			Remedy: "name the items as the data do, or use the table of this test"}
	case fit.answered > 1 && fit.foreign(), len(fit.missed) > 1 && 2*len(fit.missed) > len(fit.judged):
		cause := fmt.Sprintf("the keys do not fit the data: they are %s, and the answers are %s", sorted(fit.keys), sorted(fit.answers))
		if fit.missed != nil {
			cause += "; nobody chose the key of " + list(quoted(fit.missed))
		}
		return &problem.Problem{File: e.table.File, Column: "key", Cause: cause,
			Remedy: "write the keys as the data write the options, or remove them if the data are scored already"}
	case fit.missed != nil:
		e.warn("nobody chose the key of %s: check the items table", list(fit.missed))
	}
	return nil
}

// warnOfStrayOptions names the usual codes for a missing answer that keyed items count as wrong.
func (e *editor) warnOfStrayOptions() {
	usual := strings.Fields("0 7 8 9 97 98 99 999 -1 -8 -9 -99 - * ? _")
	found := map[string]bool{}
	for n := range e.Items {
		it := &e.Items[n]
		if it.Row.Key == nil || it.Row.Codes != nil {
			continue
		}
		answers := it.answers()
		for _, o := range answers {
			follows := slices.ContainsFunc(answers, func(other Option) bool {
				return code.Adjacent(o.canonical, other.canonical) && !slices.Contains(usual[1:], other.canonical)
			})
			if !o.Key && !follows && slices.Contains(usual, o.canonical) {
				found[o.canonical] = true
			}
		}
	}
	if len(found) > 0 {
		e.warn("keyed items count %s as a wrong answer; if it stands for none, %s",
			list(slices.SortedFunc(maps.Keys(found), code.Compare)), declareMissing)
	}
}
