package run

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"

	"github.com/thetagrid/thetagrid/internal/page"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// Adaptive compares designs of adaptive tests by simulation.
var Adaptive = Command{
	Name:      "adaptive",
	Shortcuts: []Shortcut{itemsShortcut},
	Short:     "Compare adaptive test designs on an item pool",
	Long: `Gives simulated examinees of known ability an adaptive test under each design of the
job, and reports bias, error, coverage, length and item exposure. All designs see the
same examinees, and the same seed gives the same results.`,
	Example: "  coordinator adaptive --config examples/adaptive/job.yaml",
	do:      runAdaptive,
}

// A trial is one design, ready to run, and afterwards its result.
type trial struct {
	name  string
	study adaptive.Study
	rows  []*bank.Row // of the study's truths
	adaptive.Result
}

// responsesName escapes the design's name, which so cannot name another folder.
func (t *trial) responsesName() string { return "responses-" + url.QueryEscape(t.name) + ".csv" }

func runAdaptive(ctx context.Context, r *run) error {
	trials, err := r.planTrials(ctx)
	if err != nil {
		return err
	}
	settings, results := r.job.Adaptive, []string{"designs.csv", "exposure.csv", reportFile}
	if settings.WriteResponses {
		results = append(results, mapped(trials, (*trial).responsesName)...)
	}
	if err := r.openOutput(ctx, results...); err != nil {
		return err
	}
	for _, t := range trials {
		r.stage("simulating " + t.name)
		if settings.WriteResponses {
			err = r.write(ctx, t.responsesName(), func(w io.Writer) error { return t.runAndWrite(ctx, r, w) })
		} else {
			err = t.run(ctx, r, func(*adaptive.Batch, int) error { return nil })
		}
		if err != nil {
			return err
		}
	}
	if err := r.writeTable(ctx, "designs.csv", designColumns(trials)...); err != nil {
		return err
	}
	if err := r.writeTable(ctx, "exposure.csv", exposureColumns(trials)...); err != nil {
		return err
	}
	r.summariseTrials(trials)
	designs := mapped(trials, func(t *trial) page.Design { return page.Design{Name: t.name, Result: t.Result} })
	if err := r.writePage(ctx, page.Adaptive(designs), r.job.Items); err != nil {
		return err
	}
	return r.publish(ctx)
}

// run hands visit each batch, with the number of tests before it.
func (t *trial) run(ctx context.Context, r *run, visit func(batch *adaptive.Batch, before int) error) (err error) {
	settings, done := r.job.Adaptive, 0
	t.Result, err = t.study.Run(ctx, settings.Abilities, settings.Replications, func(batch *adaptive.Batch) error {
		done += len(batch.Answers)
		r.progress.Shards(done, len(settings.Abilities)*settings.Replications)
		return visit(batch, done-len(batch.Answers))
	})
	return err
}

// runAndWrite writes the answers as a long file, in the items' own codes.
func (t *trial) runAndWrite(ctx context.Context, r *run, w io.Writer) error {
	spellings, missing := make([]simulate.Spelling, len(t.rows)), slices.Concat(r.job.Data.Omitted, r.job.Data.NotPresented)
	for i, row := range t.rows {
		spellings[i] = simulate.NewSpelling(row, t.study.Truths[i].Categories(), r.job.Model.Alternatives, missing)
	}
	file, random := arrowio.NewJoiner(w, arrowio.CSV), rand.New(rand.NewPCG(r.job.Seed, 0))
	if err := t.run(ctx, r, func(batch *adaptive.Batch, before int) error {
		var ids []int
		var items, codes []string
		for n, answers := range batch.Answers {
			for _, given := range answers {
				spelling := spellings[given.Item]
				ids, items = append(ids, before+n+1), append(items, t.rows[given.Item].Name)
				codes = append(codes, spelling.Texts[spelling.Code(random, given.Category)])
			}
		}
		part, err := arrowio.Encode(arrowio.CSV, []arrowio.Column{
			arrowio.IntColumn("id", ids), arrowio.StringColumn("item", items), arrowio.StringColumn("response", codes),
			arrowio.FloatColumn("theta", slices.Repeat([]float64{batch.Ability}, len(ids)), arrowio.Exact),
		})
		if err != nil {
			return err
		}
		return file.Add(part)
	}); err != nil {
		return err
	}
	return file.Close()
}

func designColumns(trials []*trial) []arrowio.Column {
	var names []string
	var rows []adaptive.Row
	for _, t := range trials {
		names, rows = append(names, slices.Repeat([]string{t.name}, len(t.Rows))...), append(rows, t.Rows...)
	}
	values := []arrowio.Column{
		arrowio.StringColumn("design", names),
		arrowio.FloatColumn("theta", mapped(rows, func(row adaptive.Row) float64 { return row.Ability }), arrowio.Exact),
	}
	var errors []arrowio.Column
	add := func(name string, of func(adaptive.Row) adaptive.Figure) {
		values = append(values, arrowio.FloatColumn(name, mapped(rows, func(row adaptive.Row) float64 { return of(row).Value }), score.Decimals))
		errors = append(errors, arrowio.FloatColumn("se_"+name, mapped(rows, func(row adaptive.Row) float64 { return of(row).SE }), score.Decimals))
	}
	add("bias", func(row adaptive.Row) adaptive.Figure { return row.Bias })
	add("rmse", func(row adaptive.Row) adaptive.Figure { return row.RMSE })
	add("mean_se", func(row adaptive.Row) adaptive.Figure { return row.MeanSE })
	add("coverage", func(row adaptive.Row) adaptive.Figure { return row.Coverage })
	add("mean_length", func(row adaptive.Row) adaptive.Figure { return row.MeanLength })
	exhausted := arrowio.FloatColumn("exhausted", mapped(rows, func(row adaptive.Row) float64 { return row.Exhausted }), score.Decimals)
	return append(append(values, exhausted), errors...)
}

func exposureColumns(trials []*trial) []arrowio.Column {
	var designs, items []string
	var shares []float64
	for _, t := range trials {
		for i, row := range t.rows {
			designs, items, shares = append(designs, t.name), append(items, row.Name), append(shares, t.Exposure[i])
		}
	}
	return []arrowio.Column{arrowio.StringColumn("design", designs), arrowio.StringColumn("item", items), arrowio.FloatColumn("exposure", shares, score.Decimals)}
}

// summariseTrials gives each design a line, over all abilities alike.
func (r *run) summariseTrials(trials []*trial) {
	settings := r.job.Adaptive
	tests := len(settings.Abilities) * settings.Replications
	r.record.Examinees = int64(tests)
	r.summary.Verdict = fmt.Sprintf("Tried %s on %s, with seed %d.", report.Count(len(trials), "design"), report.Count(tests, "simulated examinee"), r.job.Seed)
	var table [][]string
	for _, t := range trials {
		var bias, square, reported, coverage, length, exhausted float64
		share := 1 / float64(len(t.Rows))
		for _, row := range t.Rows {
			bias, square = bias+share*math.Abs(row.Bias.Value), square+share*row.RMSE.Value*row.RMSE.Value
			reported, coverage = reported+share*row.MeanSE.Value, coverage+share*row.Coverage.Value
			length, exhausted = length+share*row.MeanLength.Value, exhausted+share*row.Exhausted
		}
		table = append(table, []string{t.name, brief(bias), brief(math.Sqrt(square)), brief(reported), brief(coverage), report.Number(length, 1)})
		if exhausted > 0 {
			r.warn("under the design %q, %s of %s exhausted the pool before the stopping rule was met",
				t.name, report.Number(exhausted*float64(tests), 0), report.Count(tests, "test"))
		}
	}
	r.summary.Table([]string{"design", "mean |bias|", "rmse", "mean se", "coverage", "length"}, table)
}

// brief keeps a figure short even where an estimator has run off.
func brief(figure float64) string {
	if math.Abs(figure) < 1000 {
		return report.Number(figure, 3)
	}
	return fmt.Sprintf("%.1e", figure)
}
