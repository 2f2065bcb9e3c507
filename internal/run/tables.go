package run

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

func (r *run) tableDefaults() bank.Defaults {
	return bank.Defaults{Model: r.job.Model.Default, D: r.job.Model.Scale, Encoding: r.job.Data.Encoding}
}

// readItems reads an items table as an input. No path gives an empty table.
func (r *run) readItems(ctx context.Context, path string) (*bank.Table, error) {
	if path == "" {
		return &bank.Table{}, nil
	}
	r.reads(path)
	return bank.Read(ctx, r.store, path, r.tableDefaults())
}

// calibrated is an items table, with its rows that have parameters and their items.
type calibrated struct {
	table *bank.Table
	rows  []*bank.Row
	items []item.Item
}

// names finds the position of a row that has parameters.
func (c calibrated) names() response.NameIndex {
	return response.IndexNames(mapped(c.rows, func(row *bank.Row) string { return row.Name }))
}

// readCalibrated reads the items table that a key of the job names, and
// refuses one without an item of the given uses that has parameters.
func (r *run) readCalibrated(ctx context.Context, key, path string, uses ...bank.Use) (c calibrated, err error) {
	if path == "" {
		return c, problem.New(r.command+" needs an items table with parameters", "set "+key)
	}
	if c.table, err = r.readItems(ctx, path); err != nil {
		return c, err
	}
	if c.rows, c.items, err = c.table.Calibrated(uses...); err == nil && len(c.items) == 0 {
		err = &problem.Problem{File: path, Cause: "no item whose use is " + strings.Join(mapped(uses, bank.Use.String), " or ") + " has parameters",
			Remedy: "give " + key + " the items.csv of a calibration"}
	}
	return c, err
}

// readGroups reads the job's groups table, or else the groups.csv beside its
// items table. With neither it returns N(0, 1), in a table whose File is empty.
func (r *run) readGroups(ctx context.Context) (*bank.Groups, error) {
	path := r.job.Groups
	if path == "" {
		path = storage.Join(storage.Dir(r.job.Items), "groups.csv")
		if _, err := r.store.Stat(ctx, path); errors.Is(err, fs.ErrNotExist) {
			return &bank.Groups{Rows: []bank.Group{{Name: bank.Pooled, SD: bank.Estimate{Value: 1}}}}, nil
		} else if err != nil {
			return nil, err
		}
	}
	r.reads(path)
	return bank.ReadGroups(ctx, r.store, path, r.tableDefaults())
}

// groupsSource says, for a summary, where a result of readGroups came from.
func groupsSource(groups *bank.Groups) string {
	if groups.File == "" {
		return "as there is no groups table"
	}
	return "from " + shortPath(groups.File)
}

// guessingFor returns the distribution of guessing levels that calibrated
// items need: zero if they need none, else the groups table's, else chance.
func (r *run) guessingFor(items []item.Item, groups *bank.Groups) (grid.Guessing, error) {
	if !score.HasGuessing(items) {
		return grid.Guessing{}, nil
	}
	if guessing, has := groups.Guessing(); has {
		return guessing, nil
	}
	if r.job.Model.Alternatives == 0 {
		return grid.Guessing{}, problem.New("personal guessing items need a distribution of guessing levels",
			"set model.alternatives (--alternatives), or set groups to the groups.csv of their calibration")
	}
	return grid.ChanceGuessing(r.job.Model.Alternatives), nil
}
