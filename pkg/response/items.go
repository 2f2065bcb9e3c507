package response

import (
	"cmp"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// The flags that the answers alone can earn an item.
const (
	NoResponses = "no-responses"
	TooFew      = "too-few"
	Constant    = "constant"
	Collapsed   = "collapsed"
	Kept        = "kept"      // its row rests on more answers than the data hold, so it serves as an anchor
	CheckKey    = "check-key" // nobody chose the key
)

// An Item is what the data and the items table together say of one item.
type Item struct {
	Name  string
	Row   *bank.Row // its row in the items table; an empty one if it has none
	Model string
	// InPlay marks an item that is estimated or an answered anchor; for a
	// purpose of scoring, one that counts in the scores.
	InPlay bool
	Anchor bool // all its parameters are held

	Categories int
	Counts     []float64 // the mass in each category
	Answered   float64
	Flags      []string
	// Codes are those of each category, as the items table should state them
	// once the item is estimated. They are nil for a key, or for plain 0 and 1.
	Codes   [][]string
	Options []Option // the different answers in the data, omissions last
}

// An Option is one of the different answers to an item.
type Option struct {
	Code        string // as the data first spell it; empty for a blank
	Category    int
	Omitted     bool
	Key         bool // the items table names it as a right option
	Count, Mass float64

	canonical string
	first     place
}

func (e *editor) listItems() error {
	options := e.optionsByItem()
	names := e.itemNames(options)
	if len(names) > answer.MaxItems {
		return tooManyItems(e.plan.Data.Files[0].Path, e.plan.Layout.Item)
	}
	rows := e.table.Index()
	e.Items = make([]Item, 0, len(names))
	for _, name := range names {
		it := Item{Name: name, Row: &bank.Row{}, Options: options[name]}
		if n, ok := rows[name]; ok {
			it.Row = &e.table.Rows[n]
		}
		if it.Row.Use == bank.Drop {
			continue
		}
		it.Model = cmp.Or(it.Row.Model, e.purpose.DefaultModel)
		for _, o := range it.Options {
			it.Answered += o.Count
		}
		e.Items = append(e.Items, it)
	}
	// A table for other data would be the cause of a problem in every item.
	fit := e.fitKeys()
	if err := e.checkKeyTable(&fit); err != nil {
		return err
	}
	e.checkColumnNames()
	e.checkForTotal()
	e.checkItemNames()
	e.checkForNearMisses()
	e.checkForHeaders()
	typical := e.typicalTop()
	for n := range e.Items {
		it := &e.Items[n]
		if e.judge(it, typical); slices.Contains(fit.missed, it.Name) {
			it.Flags = append(it.Flags, CheckKey)
		}
	}
	if e.modelless != nil {
		e.problems.Add(problem.Problem{Cause: "there is no model for " + list(quoted(e.modelless)),
			Remedy: "set model.default (--model), or give each item a model in the items table"})
	}
	e.checkStrayOptions()
	e.warnOfOmittedItems()
	return nil
}

func (e *editor) optionsByItem() map[string][]Option {
	options := map[string][]Option{}
	for key, t := range e.survey.Options {
		o := Option{Code: t.First.Text, Omitted: t.Omitted, Count: float64(t.Count), Mass: t.mass(e.meanWeight), canonical: key.Text, first: t.First.Place}
		if _, ok := code.Integer(key.Text); ok {
			o.Code = key.Text
		}
		options[key.Of] = append(options[key.Of], o)
	}
	for _, some := range options {
		slices.SortFunc(some, func(a, b Option) int {
			switch {
			case a.Omitted == b.Omitted:
				return code.Compare(a.canonical, b.canonical)
			case a.Omitted:
				return 1
			}
			return -1
		})
	}
	return options
}

// itemNames lists the columns of wide files, then the table's rows, then the rest in sorted order.
func (e *editor) itemNames(options map[string][]Option) []string {
	names := slices.Clone(e.plan.Items)
	for n := range e.table.Rows {
		names = append(names, e.table.Rows[n].Name)
	}
	if e.plan.Layout.Shape == Long {
		names = append(names, code.Sorted(options)...)
	}
	listed := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		again := listed[name]
		listed[name] = true
		return again
	})
}
