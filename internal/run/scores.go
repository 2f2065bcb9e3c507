package run

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// scoresFiles names what writeScores writes: nothing if the job wants no score.
func (r *run) scoresFiles() []string {
	if len(r.job.Scores.Estimators) == 0 && r.job.Scores.PlausibleValues == 0 {
		return nil
	}
	files := []string{"scores." + r.job.Scores.Format}
	if slices.Contains(r.job.Scores.Estimators, string(score.Sum)) {
		files = append(files, conversionFile)
	}
	return files
}

// writeScores scores every examinee from an items table and a groups table.
func (r *run) writeScores(ctx context.Context, d *data, table *bank.Table, groups *bank.Groups) error {
	files := r.scoresFiles()
	if files == nil {
		return nil
	}
	r.stage("scoring")
	request, rows, err := r.scoresRequest(d.book, table, groups)
	if err != nil {
		return err
	}
	if request.Scoring.Wants(score.Sum) {
		forms, err := d.formsOf(rows)
		if err != nil {
			return err
		}
		if err := r.writeTable(ctx, conversionFile, conversionColumns(request, forms)...); err != nil {
			return err
		}
	}
	return r.write(ctx, files[0], func(w io.Writer) error {
		scored, err := work.WriteScores(ctx, d.passes, request, w)
		if scored.Unanswered > 0 {
			r.warn("scores are empty for %s without an answer to an item that counts", report.Count(scored.Unanswered, "examinee"))
		}
		return err
	})
}

// scoresRequest also returns the row of each item that counts. Those that nobody
// answered are among them, so that no score depends on who else is in the file.
func (r *run) scoresRequest(book *response.Codebook, table *bank.Table, groups *bank.Groups) (work.ScoresRequest, []*bank.Row, error) {
	settings := r.job.Scores
	request := work.ScoresRequest{Groups: response.Names(book.Groups), Format: arrowio.Format(settings.Format), Scoring: score.Request{
		GroupPriors: settings.Prior == "group", Grid: r.gridSettings(),
		Scale: score.Scale(settings.Scale), PlausibleValues: settings.PlausibleValues, Seed: r.job.Seed,
	}}
	scoring := &request.Scoring
	for _, name := range settings.Estimators {
		scoring.Estimators = append(scoring.Estimators, score.Estimator(name))
	}
	var counted []response.Item
	var rows []*bank.Row
	places := table.Index()
	for _, it := range book.Items {
		if at, listed := places[it.Name]; listed && table.Rows[at].Use == bank.Score {
			if calibrated, has := table.Rows[at].Item(); has {
				counted, rows, scoring.Items = append(counted, it), append(rows, &table.Rows[at]), append(scoring.Items, calibrated)
			}
		}
	}
	var err error
	if request.View, err = work.NewView(book.Coding(counted)); err != nil {
		return request, nil, err
	}
	err = r.setPriors(scoring, request.Groups, groups)
	return request, rows, err
}

// setPriors takes the populations from a groups table: the pooled one, and
// those of the named groups where the request needs them.
func (r *run) setPriors(request *score.Request, names []string, groups *bank.Groups) (err error) {
	if request.Prior, err = groups.PooledNormal(); err != nil {
		return err
	}
	if request.Guessing, err = r.guessingFor(request.Items, groups); err != nil {
		return err
	}
	if r.job.Data.Group == "" || !request.GroupPriors && request.PlausibleValues == 0 {
		return nil
	}
	var problems problem.List
	rows, present := response.IndexNames(mapped(groups.Rows, func(g bank.Group) string { return g.Name })), map[int]bool{}
	for _, name := range names {
		at, listed := rows.Find(name)
		if !listed {
			problems.Add(problem.Problem{File: groups.File, Value: name,
				Cause:  fmt.Sprintf("the group %q has no population, which plausible values and scores.prior: group need", name),
				Remedy: "set groups to a table that lists it, or leave out data.group"})
			continue
		}
		request.Groups, present[at] = append(request.Groups, groups.Rows[at].Normal()), true
	}
	// The grid then covers the same populations, whichever of them a file holds.
	for at, group := range groups.Rows {
		if !present[at] && group.Name != bank.Pooled {
			request.Groups = append(request.Groups, group.Normal())
		}
	}
	return problems.Err()
}
