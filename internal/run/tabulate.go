package run

import (
	"cmp"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// The flags that a fit can earn an item.
const (
	negativeSlope = "negative-slope"
	stabilised    = "stabilised"
)

// itemsTable returns the given table with the estimates filled in and the new
// items below it. A row that was not estimated keeps all that it knew.
func (c *calibration) itemsTable() *bank.Table {
	table := *c.table
	table.Rows = slices.Clone(table.Rows)
	rows := table.Index()
	for _, it := range c.book.Items {
		if _, listed := rows[it.Name]; !listed {
			rows[it.Name] = len(table.Rows)
			table.Rows = append(table.Rows, bank.Row{Name: it.Name, Model: it.Model})
		}
		row := &table.Rows[rows[it.Name]]
		row.Flags = slices.Clone(it.Flags)
		if len(row.Parameters) == 0 {
			row.Answered = it.Answered
		}
	}
	for i, it := range c.items {
		if !it.Anchor {
			c.fillRow(&table.Rows[rows[it.Name]], i)
		}
	}
	c.flagRows(&table)
	return &table
}

// fillRow gives a row the estimates of the fit's i-th item.
func (c *calibration) fillRow(row *bank.Row, i int) {
	var errors []float64
	if c.result.Errors != nil {
		errors = c.result.Errors.Items[i]
	}
	estimate := c.result.Items[i]
	row.SetItem(estimate, errors)
	row.Answered = c.items[i].Answered
	switch {
	case len(row.DeclaredCodes) == estimate.Categories:
		row.DeclaredCodes = nil
	case row.DeclaredCodes == nil && slices.Contains(row.Flags, response.Collapsed):
		row.DeclaredCodes = row.Codes
	}
	if codes := c.items[i].Codes; codes != nil {
		row.Codes = codes
	}
	if !estimate.Model.Traits().Nominal && estimate.Slope() < 0 {
		row.Flag(negativeSlope)
	}
	if c.result.Stabilised[i] {
		row.Flag(stabilised)
	}
}

func (c *calibration) anchors() (count int) {
	for _, it := range c.items {
		if it.Anchor {
			count++
		}
	}
	return count - len(c.released)
}

// groupsTable returns a row for each group, and one for all together.
func (c *calibration) groupsTable() *bank.Groups {
	errors := cmp.Or(c.result.Errors, &calibrate.Errors{Populations: make([]grid.Normal, len(c.book.Groups))})
	shared := c.guessingColumns(errors.Guessing)
	row := func(group response.Group, population, errors grid.Normal) bank.Group {
		own := shared
		own.Name, own.Examinees = group.Name, group.Examinees
		own.Mean, own.SD = bank.Estimate{Value: population.Mean, SE: errors.Mean}, bank.Estimate{Value: population.SD, SE: errors.SD}
		return own.Rounded()
	}
	table := &bank.Groups{}
	if c.job.Data.Group != "" {
		for g, group := range c.book.Groups {
			table.Rows = append(table.Rows, row(group, c.result.Populations[g], errors.Populations[g]))
		}
	}
	table.Rows = append(table.Rows, row(response.Group{Name: bank.Pooled, Examinees: c.book.Examinees}, c.result.Pooled, errors.Pooled))
	return table
}

// guessingColumns returns what all groups share. A distribution that came from a
// groups table passes through with its errors, even if no answer needed it.
func (c *calibration) guessingColumns(errors grid.Guessing) bank.Group {
	given := slices.IndexFunc(c.groups.Rows, func(g bank.Group) bool { return g.GuessingMean.Value > 0 })
	if given >= 0 && len(c.job.Model.Guessing.Estimate) == 0 {
		c.guessingSource = ", " + groupsSource(c.groups)
		return c.groups.Rows[given]
	}
	guessing := c.result.Guessing
	return bank.Group{
		GuessingMean:          bank.Estimate{Value: guessing.Mean, SE: errors.Mean},
		GuessingConcentration: bank.Estimate{Value: guessing.Concentration, SE: errors.Concentration},
		GuessingSlope:         bank.Estimate{Value: guessing.Slope, SE: errors.Slope},
	}
}
