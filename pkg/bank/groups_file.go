package bank

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A groupColumn is a column of estimates in the groups table.
type groupColumn struct {
	name     string
	rule     rule
	guessing bool
	of       func(*Group) *Estimate
}

// A population outside these bounds is on a reporting scale, not on the items'.
var (
	location = rule{"a number between -100 and 100, on the scale of the items", func(x float64) bool { return math.Abs(x) < 100 }}
	spread   = rule{"a number above 0 and below 100, on the scale of the items", func(x float64) bool { return x > 0 && x < 100 }}
	share    = rule{"a number above 0 and below 1", func(x float64) bool { return x > 0 && x < 1 }}
)

var groupColumns = []groupColumn{
	{"mean", location, false, func(g *Group) *Estimate { return &g.Mean }},
	{"sd", spread, false, func(g *Group) *Estimate { return &g.SD }},
	{"guessing_mean", share, true, func(g *Group) *Estimate { return &g.GuessingMean }},
	{"guessing_concentration", positive, true, func(g *Group) *Estimate { return &g.GuessingConcentration }},
	{"guessing_slope", finite, true, func(g *Group) *Estimate { return &g.GuessingSlope }},
}

// ReadGroups reads and checks a groups table. Of the defaults it takes the encoding.
func ReadGroups(ctx context.Context, store storage.Store, path string, defaults Defaults) (*Groups, error) {
	s, err := openSheet(ctx, store, path, defaults.Encoding, "group")
	if err != nil {
		return nil, err
	}
	if len(s.Rows) == 0 || len(s.Rows) > answer.MaxGroups+1 {
		return nil, &problem.Problem{File: path, Cause: fmt.Sprintf("it has %d groups", len(s.Rows)),
			Remedy: fmt.Sprintf("give from 1 to %d", answer.MaxGroups)}
	}
	groups, seen := &Groups{File: path}, map[string]int{}
	for n := range s.Rows {
		group := readGroup(s, n, seen)
		if own, has := group.guessing(); has {
			if shared, has := groups.Guessing(); has && own != shared {
				s.refuse(n, "guessing_mean", "the guessing columns differ from an earlier row's", "all groups share them: give one set of values")
			}
		}
		groups.Rows = append(groups.Rows, group)
	}
	if err := s.problems.Err(); err != nil {
		return nil, err
	}
	return groups, nil
}

func readGroup(s *sheet, n int, seen map[string]int) Group {
	group := Group{Name: s.name(n, "group", seen)}
	group.Examinees, _ = s.number(n, "examinees", count)
	before := s.faults()
	given := map[string]bool{}
	for _, column := range groupColumns {
		*column.of(&group), given[column.name] = s.estimate(n, column.name, column.rule)
	}
	needed := []string{"mean", "sd"}
	if given["guessing_mean"] || given["guessing_concentration"] || group.GuessingSlope.Value != 0 {
		needed = append(needed, "guessing_mean", "guessing_concentration")
	}
	for _, name := range needed {
		if !given[name] && s.faults() == before {
			s.refuse(n, name, "the group "+quote(group.Name)+" has no "+name, "give it")
		}
	}
	return group
}

// Write writes the table as CSV, so that each number reads back exactly.
func (g *Groups) Write(w io.Writer) error {
	out := columns[Group]{rows: g.Rows}
	out.text("group", func(g *Group) string { return g.Name })
	out.number("examinees", func(g *Group) float64 { return ifKnown(g.Examinees) })
	for _, column := range groupColumns {
		out.estimate(column.name, func(g *Group) (Estimate, bool) {
			_, guesses := g.guessing()
			return *column.of(g), guesses || !column.guessing
		})
	}
	return out.write(w)
}
