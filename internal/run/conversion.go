package run

import (
	"maps"
	"slices"

	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/score"
)

const conversionFile = "conversion.csv"

// conversionColumns returns the table of each form, one below the other. Where
// scores assume the examinee's group, each group has tables of its own.
func conversionColumns(request work.ScoresRequest, rows []*bank.Row) []arrowio.Column {
	forms, groups := formsOf(rows), request.Groups[:1]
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

// formsOf returns which of the rows are on each form. Without forms, all are on one.
func formsOf(rows []*bank.Row) map[string][]int {
	forms, all := map[string][]int{}, make([]int, len(rows))
	for i, row := range rows {
		all[i] = i
		for _, placement := range row.Forms {
			forms[placement.Form] = append(forms[placement.Form], i)
		}
	}
	if len(forms) == 0 {
		forms["all"] = all
	}
	return forms
}
