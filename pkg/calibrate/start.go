package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Check returns the problem for which [Fit] would refuse the design, if there is one.
func (d Design) Check() error {
	_, _, err := d.start()
	return err
}

// start returns the first estimates, and the rules for them.
func (d Design) start() (mstep.Estimates, mstep.Rules, error) {
	e, rules := mstep.Estimates{Guessing: d.Guessing}, mstep.Rules{}
	if _, mass := d.masses(); len(d.Items) == 0 || !(mass > 0) {
		return e, rules, problem.New("there are no answers to calibrate", "check the data")
	}
	var problems problem.List
	for _, spec := range d.Items {
		it, rule, err := d.startItem(spec, grid.Standard)
		if err != nil {
			problems.Add(problem.Problem{Cause: fmt.Sprintf("item %q: %v", spec.Name, err), Remedy: "correct the items table or the job's model"})
		}
		e.Items, rules.Items = append(e.Items, it), append(rules.Items, rule)
	}
	if err := problems.Err(); err != nil {
		return e, rules, err
	}
	scale, population := d.scale(e, rules), d.anchorPopulation(e, rules)
	for i, spec := range d.Items {
		if population != grid.Standard {
			e.Items[i], _, _ = d.startItem(spec, population) // it was checked above
		}
	}
	for g, group := range d.Groups {
		var rule mstep.GroupRule
		if group.Mass > 0 && (g != d.Reference || scale.locationHeld) {
			rule.Free = append(rule.Free, mstep.Mean)
		}
		if group.Mass > 0 && (g != d.Reference || scale.unitHeld) {
			rule.Free = append(rule.Free, mstep.Spread)
		}
		rule.Towards = population
		e.Populations, rules.Groups = append(e.Populations, population), append(rules.Groups, rule)
	}
	for coordinate, free := range [...]bool{d.EstimateGuessing.Mean, d.EstimateGuessing.Concentration, d.EstimateGuessing.Slope} {
		if free && d.hasPersonalGuessing() {
			rules.Guessing.Free = append(rules.Guessing.Free, coordinate)
		}
	}
	return e, rules, d.identified(rules)
}

func (d Design) hasPersonalGuessing() bool {
	return slices.ContainsFunc(d.Items, func(it Item) bool { return it.Model.Traits().PersonalGuessing && it.answered() })
}

func (it Item) answered() bool { return floats.Sum(it.Counts) > 0 }

// startItem takes an item's given values, and the rest from its counts.
func (d Design) startItem(spec Item, population grid.Normal) (item.Item, mstep.ItemRule, error) {
	traits, rule := spec.Model.Traits(), mstep.ItemRule{Answered: spec.Answered, Priors: d.Priors}
	chance := d.Guessing.Mean
	if spec.Model == item.ThreePL {
		chance = 1 / float64(cmp.Or(spec.Alternatives, 5))
	}
	it := item.Start(spec.Model, cmp.Or(spec.D, 1), spec.Counts, chance).Rescaled(population.SD, population.Mean)
	if traits.UnitSlope {
		it.Coefficients[0] = it.D
	}
	var given []item.Parameter
	for c, name := range traits.ParameterNames(it.Categories) {
		held := slices.Contains(spec.Held, name) || !spec.answered()
		at := slices.IndexFunc(spec.Given, func(p item.Parameter) bool { return p.Name == name })
		switch {
		case traits.UnitSlope && name == "a":
			continue
		case !held:
			rule.Free = append(rule.Free, c)
		case at < 0 && spec.answered():
			return it, rule, fmt.Errorf("%s is held, but has no value", name)
		}
		if at >= 0 && (held || d.usableStart(spec.Given[at])) {
			given = append(given, spec.Given[at])
		}
	}
	if spec.Model == item.ThreePL && slices.Contains(rule.Free, 2) && rule.Priors.C.Family == mstep.Flat {
		if spec.Alternatives == 0 {
			return it, rule, errors.New("estimating c needs model.alternatives, or model.priors.c")
		}
		rule.Priors.C = mstep.Density{Family: mstep.Beta, First: 20 * chance, Second: 20 * (1 - chance)}
	}
	if traits.PersonalGuessing && !(d.Guessing.Mean > 0 && d.Guessing.Mean < 1 && d.Guessing.Concentration > 0) {
		return it, rule, errors.New("personal guessing needs model.alternatives, or a groups table")
	}
	if len(given) == 0 {
		return it, rule, nil
	}
	it, err := it.With(given)
	return it, rule, err
}

// usableStart leaves out starting values on or beyond the edge of what can be estimated.
func (d Design) usableStart(p item.Parameter) bool {
	switch p.Name {
	case "a":
		return p.Value > 0 || p.Value < 0 && d.Priors.A.Family != mstep.LogNormal
	case "c":
		return p.Value > 1e-3
	default:
		return true
	}
}

// anchorPopulation guesses where the examinees are on the anchors' scale, so that a
// bank on any scale, 500 ± 100 say, starts near the answer.
func (d Design) anchorPopulation(e mstep.Estimates, rules mstep.Rules) grid.Normal {
	var mass, slope, usual, location float64
	for i, it := range e.Items {
		if spec := d.Items[i]; len(rules.Items[i].Free) == 0 && spec.answered() && !it.Model.Traits().Nominal {
			// The same counts from N(0, 1) would give this item.
			standard := item.Start(it.Model, it.D, spec.Counts, d.Guessing.Mean)
			steps, weight := float64(len(it.Intercepts())), floats.Sum(spec.Counts)
			mass += weight * it.Slope() * it.Slope()
			slope, usual = slope+weight*math.Abs(it.Slope()), usual+weight*standard.Slope()
			location += weight * it.Slope() * (floats.Sum(standard.Intercepts()) - floats.Sum(it.Intercepts())) / steps
		}
	}
	if !(mass > 0) {
		return grid.Standard
	}
	return grid.Normal{Mean: location / mass, SD: usual / slope}
}
