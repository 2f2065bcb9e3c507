package response

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/response/internal/usual"
)

const (
	declareMissing       = "list it under data.omitted or data.not_presented"
	remedyForExtraOption = "correct the cell, " + declareMissing + ", or give the item its own alternatives in the items table"
)

// categorise gives each option its category, and reports whether it could.
// Omissions keep the lowest.
func (e *editor) categorise(it *Item, model *item.Traits, typicalTop int) bool {
	row := it.Row
	keys := code.Canonicals(row.Key)
	for n := range it.Options {
		o := &it.Options[n]
		o.Key = !o.Omitted && code.Among(keys, o.canonical)
	}
	switch {
	case row.Codes != nil:
		return e.byCodes(it, row.Codes, model)
	case model.StepPerCategory:
		e.refuse(it, earliest(it.Options), "a "+it.Model+" item needs the order of its options", "give them under codes in the items table, with the key last")
	case row.Key != nil && !slices.ContainsFunc(row.Parameters, beyondTwoCategories):
		return e.byKey(it)
	case !model.Polytomous:
		return e.byZeroAndOne(it)
	case slices.ContainsFunc(row.Parameters, func(p bank.Parameter) bool { return p.Name != "a" }):
		e.refuse(it, earliest(it.Options), "the items table gives the item parameters, but not the answers that its categories stand for",
			"state them under codes, from the lowest to the highest, as in 1|2|3|4")
	default:
		return e.byIntegers(it, typicalTop)
	}
	return false
}

// beyondTwoCategories reports whether a parameter belongs to a third category or a later one, as b2 does.
func beyondTwoCategories(p bank.Parameter) bool {
	step, _ := code.Integer(strings.TrimLeft(p.Name, "abc"))
	return step > 1
}

// answers returns the item's options but for omissions.
func (it *Item) answers() []Option {
	if at := slices.IndexFunc(it.Options, func(o Option) bool { return o.Omitted }); at >= 0 {
		return it.Options[:at]
	}
	return it.Options
}

// strays returns the options that fail a test.
func strays(options []Option, fits func(Option) bool) []Option {
	return slices.DeleteFunc(slices.Clone(options), fits)
}

// refuseStrays refuses options one by one if they are few, and else the item
// as a whole. It reports whether there was none.
func (e *editor) refuseStrays(it *Item, options []Option, rule, declare string) bool {
	const few = 2
	var count float64
	for _, o := range options {
		count += o.Count
	}
	if len(options) > few || 2*count > it.Answered {
		e.refuse(it, earliest(options), fmt.Sprintf("found %s, but %s", list(shown(options)), rule), declare+", or "+declareMissing+"; "+e.plan.notAnItem())
		return false
	}
	for _, o := range options {
		e.refuse(it, o, fmt.Sprintf("found %s, but %s", show(o.Code), rule), "correct the cell, "+declareMissing+", or "+declare)
	}
	return len(options) == 0
}

func shown(options []Option) []string {
	texts := make([]string, len(options))
	for n, o := range options {
		texts[n] = show(o.Code)
	}
	return texts
}

func (e *editor) byKey(it *Item) bool {
	answers := it.answers()
	it.Categories = 2
	for n := range answers {
		if answers[n].Key {
			answers[n].Category = 1
		}
	}
	alternatives := cmp.Or(it.Row.Alternatives, e.purpose.Alternatives)
	if alternatives == 0 || len(answers) <= alternatives {
		return true
	}
	for _, o := range leastLikely(answers, min(len(answers)-alternatives, 2)) {
		e.refuse(it, o, fmt.Sprintf("found %s, but the item has %d alternatives, and its answers are %s", show(o.Code), alternatives, list(shown(answers))),
			remedyForExtraOption)
	}
	return false
}

// leastLikely returns the n options that are most probably stray codes: those
// that do not follow on from another, as 9 after 1 to 4, and then the rarest.
func leastLikely(options []Option, n int) []Option {
	likely := func(o Option) int {
		if o.Key || slices.ContainsFunc(options, func(other Option) bool { return code.Adjacent(o.canonical, other.canonical) }) {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(options), func(a, b Option) int {
		return cmp.Or(cmp.Compare(likely(a), likely(b)), cmp.Compare(a.Count, b.Count))
	})[:n]
}

func (e *editor) byCodes(it *Item, codes [][]string, model *item.Traits) bool {
	answers := it.answers()
	it.Codes, it.Categories = codes, len(codes)
	if !model.Polytomous && len(codes) != 2 {
		e.refuse(it, earliest(it.Options), fmt.Sprintf("the item's codes are %s, but a %s item has two categories", bank.FormatCodes(codes), it.Model),
			"give it a key or a polytomous model, or join codes as in 0|1+2")
		return false
	}
	category := map[string]int{}
	for _, spell := range []func(string) string{code.Synonym, strings.Clone} { // a code itself goes before a synonym
		for x := range codes {
			for _, canonical := range code.Canonicals(codes[x]) {
				category[spell(canonical)] = x
			}
		}
	}
	var unknown []Option
	for n := range answers {
		x, ok := category[answers[n].canonical]
		if answers[n].Category = x; !ok {
			unknown = append(unknown, answers[n])
		}
	}
	return e.refuseStrays(it, unknown, "the item's codes are "+bank.FormatCodes(codes), "add it to the item's codes")
}

func (e *editor) byZeroAndOne(it *Item) bool {
	answers := it.answers()
	it.Categories = 2
	for n := range answers {
		if code.Among([]string{"1"}, answers[n].canonical) {
			answers[n].Category = 1
		}
	}
	return e.refuseStrays(it, strays(answers, func(o Option) bool { return code.IsScore(o.canonical) }),
		"a "+it.Model+" item takes 0 or 1", "give the item a key, codes or a polytomous model in the items table")
}

// byIntegers takes consecutive integers as categories, from the lowest in the data.
func (e *editor) byIntegers(it *Item, typicalTop int) bool {
	const declare = "give the item's codes or key in the items table"
	answers := it.answers()
	rule := "a " + it.Model + " item without codes takes consecutive whole numbers"
	if len(answers) == 0 {
		it.Categories = 1
		return true
	}
	if !e.refuseStrays(it, strays(answers, func(o Option) bool { return code.IsNumber(o.canonical) }), rule, declare) {
		return false
	}
	from, to := mainRun(answers)
	// In a handful of answers gaps are to be expected, and the item is not estimated.
	if it.Answered >= float64(e.purpose.MinAnswers) {
		outside := strays(answers, func(o Option) bool { v, _ := code.Number(o.canonical); return from <= v && v <= to })
		if !e.refuseStrays(it, outside, fmt.Sprintf("%s, and its others run from %d to %d", rule, from, to), declare) {
			return false
		}
		if to-from >= usual.MostCategories || from > max(typicalTop, usual.HighestStart) {
			e.refuse(it, earliest(answers), fmt.Sprintf("the values run from %d to %d, which does not look like an item's scores", from, to),
				e.plan.notAnItem()+"; else "+declare)
			return false
		}
	}
	var values []int
	for _, o := range answers {
		v, _ := code.Number(o.canonical)
		values = append(values, v)
	}
	levels := slices.Compact(slices.Sorted(slices.Values(values)))
	for n, v := range values {
		answers[n].Category = slices.Index(levels, v)
	}
	for _, v := range levels {
		it.Codes = append(it.Codes, []string{fmt.Sprint(v)})
	}
	it.Categories = len(levels)
	return true
}

// mainRun returns the stretch of consecutive integers that has the most options, and then the most answers.
func mainRun(options []Option) (from, to int) {
	counts := map[int]float64{}
	for _, o := range options {
		v, _ := code.Number(o.canonical)
		counts[v] += o.Count
	}
	best := -1.0
	for _, o := range options {
		start, _ := code.Number(o.canonical)
		if _, ok := counts[start-1]; ok {
			continue
		}
		end, total := start-1, 0.0
		for count, ok := counts[start]; ok; count, ok = counts[end+1] {
			end, total = end+1, total+count
		}
		if best < 0 || end-start > to-from || end-start == to-from && total > best {
			from, to, best = start, end, total
		}
	}
	return from, to
}
