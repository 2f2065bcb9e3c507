package run

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// diagnose examines the fit, after any drifted anchors have been released, and
// writes the statistics.
func (c *calibration) diagnose(ctx context.Context) error {
	release := c.job.Model.ReleaseDrifted && c.anchors() > 0
	if !c.job.Diagnostics.Enabled && !release {
		return nil
	}
	result, err := c.examineFit(ctx)
	if err == nil && release {
		result, err = c.releaseDrifted(ctx, result)
	}
	if err != nil || !c.job.Diagnostics.Enabled {
		return err
	}
	c.diagnosis = result
	c.recordDiagnosis()
	return c.writeDiagnosis(ctx)
}

func (c *calibration) examineFit(ctx context.Context) (*diagnose.Result, error) {
	c.stage("diagnosing")
	view, err := work.NewView(c.book.OptionCoding(c.items))
	if err != nil {
		return nil, err
	}
	fit := c.result
	test := &diagnose.Test{Populations: fit.Populations, Pooled: fit.Pooled, GroupPriors: c.job.Scores.Prior == "group",
		Guessing: fit.Guessing, Mass: c.book.Mass, MostAnswers: c.book.MostAnswers, Comparisons: c.comparisons}
	for i, it := range c.items {
		_, released := c.released[i]
		test.Items = append(test.Items, diagnose.Item{Name: it.Name, Curves: fit.Items[i],
			Anchor: it.Anchor && !released, Pretest: it.Row.Use == bank.Pretest, Options: diagnosedOptions(it)})
	}
	return diagnose.Run(ctx, func(ctx context.Context, request *diagnose.Request) (diagnose.Sums, error) {
		return work.Diagnose.Run(ctx, c.passes, work.Viewed[*diagnose.Request]{View: view, Request: request})
	}, test, diagnose.Limits(c.job.Diagnostics.Limits))
}

// diagnosedOptions lists an item's options. Without a key in the table, the highest
// category is one in answers that come scored 0 and 1, and in Samejima's Model A.
func diagnosedOptions(it response.Item) []diagnose.Option {
	scored := it.Categories == 2 && it.Codes == nil && it.Row.Codes == nil
	implied := it.Row.Key == nil && (scored || it.Model == item.SamejimaA.Traits().Name)
	options := make([]diagnose.Option, len(it.Options))
	for n, o := range it.Options {
		options[n] = diagnose.Option{Code: o.Code, Category: o.Category, Omitted: o.Omitted, Count: o.Count,
			Key: o.Key || implied && o.Category == it.Categories-1}
	}
	return options
}

// newComparisons finds the groups and the reference of each column that is examined for DIF.
func (c *calibration) newComparisons() (comparisons []diagnose.Comparison, _ error) {
	if !c.job.Diagnostics.Enabled {
		return nil, nil
	}
	for _, dif := range c.job.Diagnostics.DIF {
		by, groups := dif.By, c.book.Labels[dif.By]
		names := response.Names(groups)
		reference := findReference(groups, dif.Reference)
		switch {
		case reference < 0 && dif.Reference != "":
			return nil, problem.New(fmt.Sprintf("diagnostics.dif has the reference %q, but no examinee who counts has that in column %q", dif.Reference, by),
				"name one of its groups: "+report.Names(names))
		case reference < 0 || len(groups) < 2:
			if !strings.EqualFold(by, c.job.Data.Group) {
				c.warn("column %q holds fewer than two groups, so there is no DIF by it", by)
			}
		default:
			comparisons = append(comparisons, diagnose.Comparison{By: by, Groups: names, Reference: reference})
		}
	}
	return comparisons, nil
}

// flagRows adds the diagnostics' flags to the items table.
func (c *calibration) flagRows(table *bank.Table) {
	rows := table.Index()
	for i, it := range c.items {
		row := &table.Rows[rows[it.Name]]
		if c.diagnosis != nil {
			for _, finding := range c.diagnosis.Items[i].Findings {
				row.Flag(string(finding.Flag))
			}
		}
		if _, released := c.released[i]; released {
			row.Flag(string(diagnose.Drift))
		}
	}
}

func (c *calibration) recordDiagnosis() {
	known := func(x float64) *float64 {
		if math.IsNaN(x) {
			return nil
		}
		return &x
	}
	d := c.diagnosis
	record := &output.Diagnosis{Alpha: known(d.Alpha), Reliability: known(d.Reliability)}
	if all := d.Dimensions; all != nil {
		record.Unidimensional, record.Eigenvalue = &all.Unidimensional, &all.Eigenvalue
		c.warnOfDimensions(all, "items")
	}
	if core := d.CoreDimensions; core != nil {
		record.CoreUnidimensional, record.CoreEigenvalue = &core.Unidimensional, &core.Eigenvalue
		if core != d.Dimensions {
			c.warnOfDimensions(core, "anchors")
		}
	}
	c.record.Diagnosis = record
}

// warnOfDimensions names the items that lean furthest each way.
func (c *calibration) warnOfDimensions(d *diagnose.Dimensions, subject string) {
	const shown = 4
	if d.Unidimensional {
		return
	}
	order := make([]int, len(d.Loadings))
	floats.Argsort(slices.Clone(d.Loadings), order)
	var one, other []string
	for n := range min(shown, len(order)) {
		if last := order[len(order)-1-n]; d.Loadings[last] > 0 {
			one = append(one, c.items[last].Name)
		}
		if d.Loadings[order[n]] < 0 {
			other = append(other, c.items[order[n]].Name)
		}
	}
	sides := report.Names(one) + " stand apart"
	if other != nil {
		sides += " from " + report.Names(other)
	}
	c.warn("the %s seem to measure more than one ability: their residuals have an eigenvalue of %.1f, and items such as %s", subject, d.Eigenvalue, sides)
}

// summariseDiagnosis says how well the test measures, and which anchors were released.
func (c *calibration) summariseDiagnosis() {
	if d := c.diagnosis; d != nil {
		var facts []string
		if !math.IsNaN(d.Reliability) {
			facts = append(facts, "reliability "+report.Number(d.Reliability, 3))
		}
		if !math.IsNaN(d.Alpha) {
			facts = append(facts, "alpha "+report.Number(d.Alpha, 3))
		}
		if all := d.Dimensions; all != nil && all.Unidimensional {
			facts = append(facts, "one ability")
		} else if all != nil {
			facts = append(facts, "more than one ability")
		}
		if facts != nil {
			c.summary.Fact("Test", "%s", strings.Join(facts, ", "))
		}
	}
	if names := c.releasedNames(); names != nil {
		c.summary.Fact("Released", "%s: estimated afresh for this run and its scores; items.csv keeps the bank's values", report.Names(names))
	}
}
