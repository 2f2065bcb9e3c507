package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// Check says what a calibration would make of a job, or drafts a job for some data.
var Check = Command{
	Name: "check", Arguments: "[FILE...]", Key: "data.files", Shortcuts: dataShortcuts,
	Short: "Validate a job and its data, or draft a job for a file",
	Long: `Reads the job and all its data, refuses what calibrate would refuse, and prints what it
understood. It fits nothing, writes no result and needs no worker.
Given only data files, it prints a commented job file to start from.`,
	Example: `  coordinator check responses.csv > job.yaml
  coordinator check --config job.yaml`,
	do: runCheck,
}

func runCheck(ctx context.Context, r *run) error {
	if j := r.job; j.File+j.Items+j.Model.Default == "" && j.Data.ID == nil && j.Data.Files != nil {
		return r.draftJob(ctx)
	}
	c := &calibration{run: r}
	if err := c.prepare(ctx); err != nil {
		return err
	}
	if err := c.design.Check(); err != nil {
		return err
	}
	c.summary.Verdict = "The job and its data are ready to calibrate."
	c.describeData()
	c.describePlan()
	if err := c.describeGroups(ctx); err != nil {
		return err
	}
	c.listItems()
	return nil
}

func (c *calibration) describeData() {
	book, layout := c.book, &c.plan.Layout
	var paths []string
	for _, file := range c.dataFiles {
		paths = append(paths, shortPath(file.Path))
	}
	c.summary.Fact("Data", "%s in the %s layout: %s", report.Count(c.plan.Rows(), "row"), layout.Shape, report.Names(paths))
	about := []string{report.Number(book.Examinees, 0), "numbered from 1"}
	if layout.ID != nil {
		about[1] = "known by " + strings.Join(layout.ID, " and ")
	}
	for _, role := range [][2]string{{"counted by ", layout.Frequency}, {"weighted by ", layout.Weight}, {"grouped by ", layout.Group}} {
		if role[1] != "" {
			about = append(about, role[0]+role[1])
		}
	}
	c.summary.Fact("Examinees", "%s", strings.Join(about, ", "))
	if layout.Form != "" {
		var forms []string
		for _, form := range book.Labels[layout.Form] {
			forms = append(forms, fmt.Sprintf("%s (%s)", form.Name, report.Number(form.Examinees, 0)))
		}
		c.summary.Fact("Forms", "%s", report.Names(forms))
	}
	var answers, omissions float64
	for _, it := range book.Items {
		answers, omissions = answers+it.Answered, omissions+omitted(it)
	}
	c.summary.Fact("Answers", "%s, at most %s from one examinee; %s of them are omissions",
		report.Number(answers, 0), report.Number(float64(book.MostAnswers), 0), percent(omissions, answers))
}

// describePlan says what would be estimated, and what would set the scale.
func (c *calibration) describePlan() {
	models, anchors := map[string]int{}, c.anchors()
	for _, it := range c.items {
		if !it.Anchor {
			models[it.Model]++
		}
	}
	var parts []string
	for _, model := range slices.Sorted(maps.Keys(models)) {
		parts = append(parts, report.Count(models[model], model+" item"))
	}
	c.summary.Fact("Estimates", "%s", cmp.Or(strings.Join(parts, ", "), "the populations alone"))
	if idle := len(c.book.Items) - len(c.items); idle > 0 {
		c.summary.Fact("Left out", "%s, for the reasons under flags", report.Count(idle, "item"))
	}
	switch {
	case anchors > 0:
		c.summary.Fact("Scale", "set by %s", report.Count(anchors, "anchor"))
	case len(c.book.Groups) > 1:
		c.summary.Fact("Scale", "set by the abilities in %s", c.book.Groups[c.design.Reference].Name)
	default:
		c.summary.Fact("Scale", "set by the abilities of these examinees")
	}
}

// describeGroups lists the groups, with the items that connect each to the others.
func (c *calibration) describeGroups(ctx context.Context) error {
	if len(c.book.Groups) < 2 {
		return nil
	}
	reaches, err := c.book.Reaches(ctx, c.examiner(c.passes))
	if err != nil {
		return err
	}
	var rows [][]string
	for g, group := range c.book.Groups {
		rows = append(rows, []string{group.Name, report.Number(group.Examinees, 0), percent(group.Mass, c.book.Mass),
			fmt.Sprint(reaches[g].Items), fmt.Sprint(reaches[g].Shared), fmt.Sprint(reaches[g].Anchors)})
	}
	c.summary.FullTable([]string{"group", "examinees", "weight", "items", "shared", "anchors"}, rows)
	return nil
}

func (c *calibration) listItems() {
	var rows [][]string
	for _, it := range c.book.Items {
		notes := slices.Clone(it.Flags)
		if it.Anchor {
			notes = append(notes, "anchor")
		}
		if it.Row.Use != bank.Score {
			notes = append(notes, it.Row.Use.String())
		}
		var seen []string
		for _, option := range it.Options {
			seen = append(seen, cmp.Or(option.Code, "blank"))
		}
		rows = append(rows, []string{it.Name, it.Model, scoring(it), report.Names(seen), report.Number(it.Answered, 0),
			percent(omitted(it), it.Answered), percent(c.book.Examinees-it.Answered, c.book.Examinees), strings.Join(notes, ", ")})
	}
	c.summary.FullTable([]string{"item", "model", "scoring", "found", "answered", "omitted", "missing", "flags"}, rows)
}

// scoring says how an item's answers become categories.
func scoring(it response.Item) string {
	switch {
	case it.Codes != nil:
		return bank.FormatCodes(it.Codes)
	case it.Row.Key != nil:
		return "key " + strings.Join(it.Row.Key, "|")
	case it.Categories > 0:
		return "0|1"
	}
	return ""
}

func omitted(it response.Item) (count float64) {
	for _, option := range it.Options {
		if option.Omitted {
			count += option.Count
		}
	}
	return count
}

func percent(part, whole float64) string {
	if whole == 0 {
		return ""
	}
	return report.Number(100*part/whole, 1) + "%"
}
