package mstep_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func allFree(e mstep.Estimates) (rules mstep.Rules) {
	for _, it := range e.Items {
		var rule mstep.ItemRule
		for c := range it.Coefficients {
			rule.Free = append(rule.Free, c)
		}
		rules.Items = append(rules.Items, rule)
	}
	rules.Groups = slices.Repeat([]mstep.GroupRule{{Free: []int{mstep.Mean, mstep.Spread}}}, len(e.Populations))
	return rules
}

// By Fisher's identity the M-step's gradient is that of the marginal likelihood, so
// this checks every analytic gradient: all models, holds, priors, groups and guessing.
func TestGradientMatchesFiniteDifferencesOfTheMarginalLikelihood(t *testing.T) {
	e := mstep.Estimates{
		Items:       itemtest.Mixed(rand.New(rand.NewPCG(1, 1)), 36, item.Models()...),
		Populations: []grid.Normal{{Mean: 0.1, SD: 0.9}, {Mean: 0.6, SD: 1.2}},
		Guessing:    grid.Guessing{Mean: 0.2, Concentration: 12, Slope: -0.3},
	}
	rules := allFree(e)
	rules.Guessing.Free = []int{mstep.Mean, mstep.Spread, mstep.Slope}
	rules.Groups[1].Imagined, rules.Groups[1].Towards = 3, grid.Standard
	for i := range 12 {
		rules.Items[12+i].Free = slices.Delete(rules.Items[12+i].Free, 1, 2) // hold a b, which ties its intercept to the slope
		rules.Items[12+i].Priors = mstep.Priors{A: mstep.Density{Family: mstep.LogNormal, Second: 0.5}, C: mstep.Density{Family: mstep.Beta, First: 4, Second: 16}}
		rules.Items[24+i].Priors.B = mstep.Density{Family: mstep.Normal, First: 0.3, Second: 2}
		rules.Items[24+i].Stabiliser = mstep.Stabiliser{Weight: 2, Centre: 0.4, Unit: 1.1, Shape: -1}
	}
	shard := simulate.Design{Items: e.Items, Populations: e.Populations, Guessing: e.Guessing, Missing: 0.5, Seed: 1}.Draw(60).Shard
	patterns := estep.Pack(shard, estep.LayoutOf(2, e.Items))
	at := func(e mstep.Estimates) (float64, []float64) {
		request := estep.Request{Items: e.Items, Populations: e.Populations, Grid: grid.Hermite(grid.Standard, 7).WithGuessing(e.Guessing, 3), Mass: 60}
		counts, objective := estep.NewTables(request).Count(patterns), mstep.Objective{Rules: rules, Grid: request.Grid}
		objective.Groups, objective.Items = counts.Split(request)
		step := objective.Maximise(e)
		return counts.LogLikelihood() + step.LogPrior, step.Gradient
	}
	const h = 1e-5
	_, gradient := at(e)
	for place, got := range gradient {
		vector := rules.Vector(e)
		vector[place] += h
		up, _ := at(rules.With(e, vector))
		vector[place] -= 2 * h
		down, _ := at(rules.With(e, vector))
		if want := (up - down) / (2 * h); !(math.Abs(got-want) <= 1e-5*(1+math.Abs(want))) {
			t.Errorf("place %d: gradient %.9g, want %.9g", place, got, want)
		}
	}
}

// Counts that are exactly the expected ones must lead back to the truth.
func TestMaximiseFindsTheTruthBehindExactCounts(t *testing.T) {
	truth := mstep.Estimates{
		Items:       itemtest.Mixed(rand.New(rand.NewPCG(2, 1)), 24, item.Models()...),
		Populations: []grid.Normal{{Mean: 0.4, SD: 1.2}},
	}
	g := grid.Even(-6, 6, 31).WithGuessing(grid.ChanceGuessing(5), 4)
	objective, seen := mstep.Objective{Rules: allFree(truth), Grid: g}, make([]float64, g.Size())
	for n := range seen {
		seen[n] = 1e5 * g.Weights(truth.Populations[0])[n/g.Levels] * g.GuessingWeights[n]
	}
	objective.Groups = [][]float64{seen}
	start := mstep.Estimates{Populations: []grid.Normal{grid.Standard}}
	for _, it := range truth.Items {
		counts, totals := make([][]float64, it.Categories), make([]float64, it.Categories)
		for n, examinees := range seen {
			for x, p := range it.Probabilities(g.Abilities[n/g.Levels], g.Guessing[n]) {
				counts[x], totals[x] = append(counts[x], examinees*p), totals[x]+examinees*p
			}
		}
		objective.Items, start.Items = append(objective.Items, counts), append(start.Items, item.Start(it.Model, 1, totals, 0.2))
	}
	for range 4 {
		step := objective.Maximise(start)
		if start = objective.Rules.With(start, step.Next); len(step.Needed) > 0 {
			t.Fatalf("sound items seem to run off: %v", step.Needed)
		}
	}
	if gap := floats.Distance(objective.Rules.Vector(start), objective.Rules.Vector(truth), math.Inf(1)); !(gap < 1e-8) {
		t.Errorf("the estimates are %g from the truth", gap)
	}
}
