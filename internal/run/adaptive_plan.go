package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// longestFileName is what common file systems allow, less room for a temporary suffix.
const longestFileName = 200

// An itemPool is an items table as designs use it: a trial that lacks only its plan.
type itemPool struct {
	trial
	pool *adaptive.Pool
}

func (r *run) planTrials(ctx context.Context) ([]*trial, error) {
	settings := r.job.Adaptive
	if r.job.Items == "" || len(settings.Designs) == 0 || len(settings.Abilities) == 0 {
		return nil, problem.New("there is nothing to try", "set items to a pool, and list some adaptive.designs and adaptive.abilities")
	}
	groups, err := r.readGroups(ctx)
	if err != nil {
		return nil, err
	}
	var truth calibrated
	if settings.Truth != "" {
		if truth, err = r.readCalibrated(ctx, "adaptive.truth", settings.Truth, bank.Score, bank.Pretest); err != nil {
			return nil, err
		}
		r.summary.Fact("Answers", "follow %s", shortPath(settings.Truth))
	}
	var trials []*trial
	pools, bayesian := map[string]*itemPool{}, false
	for _, design := range settings.Designs {
		path := cmp.Or(design.Items, r.job.Items)
		if pools[path] == nil {
			if pools[path], err = r.readPool(ctx, path, truth, groups); err != nil {
				return nil, err
			}
		}
		t := pools[path].trial
		t.name, bayesian = design.Name, bayesian || design.Estimator == string(score.EAP) || design.Estimator == string(score.MAP)
		if t.study.Plan, err = pools[path].pool.Plan(adaptiveDesign(design)); err != nil {
			return nil, &problem.Problem{File: path, Cause: fmt.Sprintf("the design %q cannot run: %v", t.name, err), Remedy: "change the design or the pool"}
		}
		if settings.WriteResponses && len(t.responsesName()) > longestFileName {
			return nil, problem.New(fmt.Sprintf("the name of the design %.40q… is too long for a file", t.name), "shorten it")
		}
		trials = append(trials, &t)
	}
	prior, err := groups.PooledNormal()
	if bayesian {
		r.summary.Fact("Prior", "mean %.3f, sd %.3f, %s", prior.Mean, prior.SD, groupsSource(groups))
	}
	return trials, err
}

func adaptiveDesign(d job.Design) adaptive.Design {
	design := adaptive.Design{
		Graded: d.Start.Graded, LowDiscrimination: d.Start.LowDiscrimination, Estimator: score.Estimator(d.Estimator),
		Randomesque: d.Select.Randomesque, UniqueMaximum: d.Select.UniqueMaximum,
		Rule: adaptive.Rule(d.Stop.Rule), SE: d.Stop.SE, MinItems: d.Stop.MinItems, MaxItems: d.Stop.MaxItems,
	}
	for _, name := range d.Select.Models {
		model, _ := item.Lookup(name) // the job has checked it
		design.Models = append(design.Models, model)
	}
	return design
}

func (r *run) readPool(ctx context.Context, path string, truth calibrated, groups *bank.Groups) (*itemPool, error) {
	believed, err := r.readCalibrated(ctx, "items", path, bank.Score)
	if err != nil {
		return nil, err
	}
	p := &itemPool{rows: slices.Clone(believed.rows), study: adaptive.Study{Pretest: r.job.Adaptive.Pretest, Seed: r.job.Seed}}
	for i := range believed.table.Rows {
		if row := &believed.table.Rows[i]; row.Use == bank.Pretest && p.study.Pretest > 0 {
			p.rows = append(p.rows, row)
		}
	}
	if count := len(p.rows) - len(believed.rows); count < p.study.Pretest {
		return nil, &problem.Problem{File: path, Cause: fmt.Sprintf("adaptive.pretest is %d, but the table has %s", p.study.Pretest, report.Count(count, "pretest item")),
			Remedy: "lower it, or add rows whose use is pretest"}
	}
	if p.study.Truths, err = r.truthsOf(path, p.rows, truth); err != nil {
		return nil, err
	}
	all := append(mapped(p.study.Truths, func(t adaptive.Truth) item.Item { return t.Item }), believed.items...)
	if p.study.Guessing, err = r.guessingFor(all, groups); err != nil {
		return nil, err
	}
	prior, err := groups.PooledNormal()
	p.pool = adaptive.NewPool(believed.items, prior, p.study.Guessing)
	return p, err
}

// truthsOf returns how each row is really answered: as the truth table says, else as its own parameters do.
func (r *run) truthsOf(path string, rows []*bank.Row, truth calibrated) ([]adaptive.Truth, error) {
	places := truth.names()
	var truths []adaptive.Truth
	var unlisted []string
	for _, row := range rows {
		own, hasOwn := row.Item()
		t := adaptive.Truth{Name: row.Name, Item: own}
		var wrong string
		if i, listed := places.Find(row.Name); listed {
			t.Item = truth.items[i]
			t.Scored, wrong = r.scoredAs(row, truth.rows[i], t.Item)
		} else if unlisted = append(unlisted, row.Name); !hasOwn {
			wrong = "has no parameters from which to draw answers"
		}
		if wrong != "" {
			return nil, &problem.Problem{File: path, Row: row.Line, Value: row.Name, Cause: fmt.Sprintf("the item %q %s", row.Name, wrong),
				Remedy: "give it a row in adaptive.truth with the same categories, or with codes among which its key is"}
		}
		truths = append(truths, t)
	}
	if truth.table != nil && len(unlisted) == len(rows) {
		return nil, &problem.Problem{File: truth.table.File, Cause: "it has none of the items of " + shortPath(path), Remedy: "give the items the same names in both tables"}
	}
	if truth.table != nil && unlisted != nil {
		r.warn("adaptive.truth lacks %s, whose answers follow %s", report.Names(unlisted), shortPath(path))
	}
	return truths, nil
}

// scoredAs returns the category that a row records for each category of its true
// item (nil: the same), or why the two do not fit.
func (r *run) scoredAs(row, trueRow *bank.Row, trueItem item.Item) (scored []uint8, wrong string) {
	categories := cmp.Or(len(row.Codes), trueItem.Categories)
	if own, has := row.Item(); has {
		categories = own.Categories
	} else if model, known := item.Lookup(cmp.Or(row.Model, r.job.Model.Default)); known && !model.Traits().Polytomous || row.Key != nil && row.Codes == nil {
		categories = 2
	}
	if categories == trueItem.Categories {
		return nil, ""
	}
	scored = make([]uint8, trueItem.Categories)
	for x, codes := range trueRow.Codes {
		for _, key := range row.Key {
			if slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, key) }) {
				scored[x] = 1
			}
		}
	}
	if trueItem.Model == item.SamejimaA && !slices.Contains(scored, 1) {
		scored[len(scored)-1] = 1 // Model A has its key last
	}
	if categories != 2 || !slices.Contains(scored, 1) {
		return nil, fmt.Sprintf("has %d categories, but %d in adaptive.truth", categories, trueItem.Categories)
	}
	return scored, ""
}
