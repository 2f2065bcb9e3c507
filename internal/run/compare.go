package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/page"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Compare sets calibrations of the same answers side by side.
var Compare = Command{
	Name: "compare", Arguments: "FOLDER FOLDER...",
	Short: "Set calibrations of the same answers side by side",
	Long: `Reads the results of two or more calibrations, and lists their log-likelihood, AIC
and BIC, and each item's parameters. Runs on different answers are refused.`,
	Example: "  coordinator compare results/3pl results/personal-guessing --output results/comparison",
	do:      runCompare,
}

const comparisonFile = "comparison.csv"

// A compared is a finished calibration.
type compared struct {
	name   string // short, and unlike the others'
	folder string
	fit    *output.Fit
	table  *bank.Table
}

func runCompare(ctx context.Context, r *run) error {
	runs, err := r.readCompared(ctx)
	if err != nil {
		return err
	}
	if err := r.openOutput(ctx, comparisonFile, reportFile); err != nil {
		return err
	}
	r.stage("comparing")
	r.summariseComparison(runs)
	if err := r.writeTable(ctx, comparisonFile, comparisonColumns(runs)...); err != nil {
		return err
	}
	shown := mapped(runs, func(c compared) page.Run { return page.Run{Name: c.name, Fit: c.fit, Table: c.table} })
	if err := r.writePage(ctx, page.Compare(shown), mapped(runs, func(c compared) string { return c.folder })...); err != nil {
		return err
	}
	return r.publish(ctx)
}

func (r *run) readCompared(ctx context.Context) ([]compared, error) {
	if len(r.arguments) < 2 {
		return nil, problem.New("compare needs two or more calibrations", "name their results folders")
	}
	runs := make([]compared, len(r.arguments))
	for n, folder := range r.arguments {
		var err error
		if runs[n], err = r.readCalibration(ctx, folder); err != nil {
			return nil, err
		}
		switch first, this := runs[0], runs[n]; {
		case slices.ContainsFunc(runs[:n], func(other compared) bool { return other.folder == this.folder }):
			return nil, &problem.Problem{File: folder, Cause: "the folder is named twice", Remedy: "name different runs"}
		case this.fit.AnswersDigest != first.fit.AnswersDigest:
			return nil, &problem.Problem{File: folder,
				Cause: fmt.Sprintf("it was fitted to different data than %s (%s to %s, against %s to %s), so their likelihoods cannot be compared",
					r.arguments[0], report.Count(this.fit.Answers, "answer"), report.Count(this.fit.Items, "item"),
					report.Count(first.fit.Answers, "answer"), report.Count(first.fit.Items, "item")),
				Remedy: "calibrate the same answers, with the same items, keys, codes and weights"}
		}
	}
	for n := range runs {
		for other := range runs {
			if other != n && storage.Base(runs[other].folder) == runs[n].name {
				runs[n].name = shortPath(runs[n].folder)
			}
		}
	}
	return runs, nil
}

func (r *run) readCalibration(ctx context.Context, folder string) (c compared, err error) {
	if c.folder, err = storage.Abs(folder); err != nil {
		return c, err
	}
	var record output.Record
	info, err := r.store.Stat(ctx, c.folder)
	if info.Folder {
		record, err = output.ReadRecord(ctx, r.store, c.folder)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if record.Fit == nil {
		return c, &problem.Problem{File: folder, Cause: "this is not the results folder of a finished calibration", Remedy: "name the --output of calibrate"}
	}
	c.name, c.fit = storage.Base(c.folder), record.Fit
	c.table, err = r.readItems(ctx, storage.Join(c.folder, itemsFile))
	return c, err
}

// favoured names the run with the lowest criterion, and any that equal it to the digit shown.
func favoured(runs []compared, criterion func(compared) float64) string {
	const tie = 0.05
	lowest := slices.Min(mapped(runs, criterion))
	var names []string
	for _, c := range runs {
		if criterion(c) < lowest+tie {
			names = append(names, c.name)
		}
	}
	if len(names) > 1 {
		return strings.Join(names, " and ") + " alike"
	}
	return names[0]
}

func (r *run) summariseComparison(runs []compared) {
	byAIC := favoured(runs, func(c compared) float64 { return c.fit.AIC })
	byBIC := favoured(runs, func(c compared) float64 { return c.fit.BIC })
	r.summary.Verdict = fmt.Sprintf("AIC favours %s, and BIC favours %s.", byAIC, byBIC)
	if byAIC == byBIC {
		r.summary.Verdict = fmt.Sprintf("AIC and BIC both favour %s.", byAIC)
	}
	r.summary.Fact("Data", "%s, %s", report.Count(runs[0].fit.Items, "item"), report.Count(runs[0].fit.Answers, "answer"))
	var rows [][]string
	for _, c := range runs {
		rows = append(rows, []string{c.name, report.Number(float64(c.fit.Parameters), 0),
			report.Number(c.fit.LogLikelihood, 2), report.Number(c.fit.AIC, 1), report.Number(c.fit.BIC, 1)})
		if !c.fit.Converged {
			r.warn("%s has not converged, so its figures are provisional", c.name)
		}
	}
	r.summary.FullTable([]string{"run", "parameters", "log-likelihood", "AIC", "BIC"}, rows)
}

// comparisonColumns are Table 1 of Christov and Tsvetkov: a row per item, and
// the columns of each run beside those of the next.
func comparisonColumns(runs []compared) []arrowio.Column {
	var items []string
	places := map[string]int{}
	for _, c := range runs {
		for _, row := range c.table.Rows {
			if _, listed := places[row.Name]; !listed && len(row.Parameters) > 0 {
				places[row.Name], items = len(items), append(items, row.Name)
			}
		}
	}
	columns := []arrowio.Column{arrowio.StringColumn("item", items)}
	for _, c := range runs {
		columns = append(columns, c.columns(places)...)
	}
	return columns
}

// columns returns the run's models, parameters and fit, with each item at its place.
func (c compared) columns(places map[string]int) []arrowio.Column {
	filled := func(value float64) []float64 { return slices.Repeat([]float64{value}, len(places)) }
	models, values := make([]string, len(places)), map[string][]float64{}
	var names []string
	set := func(name string, place int, value float64) {
		if values[name] == nil {
			names, values[name] = append(names, name), filled(math.NaN())
		}
		values[name][place] = value
	}
	for _, row := range c.table.Rows {
		for _, p := range row.Parameters {
			place := places[row.Name]
			models[place] = row.Model
			set("D", place, cmp.Or(row.D, math.NaN()))
			set(p.Name, place, p.Value)
			set("se_"+p.Name, place, cmp.Or(p.SE, math.NaN()))
		}
	}
	names = append(names, "log_likelihood", "aic", "bic")
	values["log_likelihood"], values["aic"], values["bic"] = filled(c.fit.LogLikelihood), filled(c.fit.AIC), filled(c.fit.BIC)
	columns := []arrowio.Column{arrowio.StringColumn("model_"+c.name, models)}
	for _, name := range names {
		columns = append(columns, arrowio.FloatColumn(name+"_"+c.name, values[name], arrowio.Exact))
	}
	return columns
}
