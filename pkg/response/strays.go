package response

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/response/internal/usual"
)

// mostSkipped is the share of answers up to which an undeclared code is taken for a
// skip. Skips are rare; a code for items that were not presented seldom is.
const mostSkipped = 0.1

// strayOptions returns the answers to a keyed item that look like codes for no answer,
// and whether its other answers are the letters or digits of a multiple choice.
func (it *Item) strayOptions() (found []Option, choice bool) {
	if it.Row.Key == nil || it.Row.Codes != nil {
		return nil, false
	}
	codes := code.Canonicals(it.Row.Key)
	for _, o := range it.answers() {
		codes = append(codes, o.canonical)
	}
	found = strays(it.answers(), func(o Option) bool { return o.Key || !usual.Stray(o.canonical, codes) })
	return found, !slices.ContainsFunc(codes, func(c string) bool {
		return utf8.RuneCountInString(c) > 1 && !slices.ContainsFunc(found, func(o Option) bool { return o.canonical == c })
	})
}

// checkStrayOptions looks at the codes that keyed items would count as wrong, though they
// may stand for no answer. That is right for a skip, and wrong for an item not presented.
func (e *editor) checkStrayOptions() {
	var answers, count float64
	var first *Item
	codes := map[string]bool{}
	for n := range e.Items {
		it := &e.Items[n]
		found, choice := it.strayOptions()
		for _, o := range found {
			codes[o.canonical] = true
		}
		if !choice || it.Counts == nil { // no counts: it is not read, or was refused already
			continue
		}
		var own float64
		for _, o := range found {
			own += o.Count
		}
		alternatives := cmp.Or(it.Row.Alternatives, e.purpose.Alternatives)
		if len(found) > 0 && alternatives > 0 {
			e.refuseBeyond(it, found, alternatives)
			continue
		}
		if it.Answered >= enough && own > mostSkipped*it.Answered {
			e.refuseCommon(it, fmt.Sprintf("%.0f%% of this item's answers", 100*own/it.Answered))
			continue
		}
		if answers, count = answers+it.Answered, count+own; first == nil && own > 0 {
			first = it
		}
	}
	if count > mostSkipped*answers {
		e.refuseCommon(first, fmt.Sprintf("%.0f%% of all answers", 100*count/answers))
	}
	if len(codes) > 0 {
		e.warn("keyed items count %s as a wrong answer; if it stands for none, %s", list(code.Sorted(codes)), declareMissing)
	}
}

// refuseBeyond refuses the stray codes that cannot number one of so many alternatives.
// In a few answers they show before there are too many options.
func (e *editor) refuseBeyond(it *Item, found []Option, alternatives int) {
	for _, o := range found {
		if v, whole := code.Integer(o.canonical); !whole || v < 0 || v > alternatives {
			e.refuse(it, o, fmt.Sprintf("found %s, but the item has %d alternatives", show(o.Code), alternatives), remedyForExtraOption)
		}
	}
}

func (e *editor) refuseCommon(it *Item, share string) {
	found, _ := it.strayOptions()
	e.refuse(it, earliest(found), fmt.Sprintf("found %s, which looks like a code for no answer; such codes are %s, too many to count as wrong unasked", list(shown(found)), share),
		declareMissing+", or if it is an option, give the item its alternatives in the items table")
}
