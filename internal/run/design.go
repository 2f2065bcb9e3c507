package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/score"
)

func isKept(it response.Item) bool { return slices.Contains(it.Flags, response.Kept) }

// recoded reports whether the item is fitted with other categories than its row has.
func recoded(it response.Item) bool {
	return it.Row.Codes != nil && !slices.EqualFunc(it.Codes, it.Row.Codes, slices.Equal)
}

// newDesign says what is to be estimated, from the job, the tables and the answers.
func (c *calibration) newDesign() (calibrate.Design, error) {
	model, estimate := c.job.Model, c.job.Model.Guessing.Estimate
	design := calibrate.Design{
		MostAnswers: c.book.MostAnswers, Weighted: c.book.Weighted, Priors: priors(model.Priors), Grid: c.gridSettings(),
		EstimateGuessing: calibrate.GuessingParts{
			Mean: slices.Contains(estimate, "mean"), Concentration: slices.Contains(estimate, "concentration"), Slope: slices.Contains(estimate, "slope"),
		},
	}
	newD, models := c.table.NewD(model.Scale), make([]item.Item, len(c.items))
	for i, it := range c.items {
		design.Items = append(design.Items, designItem(it, newD, model.Alternatives))
		models[i].Model = design.Items[i].Model
	}
	if model.Default != "" && !slices.ContainsFunc(c.book.Items, func(it response.Item) bool { return strings.EqualFold(it.Model, model.Default) }) {
		c.warn("no item has the model %s, since the items table gives each its own", model.Default)
	}
	for _, group := range c.book.Groups {
		design.Groups = append(design.Groups, calibrate.Group{Name: group.Name, Examinees: group.Examinees, Mass: group.Mass})
	}
	var err error
	if design.Reference, err = referenceGroup(c.book.Groups, model.ReferenceGroup); err != nil {
		return design, err
	}
	if design.Guessing, err = c.guessingFor(models, c.groups); len(estimate) > 0 && !score.HasGuessing(models) {
		return design, problem.New("model.guessing.estimate is set, but no item in the fit has the model personal-guessing", "remove the key, or change the model")
	}
	return design, err
}

func designItem(it response.Item, newD float64, alternatives int) calibrate.Item {
	model, _ := item.Lookup(it.Model) // an item in play has one
	spec := calibrate.Item{
		Name: it.Name, Model: model, D: cmp.Or(it.Row.D, newD), Answered: it.Answered, Counts: it.Counts,
		Alternatives: cmp.Or(it.Row.Alternatives, alternatives),
	}
	for _, given := range it.Row.Given() {
		if given.Name != "a" && recoded(it) {
			continue // it belongs to other categories
		}
		spec.Given = append(spec.Given, given)
		if it.Anchor || it.Row.Holds(given.Name) {
			spec.Held = append(spec.Held, given.Name)
		}
	}
	return spec
}

// findReference returns the group of that name, or without a name the first; -1 unless it counts.
func findReference(groups []response.Group, name string) int {
	if name == "" {
		return slices.IndexFunc(groups, func(g response.Group) bool { return g.Mass > 0 })
	}
	if at, found := response.IndexNames(response.Names(groups)).Find(name); found && groups[at].Mass > 0 {
		return at
	}
	return -1
}

func referenceGroup(groups []response.Group, name string) (int, error) {
	at := findReference(groups, name)
	if at < 0 {
		return 0, problem.New(fmt.Sprintf("model.reference_group is %q, but no examinee who counts is in that group", name),
			"set data.group, and name one of its groups: "+report.Names(response.Names(groups)))
	}
	return at, nil
}

func priors(given job.Priors) mstep.Priors {
	density := func(family mstep.Family, pair job.Pair) mstep.Density {
		if !pair.IsSet() {
			return mstep.Density{}
		}
		return mstep.Density{Family: family, First: pair[0], Second: pair[1]}
	}
	return mstep.Priors{
		A: cmp.Or(density(mstep.LogNormal, given.A.Lognormal), density(mstep.Normal, given.A.Normal)),
		B: density(mstep.Normal, given.B.Normal),
		C: density(mstep.Beta, given.C.Beta),
	}
}

func (r *run) gridSettings() grid.Settings {
	given := r.job.Grid
	return grid.Settings{Rule: grid.Rule(given.Ability.Rule), Abilities: given.Ability.Nodes, Levels: given.Guessing.Nodes}
}
