package response

import (
	"slices"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// rules hold what a worker must know of the items table: which cells are answers.
type rules struct {
	Listed   []rule // one for each row of the items table
	Unlisted rule   // for any other item
	Forms    []form
}

// A rule says which of an item's cells are answers. Its codes are canonical.
type rule struct {
	Name                  string
	Drop                  bool
	OnForms               bool // some of rules.Forms hold the item
	Omitted, NotPresented []string
	Declared              []string // the item's key and codes: answers, whatever else they look like
}

func newRules(layout *Layout, table *bank.Table) (rules, error) {
	all := rules{Unlisted: rule{Omitted: code.Canonicals(layout.Omitted), NotPresented: code.Canonicals(layout.NotPresented)}}
	for _, c := range all.Unlisted.Omitted {
		if slices.Contains(all.Unlisted.NotPresented, c) {
			return rules{}, problem.New("both data.omitted and data.not_presented list "+show(c), "remove it from one")
		}
	}
	for n := range table.Rows {
		row := &table.Rows[n]
		own := rule{Name: row.Name, Drop: row.Use == bank.Drop, Declared: code.Canonicals(slices.Concat(slices.Concat(row.Codes...), row.Key)),
			Omitted: code.Canonicals(row.Omitted), NotPresented: code.Canonicals(row.NotPresented)}
		// What a row says of a code goes before what the job says of it.
		said := slices.Concat(own.Declared, own.Omitted, own.NotPresented)
		if row.Omitted == nil {
			own.Omitted = without(all.Unlisted.Omitted, said)
		}
		if row.NotPresented == nil {
			own.NotPresented = without(all.Unlisted.NotPresented, said)
		}
		all.Listed = append(all.Listed, own)
	}
	return all, nil
}

func without(codes, others []string) []string {
	return slices.DeleteFunc(slices.Clone(codes), func(c string) bool { return slices.Contains(others, c) })
}

// A ruleIndex finds the rule for a name in the data.
type ruleIndex struct {
	*rules
	names NameIndex
}

func (r *rules) index() ruleIndex {
	names := make([]string, len(r.Listed))
	for n := range r.Listed {
		names[n] = r.Listed[n].Name
	}
	return ruleIndex{r, IndexNames(names)}
}

// find returns an item's name as the items table spells it, and its rule.
func (x ruleIndex) find(name string) (string, *rule) {
	if n, listed := x.names.Find(name); listed {
		return x.Listed[n].Name, &x.Listed[n]
	}
	return name, &x.Unlisted
}
