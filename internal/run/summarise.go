package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/bank"
)

// summarise says what was fitted, on which scale, and which items need a look.
func (c *calibration) summarise() {
	fit, summary := c.record.Fit, &c.summary
	summary.Verdict = fmt.Sprintf("Converged after %s.", report.Count(fit.Iterations, "iteration"))
	if !fit.Converged {
		summary.Verdict = fmt.Sprintf("Not converged after %s: the results are provisional. Raise estimation.max_iterations.", report.Count(fit.Iterations, "iteration"))
	}
	summary.Fact("Data", "%s, %s, %s", report.Count(c.record.Examinees, "examinee"), report.Count(fit.Items, "item"), report.Count(fit.Answers, "answer"))
	summary.Fact("Model", "%s", c.describeModels())
	summary.Fact("Scale", "%s", c.describeScale())
	if guessing, has := c.groups.Guessing(); has {
		summary.Fact("Guessing", "mean %.3f, concentration %.1f, slope on ability %.3f%s", guessing.Mean, guessing.Concentration, guessing.Slope, c.guessingSource)
	}
	summary.Fact("Fit", "log-likelihood %s with %s; AIC %s, BIC %s", report.Number(fit.LogLikelihood, 2),
		report.Count(fit.Parameters, "parameter"), report.Number(fit.AIC, 1), report.Number(fit.BIC, 1))
	c.summariseDiagnosis()
	c.summariseFlags()
	c.summariseItems()
	if len(c.groups.Rows) > 1 {
		var rows [][]string
		for _, group := range c.groups.Rows {
			rows = append(rows, []string{group.Name, report.Number(group.Examinees, 0), report.Number(group.Mean.Value, 3), report.Number(group.SD.Value, 3)})
		}
		summary.Table([]string{"group", "examinees", "mean", "sd"}, rows)
	}
}

func (c *calibration) describeModels() string {
	counts := map[string]int{}
	var scales []float64
	for _, it := range c.result.Items {
		if counts[it.Model.Traits().Name]++; it.Model.Traits().Logistic {
			scales = append(scales, it.D)
		}
	}
	names := slices.Sorted(maps.Keys(counts))
	if len(names) > 1 {
		for n, name := range names {
			names[n] = fmt.Sprintf("%s (%s)", name, report.Count(counts[name], "item"))
		}
	}
	description := strings.Join(names, ", ")
	if scales != nil {
		slices.Sort(scales)
		description += "; D = " + strings.Join(mapped(slices.Compact(scales), func(d float64) string { return fmt.Sprint(d) }), " and ")
	}
	if c.book.Weighted {
		description += "; examinees weighted by " + c.job.Data.Weight
	}
	return description
}

func (c *calibration) describeScale() string {
	pooled := c.result.Pooled
	if anchors := c.anchors(); anchors > 0 {
		return fmt.Sprintf("set by %s; ability has mean %s and sd %.3f", report.Count(anchors, "anchor"), report.Number(pooled.Mean, 3), pooled.SD)
	}
	if c.tied > 0 {
		return fmt.Sprintf("linked to the items table through %s; ability has mean %s and sd %.3f", report.Count(c.tied, "item"), report.Number(pooled.Mean, 3), pooled.SD)
	}
	reference, where := c.result.Populations[c.design.Reference], ""
	if len(c.book.Groups) > 1 {
		where = " in " + c.book.Groups[c.design.Reference].Name
	}
	return fmt.Sprintf("ability has mean %s and sd %.3f%s", report.Number(reference.Mean, 3), reference.SD, where)
}

// summariseFlags names the items under each flag.
func (c *calibration) summariseFlags() {
	flagged := map[string][]string{}
	for _, row := range c.table.Rows {
		for _, flag := range row.Flags {
			flagged[flag] = append(flagged[flag], row.Name)
		}
	}
	label := "Flags"
	if len(flagged) == 0 {
		c.summary.Fact(label, "none")
	}
	for _, flag := range slices.Sorted(maps.Keys(flagged)) {
		c.summary.Fact(label, "%s: %s", flag, report.Names(flagged[flag]))
		label = ""
	}
	var fallen int
	for _, it := range c.book.Items {
		if _, calibrated := it.Row.Item(); calibrated && it.Answered < it.Row.Answered && (!it.Anchor || isKept(it)) {
			fallen++
		}
	}
	if fallen > 0 {
		c.summary.Fact("Bank", "unchanged for %s with fewer answers here than the items table rests on.", report.Count(fallen, "item"))
		c.summary.Fact("", "Logs should be cumulative; to estimate from these answers alone, empty the column answered.")
	}
}

// summariseItems shows how each parameter is spread over the items that were estimated.
func (c *calibration) summariseItems() {
	var names []string
	values, rows := map[string][]float64{}, c.table.Index()
	for _, it := range c.items {
		for _, parameter := range estimated(&c.table.Rows[rows[it.Name]], it.Anchor) {
			if values[parameter.Name] == nil {
				names = append(names, parameter.Name)
			}
			values[parameter.Name] = append(values[parameter.Name], parameter.Value)
		}
	}
	var table [][]string
	for _, name := range names {
		sorted := slices.Sorted(slices.Values(values[name]))
		n := len(sorted)
		table = append(table, []string{name, report.Number(float64(n), 0),
			report.Number(sorted[0], 3), report.Number((sorted[(n-1)/2]+sorted[n/2])/2, 3), report.Number(sorted[n-1], 3)})
	}
	if table != nil {
		c.summary.Table([]string{"parameter", "items", "lowest", "median", "highest"}, table)
	}
}

func estimated(row *bank.Row, anchor bool) []bank.Parameter {
	return slices.DeleteFunc(slices.Clone(row.Parameters), func(p bank.Parameter) bool { return anchor || row.Holds(p.Name) })
}
