package run

import (
	"maps"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/score"
)

const conversionFile = "conversion.csv"

// conversionColumns returns the table of each form, one below the other. Where
// scores assume the examinee's group, each group has tables of its own.
func conversionColumns(request work.ScoresRequest, forms map[string][]int) []arrowio.Column {
	groups := request.Groups[:1]
	byGroup := request.Scoring.GroupPriors && request.Scoring.Groups != nil
	if byGroup {
		groups = request.Groups
	}
	scorer := score.New(request.Scoring)
	var formNames, groupNames []string
	var stacked []score.Column
	for _, form := range slices.Sorted(maps.Keys(forms)) {
		for g, group := range groups {
			table := scorer.Conversion(forms[form], g)
			for range table[0].Values {
				formNames, groupNames = append(formNames, form), append(groupNames, group)
			}
			for n := range stacked {
				stacked[n].Values = append(stacked[n].Values, table[n].Values...)
			}
			if stacked == nil {
				stacked = table
			}
		}
	}
	columns := []arrowio.Column{arrowio.StringColumn("form", formNames)}
	if byGroup {
		columns = append(columns, arrowio.StringColumn("group", groupNames))
	}
	for _, column := range stacked {
		columns = append(columns, arrowio.FloatColumn(column.Name, column.Values, column.Decimals))
	}
	return columns
}

// formsOf returns which of the rows are on each form. Without forms, the items
// of the data make up one: a bank may hold many more than this test.
func (d *data) formsOf(rows []*bank.Row) (map[string][]int, error) {
	answered, hasColumn := map[string]bool{}, map[string]bool{}
	for _, it := range d.book.Items {
		answered[it.Name] = len(it.Options) > 0
	}
	for _, name := range d.plan.Items {
		hasColumn[name] = true
	}
	var all []int
	var formless []string
	forms := map[string][]int{}
	for i, row := range rows {
		if answered[row.Name] || hasColumn[row.Name] {
			all = append(all, i)
		}
		if answered[row.Name] && row.Forms == nil {
			formless = append(formless, row.Name)
		}
		for _, placement := range row.Forms {
			forms[placement.Form] = append(forms[placement.Form], i)
		}
	}
	switch {
	case len(forms) == 0:
		forms["all"] = all
	case formless != nil:
		return nil, problem.New("the raw scores count "+report.Names(formless)+", which no form holds, so no form's conversion table would fit them",
			"give their forms in the items table, or leave sum out of scores.estimators")
	}
	return forms, nil
}
