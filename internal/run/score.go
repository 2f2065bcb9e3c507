package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// Score scores examinees from a calibrated items table.
var Score = Command{
	Name: "score", Arguments: "[FILE...]", Key: "data.files", Shortcuts: dataShortcuts,
	Short: "Score examinees from a calibrated items table",
	Long: `Scores every examinee from the parameters in an items table, and estimates nothing
else. Given the items.csv of a calibration, it finds the groups.csv beside it and
gives the scores that calibrate gave.`,
	Example: `  coordinator score responses.csv --items calibration/items.csv --id student
  coordinator score --config job.yaml --set 'scores.estimators=[eap, wle, sum]'`,
	do: runScore,
}

func runScore(ctx context.Context, r *run) error {
	files := r.scoresFiles()
	if files == nil {
		return problem.New("the job asks for no score", "list some scores.estimators, or set scores.plausible_values")
	}
	test, err := r.readCalibrated(ctx, "items", r.job.Items, bank.Score)
	if err != nil {
		return err
	}
	groups, err := r.readGroups(ctx)
	if err != nil {
		return err
	}
	if err := r.describePriors(test, groups); err != nil { // and so refuse them before any answer is read
		return err
	}
	purpose := r.purpose()
	purpose.Score = true
	d, err := r.openData(ctx, test.table, purpose, files...)
	if err != nil {
		return err
	}
	if err := r.writeScores(ctx, d, test.table, groups); err != nil {
		return err
	}
	r.summary.Verdict = fmt.Sprintf("Scored %s from a table of %s.", report.Count(r.record.Examinees, "examinee"), report.Count(len(test.items), "item"))
	return r.publish(ctx)
}

// describePriors says which scores are given, and what they assume.
func (r *run) describePriors(test calibrated, groups *bank.Groups) error {
	settings, names := r.job.Scores, r.job.Scores.Estimators
	if settings.PlausibleValues > 0 {
		names = append(slices.Clip(names), report.Count(settings.PlausibleValues, "plausible value"))
	}
	r.summary.Fact("Scores", "%s", strings.Join(names, ", "))
	pooled, err := groups.PooledNormal()
	if err != nil {
		return err
	}
	switch {
	case settings.Prior == "group" && r.job.Data.Group != "":
		r.summary.Fact("Prior", "each examinee's group, %s", groupsSource(groups))
	case groups.File == "":
		r.summary.Fact("Prior", "N(0, 1), %s", groupsSource(groups))
	default:
		r.summary.Fact("Prior", "mean %s, sd %.3f, %s", report.Number(pooled.Mean, 3), pooled.SD, groupsSource(groups))
	}
	guessing, err := r.guessingFor(test.items, groups)
	if score.HasGuessing(test.items) {
		source := groupsSource(groups)
		if _, given := groups.Guessing(); !given {
			source = "from model.alternatives"
		}
		r.summary.Fact("Guessing", "mean %.3f, concentration %.1f, slope on ability %.3f, %s", guessing.Mean, guessing.Concentration, guessing.Slope, source)
	}
	return err
}
