package diagnose

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// An oracle works out the definitions one examinee at a time, with no algebra.
type oracle struct {
	*Test
	grid    grid.Grid
	shard   *answer.Shard
	answers *answer.ByExaminee
	chances [][][]float64  // by item, node and category
	moments [][][2]float64 // by item and node: the score's mean and variance
	slack   float64        // what the quadrature may miss, beside sums on the whole grid
}

func newOracle(test *Test, options *answer.Shard) *oracle {
	rule := test.chooseQuadrature()
	o := &oracle{Test: test, grid: rule.Grid, shard: options, answers: options.ByExaminee()}
	if rule.Basis != nil {
		o.slack = 5e-4
	}
	for _, it := range test.Items {
		byNode, moments := make([][]float64, o.grid.Size()), make([][2]float64, o.grid.Size())
		for n := range byNode {
			level := 0.0
			if o.grid.Guessing != nil {
				level = o.grid.Guessing[n]
			}
			byNode[n] = it.Curves.Probabilities(o.ability(n), level)
			moments[n][0], moments[n][1] = stat.PopMeanVariance(categoryScores(it.Curves), byNode[n])
		}
		o.chances, o.moments = append(o.chances, byNode), append(o.moments, moments)
	}
	return o
}

func (o *oracle) near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	near(t, name, got, want, max(tolerance, o.slack))
}

func (o *oracle) ability(node int) float64 { return o.grid.Abilities[node/o.grid.Levels] }

func (o *oracle) category(a answer.Answer) int { return o.Items[a.Item].Options[a.Category].Category }

func (o *oracle) posterior(j int, prior grid.Normal, counts func(i int) bool) []float64 {
	weights := make([]float64, o.grid.Size())
	for n := range weights {
		weights[n] = math.Exp(-math.Pow((o.ability(n)-prior.Mean)/prior.SD, 2) / 2)
		if o.grid.Guessing != nil {
			weights[n] *= o.grid.GuessingWeights[n]
		}
	}
	for _, a := range o.answers.Of(j) {
		if x := o.category(a); counts(int(a.Item)) {
			for n, chances := range o.chances[a.Item] {
				weights[n] *= chances[x]
			}
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

func (o *oracle) own(j int, counts func(i int) bool) []float64 {
	return o.posterior(j, o.Populations[o.shard.GroupOf(j)], counts)
}

func mean(posterior []float64, of func(node int) float64) (sum float64) {
	for n, weight := range posterior {
		sum += weight * of(n)
	}
	return sum
}

func everyItem(int) bool { return true }

// scoreAt returns the mean and variance of item i's score at a node.
func (o *oracle) scoreAt(i, node int) (mean, variance float64) {
	return o.moments[i][node][0], o.moments[i][node][1]
}

func (o *oracle) checkItem(t *testing.T, i int, result *Result) {
	got, scoreOf := result.Items[i], categoryScores(o.Items[i].Curves)
	var masses, scores, rests, chosen []float64
	var squares, variances, standardised float64
	curves := mat.NewDense(len(got.Options), len(o.grid.Abilities), nil)
	gaps, f := mat.NewDense(len(scoreOf), len(o.grid.Abilities), nil), make([]float64, len(o.grid.Abilities))
	for j := range o.shard.Examinees {
		at := slices.IndexFunc(o.answers.Of(j), func(a answer.Answer) bool { return int(a.Item) == i })
		if at < 0 {
			continue
		}
		a, mass := o.answers.Of(j)[at], o.shard.Mass(j)
		score, rest := scoreOf[o.category(a)], mean(o.own(j, func(l int) bool { return l != i }), o.ability)
		if result.FixedForm {
			rest = -score
			for _, other := range o.answers.Of(j) {
				rest += categoryScores(o.Items[other.Item].Curves)[o.category(other)]
			}
		}
		masses, scores, rests, chosen = append(masses, mass), append(scores, score), append(rests, rest), append(chosen, float64(1-min(a.Category, 1)))
		fromOthers := o.own(j, func(l int) bool { return l != i && (o.Items[l].Anchor || !o.hasCore()) })
		floats.AddScaled(curves.RawRowView(int(a.Category)), mass, o.grid.OverLevels(fromOthers))
		for n, weight := range o.own(j, everyItem) {
			expected, variance := o.scoreAt(i, n)
			weight, k := weight*mass, n/o.grid.Levels
			squares, variances = squares+weight*(score-expected)*(score-expected), variances+weight*variance
			standardised += weight * (score - expected) * (score - expected) / max(variance, 1e-12)
			f[k] += weight
			gaps.RawRowView(o.category(a))[k] += weight
			for x, p := range o.chances[i][n] {
				gaps.RawRowView(x)[k] -= weight * p
			}
		}
	}
	rmsd := 0.0
	for k, mass := range f {
		rmsd += math.Pow(mat.Norm(gaps.ColView(k), 2), 2) / mass / floats.Sum(f) / float64(len(scoreOf))
	}
	name := fmt.Sprintf("item %d (%s): ", i, o.Items[i].Curves.Model.Traits().Name)
	o.near(t, name+"mean", got.Mean, stat.Mean(scores, masses), 1e-8)
	o.near(t, name+"item-rest", got.ItemRest, stat.Correlation(scores, rests, masses), 1e-5)
	o.near(t, name+"the first option's item-rest", got.Options[0].ItemRest, stat.Correlation(chosen, rests, masses), 1e-5)
	o.near(t, name+"the first option's share", got.Options[0].Share, stat.Mean(chosen, masses), 1e-8)
	o.near(t, name+"infit", got.Infit, squares/variances, 1e-6)
	o.near(t, name+"outfit", got.Outfit, standardised/floats.Sum(masses), 1e-3)
	o.near(t, name+"RMSD", got.RMSD, math.Sqrt(rmsd), 1e-6)
	for n, theta := range result.Abilities {
		k := floats.NearestIdx(o.grid.Abilities, theta)
		for c, option := range got.Options {
			if math.Abs(theta-o.Pooled.Mean) < 2 {
				o.near(t, name+"plausibility", option.Plausibility[n], curves.At(c, k)/mat.Sum(curves.ColView(k)), 1e-5)
			}
		}
	}
}

// eigenvalue is that of the residual correlations, where missing residuals are 0.
func (o *oracle) eigenvalue(counts func(i int) bool) float64 {
	products := mat.NewSymDense(len(o.Items), nil)
	for j := range o.shard.Examinees {
		posterior := o.own(j, counts)
		centre := mean(posterior, o.ability)
		sd := math.Sqrt(mean(posterior, func(n int) float64 { return math.Pow(o.ability(n)-centre, 2) }))
		means, spreads := mat.NewVecDense(len(o.Items), nil), mat.NewVecDense(len(o.Items), nil)
		for _, a := range o.answers.Of(j) {
			if i := int(a.Item); counts(i) {
				expected := func(n int) float64 { e, _ := o.scoreAt(i, n); return e }
				means.SetVec(i, categoryScores(o.Items[i].Curves)[o.category(a)]-mean(posterior, expected))
				spreads.SetVec(i, mean(posterior, func(n int) float64 { return expected(n) * (o.ability(n) - centre) / sd }))
			}
		}
		products.SymRankOne(products, o.shard.Mass(j), means)
		products.SymRankOne(products, o.shard.Mass(j), spreads)
	}
	correlations := mat.NewSymDense(len(o.Items), nil)
	for i := range o.Items {
		for l := range i + 1 {
			correlations.SetSym(i, l, orElse(products.At(i, l)/math.Sqrt(products.At(i, i)*products.At(l, l)), 0))
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(correlations, false)
	return slices.Max(eigen.Values(nil))
}

func (o *oracle) reliability() float64 {
	var masses, means, variances []float64
	for j := range o.shard.Examinees {
		if slices.ContainsFunc(o.answers.Of(j), func(a answer.Answer) bool { return !o.Items[a.Item].Pretest }) {
			posterior := o.posterior(j, o.Pooled, func(i int) bool { return !o.Items[i].Pretest })
			eap := mean(posterior, o.ability)
			masses, means = append(masses, o.shard.Mass(j)), append(means, eap)
			variances = append(variances, mean(posterior, func(n int) float64 { return math.Pow(o.ability(n)-eap, 2) }))
		}
	}
	return stat.PopVariance(means, masses) / (stat.PopVariance(means, masses) + stat.Mean(variances, masses))
}

// awkward draws answers with groups, weights, frequencies, distractors and a pretest item.
func awkward(seed uint64, design simulate.Design, examinees, anchors int) (*Test, *answer.Shard) {
	random := seeded(seed)
	design.Populations, design.Guessing, design.Seed = []grid.Normal{{Mean: 0.4, SD: 1}, {Mean: -0.3, SD: 1.3}}, grid.ChanceGuessing(5), seed
	shard := design.Draw(examinees).Shard
	for range examinees {
		shard.Weight, shard.Frequency = append(shard.Weight, 0.5+random.Float64()), append(shard.Frequency, float64(random.IntN(4)))
	}
	test := trueTest(design.Items, shard)
	test.Populations, test.Pooled = design.Populations, grid.Pool(design.Populations, []float64{1, 1})
	test.Items[len(test.Items)-1].Pretest = true
	for i := range anchors {
		test.Items[i].Anchor = true
	}
	return test, withDistractors(test, shard, func(_, _ int) int { return random.IntN(3) })
}

func TestStatisticsFollowTheirDefinitions(t *testing.T) {
	for name, c := range map[string]struct {
		design  simulate.Design
		anchors int
	}{
		"a fixed form of every model": {simulate.Design{Items: itemtest.Mixed(seeded(1), 12, item.Models()...)}, 0},
		"missing answers and a core":  {simulate.Design{Items: itemtest.Mixed(seeded(2), 11, item.Models()[1:]...), Missing: 0.3}, 5},
		"sparse booklets":             {simulate.Design{Items: itemtest.Mixed(seeded(3), 24, item.TwoPL, item.Graded), Booklets: chained(24, 3), Missing: 0.05}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			test, options := awkward(4, c.design, 400, c.anchors)
			result, o := mustRun(t, test, Shard{Options: options}), newOracle(test, options)
			if result.FixedForm != (c.design.Missing == 0) {
				t.Errorf("FixedForm = %v", result.FixedForm)
			}
			for i := range test.Items {
				o.checkItem(t, i, result)
			}
			o.near(t, "reliability", result.Reliability, o.reliability(), 1e-7)
			o.near(t, "the eigenvalue", result.Dimensions.Eigenvalue, o.eigenvalue(everyItem), 1e-6)
			if c.anchors > 0 {
				o.near(t, "the core's eigenvalue", result.CoreDimensions.Eigenvalue, o.eigenvalue(func(i int) bool { return i < c.anchors }), 1e-6)
			}
		})
	}
}

func TestALongTestOnFewLevelsFollowsTheDefinitions(t *testing.T) {
	test, options := awkward(5, simulate.Design{Items: itemtest.Mixed(seeded(5), 220, item.PersonalGuessing, item.PersonalGuessing, item.TwoPL), Missing: 0.05}, 150, 100)
	result, o := mustRun(t, test, Shard{Options: options}), newOracle(test, options)
	if o.slack == 0 {
		t.Fatal("the test got no basis")
	}
	for _, i := range []int{0, 1, 101, 150, 219} {
		o.checkItem(t, i, result)
	}
	o.near(t, "reliability", result.Reliability, o.reliability(), 0)
	o.near(t, "the eigenvalue", result.Dimensions.Eigenvalue, o.eigenvalue(everyItem), 0)
}

func throughGob[T any](t *testing.T, value T) (copied T) {
	t.Helper()
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(&value); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&wire).Decode(&copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestTheOrderOfShardsChangesNoBit(t *testing.T) {
	design := simulate.Design{Items: itemtest.Mixed(seeded(1), 12, item.Models()...), Missing: 0.2}
	var test *Test
	var shards []Shard
	for seed := range uint64(3) {
		var options *answer.Shard
		test, options = awkward(seed, design, 300, 4)
		shards = append(shards, byGroup(test, options, 3))
	}
	clear(shards[1].Labels[0]) // one shard lacks a group
	shards = append(shards, Shard{Options: &answer.Shard{}, Labels: [][]uint16{nil}})
	test.Mass *= 4
	want := mustRun(t, test, shards...)
	got, err := Run(t.Context(), func(_ context.Context, request *Request) (total Sums, _ error) {
		for _, shard := range slices.Backward(shards) {
			var part Sums
			NewTables(throughGob(t, request)).Add(&part, shard)
			total.Merge(throughGob(t, part))
		}
		return total, nil
	}, test, UsualLimits())
	if err != nil {
		t.Fatal(err)
	}
	text := func(r *Result) string {
		return fmt.Sprint(r.Items, r.Alpha, r.Reliability, *r.Dimensions, *r.CoreDimensions, r.Examinees)
	}
	if text(got) != text(want) {
		t.Error("shards on workers of their own, in another order, give another result")
	}
}
