package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Calibrate estimates items and populations, and scores the examinees.
var Calibrate = Command{
	Name: "calibrate", Arguments: "[FILE...]", Key: "data.files", Shortcuts: dataShortcuts,
	Short: "Estimate items and populations, then score and diagnose",
	Long: `Estimates the items and the groups' abilities by marginal maximum likelihood, and
scores every examinee. The items.csv that it writes can be the next run's --items.
A run that was cut short carries on where it was when the same job is started again.`,
	Example: `  coordinator calibrate responses.csv --model 2pl --id student
  coordinator calibrate options.csv --model personal-guessing --items key.csv --alternatives 5
  coordinator calibrate --config job.yaml --set nats.url=nats://nats:4222`,
	do: runCalibrate,
}

const (
	itemsFile  = "items.csv"
	groupsFile = "groups.csv"
)

// A calibration is what the stages of calibrate hand on to each other.
type calibration struct {
	*run
	*data

	table  *bank.Table  // the items table as given, and after tabulate as written
	groups *bank.Groups // likewise

	guessingSource string // for the summary: the groups table that gave the guessing distribution, if one did

	items  []response.Item // those in the fit, as design, view and result number them
	design calibrate.Design
	view   *work.View
	result *calibrate.Result
	tied   int // through how many items the result was linked to the bank; 0 if it was not

	comparisons []diagnose.Comparison
	diagnosis   *diagnose.Result            // nil if diagnostics are off
	released    map[int]diagnose.ItemResult // by item: the anchors that were freed, as they were found
}

func runCalibrate(ctx context.Context, r *run) error {
	c := &calibration{run: r}
	for _, stage := range []func(context.Context) error{c.read, c.fit, c.tie, c.diagnose, c.tabulate, c.score} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	c.summarise()
	if err := c.writeReport(ctx); err != nil {
		return err
	}
	return r.publish(ctx)
}

func (c *calibration) read(ctx context.Context) error {
	results := slices.Concat([]string{itemsFile, groupsFile}, c.scoresFiles(), c.diagnosisFiles())
	return c.prepare(ctx, results...)
}

// prepare reads the tables and the answers, and makes the design of the fit.
func (c *calibration) prepare(ctx context.Context, results ...string) (err error) {
	if c.table, err = c.readItems(ctx, c.job.Items); err != nil {
		return err
	}
	c.groups = &bank.Groups{}
	if c.job.Groups != "" || c.anchorsGuess() {
		if c.groups, err = c.readGroups(ctx); err != nil {
			return err
		}
	}
	if c.data, err = c.openData(ctx, c.table, c.purpose(), results...); err != nil {
		return err
	}
	c.items = c.book.InPlay()
	if c.view, err = work.NewView(c.book.Coding(c.items)); err != nil {
		return err
	}
	if c.comparisons, err = c.newComparisons(); err != nil {
		return err
	}
	c.design, err = c.newDesign()
	return err
}

// anchorsGuess reports whether a personal guessing item of an earlier calibration is an anchor.
// Its parameters hold only under that calibration's distribution of guessing levels.
func (c *calibration) anchorsGuess() bool {
	if storage.Dir(c.job.Items) == c.job.Output {
		return false // the groups table there is the last run's, not the bank's
	}
	return slices.ContainsFunc(c.table.Rows, func(row bank.Row) bool {
		it, _ := row.Item()
		return row.Banked() && (row.Fixed || c.purpose().FixGiven) && score.HasGuessing([]item.Item{it})
	})
}

// tabulate writes the items and groups tables.
func (c *calibration) tabulate(ctx context.Context) error {
	c.stage("writing")
	c.table, c.groups = c.itemsTable(), c.groupsTable()
	return cmp.Or(c.write(ctx, itemsFile, c.table.Write), c.write(ctx, groupsFile, c.groups.Write))
}

// score scores from the tables as they were written, so that the command score
// gives the same from the files.
func (c *calibration) score(ctx context.Context) error {
	return c.writeScores(ctx, c.data, c.scoringTable(), c.groups)
}
