package response

import (
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// enough is how many answers it takes before a pattern in them means something.
const enough = 20

// A keyFit compares the keys of a table with the answers to their items.
type keyFit struct {
	keys, answers   map[string]bool // canonical codes, over all keyed items that were answered
	answered        int             // how many such items there are
	judged, missed  []string        // those with enough answers to tell, and those of them whose key nobody chose
	absent, unknown []string        // keyed rows without parameters that the data lack; items of the data that the table lacks
	matched         int             // items that both have
}

func (e *editor) fitKeys() keyFit {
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
			fit.answers[o.canonical], chosen = true, chosen || code.Among(keys, o.canonical)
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
	keysAreNumbers, answersAreNumbers := shareOf(f.keys, code.IsNumber), shareOf(f.answers, code.IsNumber)
	return keysAreNumbers == 0 && answersAreNumbers == 1 || keysAreNumbers == 1 && answersAreNumbers == 0 ||
		f.answered >= 5 && len(f.answers) == 2 && shareOf(f.answers, code.IsScore) == 1 && !f.keys["0"] && shareOf(f.keys, code.IsScore) < 0.5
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
func (e *editor) checkKeyTable(fit *keyFit) error {
	sorted := func(codes map[string]bool) string {
		return list(quoted(code.Sorted(codes)))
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
