package response

import (
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// judge gives an item its categories, and decides whether it is in play.
func (e *editor) judge(it *Item, typicalTop int) {
	_, calibrated := it.Row.Item()
	model, known := item.Lookup(it.Model)
	free := func(p bank.Parameter) bool {
		return !it.Row.Holds(p.Name) && (p.Name != "a" || !model.Traits().UnitSlope)
	}
	it.Anchor = calibrated && (e.purpose.FixGiven || !slices.ContainsFunc(it.Row.Parameters, free))
	switch {
	case len(it.Options) == 0:
		if !e.purpose.Score {
			it.Flags = []string{NoResponses}
		}
		return
	case len(it.Options) > maxOptions:
		e.problems.Add(e.plan.tooManyOptions(it.Options[0].first.File, it.Name, it.Options[0].Code))
		return
	case e.purpose.Score && it.Row.Name == "":
		e.refuse(it, earliest(it.Options), "the items table has no such item", "add its row, with parameters or with use set to drop; "+e.plan.notAnItem())
		return
	case e.purpose.Score && (!calibrated || it.Row.Use != bank.Score):
		return
	case e.purpose.FixGiven && !calibrated && slices.ContainsFunc(it.Row.Parameters, free):
		e.problems.Add(problem.Problem{File: e.table.File, Row: it.Row.Line, Value: it.Name,
			Cause:  fmt.Sprintf("model.fix makes an anchor of every row with parameters, but item %q has only some of those of a %s item", it.Name, it.Model),
			Remedy: "give them all or none, correct the model, or name those to hold under fixed"})
		return
	case !known:
		e.modelless = append(e.modelless, it.Name)
		return
	}
	if !e.categorise(it, model.Traits(), typicalTop) {
		return
	}
	it.count()
	if e.purpose.Score {
		it.InPlay = true
		return
	}
	it.admit(e.purpose.MinAnswers)
	if it.InPlay && !it.Anchor && it.Row.DeclaredCodes != nil && !it.holdsThresholds() {
		// The categories that an earlier run had to join may have their answers by now.
		if e.byCodes(it, it.Row.DeclaredCodes, model.Traits()) {
			it.Flags = nil
			it.count()
			it.admit(e.purpose.MinAnswers)
		}
	}
}

func (it *Item) holdsThresholds() bool {
	return slices.ContainsFunc(it.Row.Held, func(name string) bool { return name != "a" })
}

func (it *Item) count() {
	it.Counts = make([]float64, it.Categories)
	for _, o := range it.Options {
		it.Counts[o.Category] += o.Mass
	}
}

// admit puts an item in play, or flags why it cannot be estimated.
func (it *Item) admit(minAnswers int) {
	chosen, knewMore := 0, it.Row.Banked() && it.Answered < it.Row.Answered
	for _, mass := range it.Counts {
		if mass > 0 {
			chosen++
		}
	}
	switch {
	case chosen == 0:
		it.Flags = []string{NoResponses}
		return
	case it.Anchor:
		it.InPlay = true
		return
	case it.Answered < float64(minAnswers):
		it.Flags = []string{TooFew}
	case chosen == 1:
		it.Flags = []string{Constant}
	case knewMore:
	case chosen == it.Categories:
		it.InPlay = true
	case it.holdsThresholds():
		it.Flags = []string{TooFew} // joining categories would give the held thresholds another meaning
	default:
		it.InPlay, it.Flags = true, []string{Collapsed}
		it.collapse()
	}
	if knewMore {
		it.InPlay, it.Anchor, it.Flags = true, true, append(it.Flags, Kept)
	}
}

// collapse joins each category that nobody chose to the one below it; the lowest, to the one above.
func (it *Item) collapse() {
	var codes [][]string
	joined, open := make([]int, it.Categories), false // open: the last of codes has no answer yet
	for x, mass := range it.Counts {
		if x == 0 || mass > 0 && !open {
			codes, open = append(codes, nil), true
		}
		joined[x], open = len(codes)-1, open && mass == 0
		codes[joined[x]] = append(codes[joined[x]], it.Codes[x]...)
	}
	for n := range it.Options {
		it.Options[n].Category = joined[it.Options[n].Category]
	}
	it.Codes, it.Categories = codes, len(codes)
	it.count()
}

// earliest returns the option that the data have first.
func earliest(options []Option) Option {
	return slices.MinFunc(options, func(a, b Option) int { return a.first.compare(b.first) })
}

func (e *editor) refuse(it *Item, o Option, cause, remedy string) {
	e.problems.Add(e.plan.inItem(o.first, it.Name, problem.Problem{Value: o.Code, Cause: cause, Remedy: remedy}))
}

// leastAnchoring is the share of the answers to banked items that the kept ones
// need in order to set the scale on their own.
const leastAnchoring = 0.2

func (it *Item) isKept() bool { return slices.Contains(it.Flags, Kept) }

// benchKept takes the kept items out of play where they alone would set the scale,
// while the banked items that are estimated again say far more about it.
func (e *editor) benchKept() {
	var banked, kept float64
	for _, it := range e.InPlay() {
		if it.isKept() {
			kept += it.Answered
		} else if it.Anchor {
			return
		}
		if it.Row.Banked() {
			banked += it.Answered
		}
	}
	for n := range e.Items {
		if it := &e.Items[n]; it.isKept() && kept < leastAnchoring*banked {
			it.InPlay, it.Anchor = false, false
		}
	}
}

// checkPlay refuses a job that leaves nothing to do, or no scale to do it on.
func (e *editor) checkPlay() {
	var anchors, unscored []string
	var inPlay, anchored, categories int
	idle := map[string]int{}
	for n := range e.Items {
		it := &e.Items[n]
		fixed := it.Anchor && !it.isKept()
		if fixed {
			anchors = append(anchors, it.Name)
		}
		switch {
		case it.InPlay:
			inPlay, categories = inPlay+1, categories+it.Categories
			if fixed {
				anchored++
			}
		case !e.purpose.Score:
			idle[it.Flags[0]]++
		case it.Answered > 0 && it.Row.Use == bank.Score:
			unscored = append(unscored, it.Name)
		}
	}
	refuse := func(cause, remedy string) { e.problems.Add(problem.Problem{Cause: cause, Remedy: remedy}) }
	switch {
	case categories > answer.MaxAllCategories:
		refuse(fmt.Sprintf("the items have %d categories in all, past the limit of %d", categories, answer.MaxAllCategories), "split the bank, or join categories in codes")
	case e.purpose.Score && inPlay == 0 && unscored != nil:
		refuse("none of the items that were answered has parameters: "+list(quoted(unscored)), "name the items.csv of a calibration in items")
	case e.purpose.Score && unscored != nil:
		e.warn("these items have no parameters, and are in nobody's score: %s", list(unscored))
	case e.purpose.Score:
	case anchors != nil && anchored == 0:
		refuse("nobody answered any of the anchors, so nothing ties the data to their scale: "+list(quoted(anchors)),
			"check that the data name the anchors as the items table does; to start a new scale, leave no row fixed")
	case inPlay == 0:
		refuse(fmt.Sprintf("no item can be estimated: %d have no answer, %d have fewer than %d, and %d got the same score from everyone",
			idle[NoResponses], idle[TooFew], e.purpose.MinAnswers, idle[Constant]), "bring more data, check the keys, or lower estimation.min_answers")
	}
}
