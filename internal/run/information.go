package run

import (
	"context"
	"fmt"
	"math"

	"github.com/thetagrid/thetagrid/internal/page"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// Information describes how well an items table measures.
var Information = Command{
	Name:      "information",
	Shortcuts: []Shortcut{itemsShortcut},
	Short:     "Tabulate the information and the bias of a test",
	Long: `Takes the scored items of an items table as one test. At each ability it gives the
test information, the bias of the maximum likelihood estimate, and Samejima's two
modified information functions, Υ and Ξ.`,
	Example: "  coordinator information --items items.csv --set information.step=0.25",
	do:      runInformation,
}

func runInformation(ctx context.Context, r *run) error {
	test, err := r.readCalibrated(ctx, "items", r.job.Items, bank.Score)
	if err != nil {
		return err
	}
	var guessing grid.Guessing
	if score.HasGuessing(test.items) {
		groups, err := r.readGroups(ctx)
		if err != nil {
			return err
		}
		if guessing, err = r.guessingFor(test.items, groups); err != nil {
			return err
		}
		r.summary.Fact("Guessing", "taken as known, at its mean: %.3f at θ = 0", guessing.Mean)
	}
	if err := r.openOutput(ctx, "information.csv", reportFile); err != nil {
		return err
	}
	r.stage("tabulating")
	span := r.job.Information
	abilities := make([]float64, int((span.To-span.From)/span.Step+1e-9)+1)
	precisions, peak := make([]score.Precision, len(abilities)), 0
	for k := range abilities {
		if err := ctx.Err(); err != nil {
			return err
		}
		abilities[k] = math.Round((span.From+float64(k)*span.Step)*1e9)/1e9 + 0 // 0.3, not 0.30000000000000004
		if precisions[k] = score.PrecisionAt(test.items, abilities[k], guessing.MeanAt(abilities[k])); precisions[k].Information > precisions[peak].Information {
			peak = k
		}
	}
	column := func(name string, of func(score.Precision) float64) arrowio.Column {
		return arrowio.FloatColumn(name, mapped(precisions, of), 8)
	}
	if err := r.writeTable(ctx, "information.csv",
		arrowio.FloatColumn("theta", abilities, arrowio.Exact),
		column("information", func(p score.Precision) float64 { return p.Information }),
		column("bias", func(p score.Precision) float64 { return p.Bias }),
		column("upsilon", func(p score.Precision) float64 { return p.Upsilon }),
		column("xi", func(p score.Precision) float64 { return p.Xi }),
	); err != nil {
		return err
	}
	r.summary.Verdict = fmt.Sprintf("Described a test of %s from θ = %g to %g.", report.Count(len(test.items), "item"), abilities[0], abilities[len(abilities)-1])
	r.summary.Fact("Most precise", "at θ = %g: information %.2f, standard error %.3f",
		abilities[peak], precisions[peak].Information, 1/math.Sqrt(precisions[peak].Information))
	r.summary.Fact("MLE's bias", "%s", unbiasedStretch(abilities, precisions, peak))
	if err := r.writePage(ctx, page.Information(abilities, precisions), r.job.Items); err != nil {
		return err
	}
	return r.publish(ctx)
}

// unbiasedStretch says how far around the peak of information the bias stays small.
func unbiasedStretch(abilities []float64, precisions []score.Precision, peak int) string {
	const small = 0.1
	within := func(k int) bool { return k >= 0 && k < len(precisions) && math.Abs(precisions[k].Bias) <= small }
	if !within(peak) {
		return fmt.Sprintf("beyond ±%g even there", small)
	}
	from, to := peak, peak
	for within(from - 1) {
		from--
	}
	for within(to + 1) {
		to++
	}
	return fmt.Sprintf("within ±%g from θ = %g to %g", small, abilities[from], abilities[to])
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for n, value := range values {
		converted[n] = convert(value)
	}
	return converted
}
