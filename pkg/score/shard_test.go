package score_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func byName(columns []score.Column) map[string][]float64 {
	values := map[string][]float64{}
	for _, column := range columns {
		values[column.Name] = column.Values
	}
	return values
}

// variedRows draws examinees who answered nothing, a little, a booklet or everything.
func variedRows(items []item.Item, examinees int) [][]int {
	random, rows := rand.New(rand.NewPCG(2, 2)), make([][]int, examinees)
	for j := range rows {
		theta, share := 2*random.NormFloat64(), []float64{0, 0.02, 0.3, 0.6, 1, 1}[j%6]
		for i, it := range items {
			rows[j] = append(rows[j], int(simulate.Category(it, theta, 0.2, random.Float64())))
			if random.Float64() >= share || j%6 == 5 && i > 20 {
				rows[j][i] = answer.Missing
			}
		}
	}
	return rows
}

func TestScoresDependOnOwnAnswersAlone(t *testing.T) {
	for _, models := range [][]item.Model{item.Models(), item.Models()[1:]} {
		items := spread(4, 70, models...)
		request := score.Request{
			Items: items, Prior: grid.Normal{Mean: 0.2, SD: 0.4}, Guessing: grid.ChanceGuessing(4), Groups: []grid.Normal{{Mean: 2, SD: 1}},
			Estimators: everyEstimator, PlausibleValues: 2,
		}
		rows := variedRows(items, 120)
		shard, alone := answer.FromRows(rows), score.New(request)
		together, answers := score.New(request).Score(shard, numbered), shard.ByExaminee()
		named := byName(together.Columns)
		for j, row := range rows {
			own := alone.Score(answer.FromRows([][]int{row}), func(int) []byte { return numbered(j) })
			for c, column := range own.Columns {
				near(t, column.Name, column.Values[0], together.Columns[c].Values[j], 0)
				if together.Answered[j] == 0 && !math.IsNaN(column.Values[0]) {
					t.Errorf("no answers give a %s of %g", column.Name, column.Values[0])
				}
			}
			for _, estimator := range everyEstimator {
				want := named[strings.ReplaceAll(string(estimator), "-", "_")][j]
				near(t, "One's "+string(estimator), alone.One(estimator, answers.Of(j)).Ability, want, 6e-7+1e-9*math.Abs(want))
			}
		}
	}
}

func TestColumnsAndTheirOrder(t *testing.T) {
	request := score.Request{
		Items: spread(1, 4, item.PersonalGuessing), Guessing: grid.ChanceGuessing(4), PlausibleValues: 1,
		Estimators: []score.Estimator{score.Sum, score.MLELord, score.MLE, score.EAP},
		Scale:      score.Scale{Intercept: 500, Slope: 100, Min: 200, Max: 800, Round: 10},
	}
	want := "eap eap_se guessing guessing_se mle mle_se mle_lord modes raw sum sum_se pv1 eap_scaled mle_scaled mle_lord_scaled sum_scaled pv1_scaled"
	for _, rows := range [][][]int{nil, {{-1, -1, -1, -1}}, {{1, 1, 1, 1}}} {
		var names []string
		for _, column := range score.New(request).Score(answer.FromRows(rows), numbered).Columns {
			names = append(names, column.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%v give the columns %s", rows, got)
		}
	}
}

func TestScale(t *testing.T) {
	scale := score.Scale{Intercept: 500, Slope: 100, Min: 205, Max: 800, Round: 10}
	for theta, want := range map[float64]float64{0.249: 520, 0.25: 530, -0.25: 480, -9: 205, 3.2: 800, math.Inf(1): 800, math.Inf(-1): 205} {
		near(t, "the scaled score", scale.Apply(theta), want, 0)
	}
	near(t, "no score, scaled", scale.Apply(math.NaN()), math.NaN(), 0)
}

func TestGroupsCountOnlyWhenAsked(t *testing.T) {
	items, groups := spread(1, 5, item.TwoPL), []grid.Normal{{Mean: -1, SD: 0.8}, {Mean: 1, SD: 1.2}}
	shard := answer.FromRows([][]int{{1, 0, 1, 1, 0}, {1, 0, 1, 1, 0}})
	shard.Group = []uint16{0, 1}
	for _, own := range []bool{false, true} {
		got := byName(score.New(score.Request{Items: items, Groups: groups, GroupPriors: own, Estimators: everyEstimator}).Score(shard, nil).Columns)
		for g, prior := range groups {
			if !own {
				prior = grid.Standard
			}
			for _, estimator := range []score.Estimator{score.EAP, score.MAP, score.Sum} {
				want := score.New(score.Request{Items: items, Prior: prior}).One(estimator, answersOf(1, 0, 1, 1, 0))
				near(t, string(estimator), got[string(estimator)][g], want.Ability, 1e-6)
			}
		}
	}
}

// Eq. 16 and 17 of Christov and Tsvetkov, word for word, on a grid too coarse to pass for the integral.
func TestASetGridIsHonoured(t *testing.T) {
	items, guessing, answers := spread(1, 30, item.PersonalGuessing), grid.ChanceGuessing(5), rightOn(21, 30)
	g := grid.Hermite(grid.Standard, 7).WithGuessing(guessing, 2)
	var mass, ability, level float64
	for n, chance := range g.Guessing {
		theta, weight := g.Abilities[n/2], g.Weights(grid.Standard)[n/2]*g.GuessingWeights[n]
		for _, given := range answers {
			weight *= items[given.Item].Probabilities(theta, chance)[given.Category]
		}
		mass, ability, level = mass+weight, ability+weight*theta, level+weight*chance
	}
	got := score.New(score.Request{Items: items, Guessing: guessing, Grid: grid.Settings{Rule: grid.GaussHermite, Abilities: 7, Levels: 2}}).One(score.EAP, answers)
	near(t, "eq. 16", got.Ability, ability/mass, 1e-9)
	near(t, "eq. 17", got.Guessing, level/mass, 1e-9)
}

func TestPlausibleValuesFollowThePosterior(t *testing.T) {
	const draws = 40_000
	own := grid.Normal{Mean: 0.5, SD: 1.1}
	for _, items := range [][]item.Item{spread(1, 64, item.TwoPL), spread(1, 6, item.ThreePL), spread(1, 20, item.PersonalGuessing)} {
		request := score.Request{
			Items: items, Groups: []grid.Normal{own}, Guessing: grid.ChanceGuessing(5), Grid: grid.Settings{Rule: grid.GaussHermite, Abilities: 5}, PlausibleValues: 100,
		}
		row := slices.Repeat([]int{1, 0}, len(items)/2)
		shard := answer.FromRows(slices.Repeat([][]int{row}, draws/100))
		var values []float64
		for _, column := range score.New(request).Score(shard, numbered).Columns {
			values = append(values, column.Values...)
		}
		want := score.New(score.Request{Items: items, Prior: own, Guessing: request.Guessing}).One(score.EAP, answersOf(row...))
		mean, sd := stat.MeanStdDev(values, nil)
		near(t, "their mean", mean, want.Ability, 4*want.SE/math.Sqrt(draws))
		near(t, "their sd", sd, want.SE, 4*want.SE/math.Sqrt(2*draws))
		request.Seed++
		if other := score.New(request).Score(shard, numbered).Columns[0].Values[0]; other == values[0] {
			t.Errorf("two seeds both draw %g", other)
		}
		if slices.Sort(values); len(slices.Compact(values)) < draws*9/10 {
			t.Error("the draws are not continuous")
		}
	}
}

func TestLongTestsWithPersonalGuessing(t *testing.T) {
	items, random := spread(6, 200, item.PersonalGuessing), rand.New(rand.NewPCG(6, 6))
	rows := make([][]int, 350)
	for j := range rows {
		theta, level := 3*random.NormFloat64(), math.Pow(random.Float64(), 2)
		for _, it := range items {
			rows[j] = append(rows[j], int(simulate.Category(it, theta, level, random.Float64())))
		}
	}
	request := score.Request{Items: items, Guessing: grid.Guessing{Mean: 0.2, Concentration: 20, Slope: -0.2}, Estimators: []score.Estimator{score.EAP}}
	scorer := score.New(request)
	got := byName(scorer.Score(answer.FromRows(rows), nil).Columns)
	for j, row := range rows {
		want := scorer.One(score.EAP, answersOf(row...))
		near(t, "eap", got["eap"][j], want.Ability, 1e-6)
		if j < 3 {
			theta, sd, level, _ := posteriorMoments(items, answersOf(row...), grid.Standard, &request.Guessing, want.Ability-7, want.Ability+7)
			near(t, "eap", want.Ability, theta, 1e-4)
			near(t, "eap_se", want.SE, sd, 1e-4)
			near(t, "guessing", want.Guessing, level, 1e-4)
		}
	}
}

// Any table that can be read must give an EAP, a MAP and draws, however absurd it is.
func TestAbsurdParametersGiveScores(t *testing.T) {
	for seed := range uint64(*randomTests) {
		random := rand.New(rand.NewPCG(seed, 9))
		size := func(powers float64) float64 { return math.Pow(10, powers*(2*random.Float64()-1)) }
		items := spread(seed, 1+random.IntN(4), item.Models()[seed%12], item.Models()[1+random.IntN(11)])
		for i, it := range items {
			items[i] = it.Rescaled(size(float64(seed%5*2)), size(float64(seed%7*3))*random.NormFloat64())
		}
		scorer := score.New(score.Request{
			Items: items, Prior: grid.Normal{Mean: size(2), SD: size(2)}, Guessing: grid.ChanceGuessing(4), Estimators: everyEstimator, PlausibleValues: 2,
		})
		rows := make([][]int, 6)
		for j := range rows {
			for _, it := range items {
				rows[j] = append(rows[j], random.IntN(it.Categories))
			}
		}
		got := byName(scorer.Score(answer.FromRows(rows), numbered).Columns)
		for _, name := range []string{"eap", "eap_se", "map", "pv1"} {
			if slices.ContainsFunc(got[name], func(value float64) bool { return !(math.Abs(value) < math.Inf(1)) }) {
				t.Errorf("seed %d: %s = %v", seed, name, got[name])
			}
		}
		scorer.Conversion([]int{0}, 0)
	}
}
