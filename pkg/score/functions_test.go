package score_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
)

func derivative(f func(float64) float64, theta float64, formula fd.Formula) float64 {
	return fd.Derivative(f, theta, &fd.Settings{Formula: formula, Step: 2e-4})
}

// Samejima's equations, with every derivative taken by differences of the probabilities.
func TestFunctionsMatchTheirDefinitions(t *testing.T) {
	const guessing = 0.2
	items := spread(3, 12, item.Models()...)
	for _, theta := range []float64{-2.5, -0.3, 1.7} {
		var information, skew float64
		for _, it := range items {
			for x := range it.Categories {
				p := func(theta float64) float64 { return it.Probabilities(theta, guessing)[x] }
				log := func(theta float64) float64 { return math.Log(p(theta)) }
				near(t, "eq. 2", score.Basic(it, x, theta, guessing), derivative(log, theta, fd.Central), 1e-6)
				near(t, "eq. 3", score.ResponseInformation(it, x, theta, guessing), -derivative(log, theta, fd.Central2nd), 1e-5)
				information += score.ResponseInformation(it, x, theta, guessing) * p(theta)
				skew += derivative(p, theta, fd.Central) * derivative(p, theta, fd.Central2nd) / p(theta)
			}
		}
		got, bias := score.PrecisionAt(items, theta, guessing), -skew/(2*information*information)
		stretch := 1 + derivative(func(theta float64) float64 { return score.PrecisionAt(items, theta, guessing).Bias }, theta, fd.Central)
		near(t, "eq. 8", got.Information, information, 1e-10)
		near(t, "eq. 20", got.Bias, bias, 1e-6)
		near(t, "Υ", got.Upsilon, information/(stretch*stretch), 1e-6)
		near(t, "Ξ", got.Xi, information/(stretch*stretch+information*bias*bias), 1e-6)
	}
}

func TestUniqueMaximumCondition(t *testing.T) {
	for _, it := range spread(3, 12, item.Models()...) {
		holds := true
		for _, theta := range floats.Span(make([]float64, 81), -8, 8) {
			for x := range it.Categories {
				holds = holds && score.ResponseInformation(it, x, theta, 0.2) > 0
			}
		}
		if score.UniqueMaximum(it) != holds {
			t.Errorf("for %s the condition is %v", it.Model.Traits().Name, holds)
		}
		if critical, has := it.CriticalAbility(); has {
			near(t, "a right answer's information at θ_g", score.ResponseInformation(it, 1, critical, 0), 0, 1e-12)
		}
	}
}

// The conversion table against a sum over every pattern of answers.
func TestConversionMatchesEnumeration(t *testing.T) {
	items, prior, form := spread(5, 7, item.ThreePL, item.Graded, item.GPCM, item.Ogive), grid.Normal{Mean: 0.3, SD: 1.2}, []int{4, 0, 1, 2, 3}
	got := byName(score.New(score.Request{Items: items, Prior: prior}).Conversion(form, 0))
	sums := make([][3]float64, len(got["raw"]))
	for _, theta := range floats.Span(make([]float64, 201), -10, 10) {
		var enumerate func(form []int, raw int, chance float64)
		enumerate = func(form []int, raw int, chance float64) {
			if len(form) == 0 {
				floats.AddScaled(sums[raw][:], chance, []float64{1, theta, theta * theta})
				return
			}
			for x, p := range items[form[0]].Probabilities(theta, 0) {
				enumerate(form[1:], raw+x, chance*p)
			}
		}
		enumerate(form, 0, distuv.Normal{Mu: prior.Mean, Sigma: prior.SD}.Prob(theta))
	}
	for raw, sum := range sums {
		mean := sum[1] / sum[0]
		near(t, "sum", got["sum"][raw], mean, 2e-6)
		near(t, "sum_se", got["sum_se"][raw], math.Sqrt(sum[2]/sum[0]-mean*mean), 2e-6)
		theta, expected := got["true_score_theta"][raw], 0.0
		if raw == 0 || raw == len(sums)-1 {
			near(t, "the ability of an extreme true score", theta, math.Inf(raw-1), 0)
			continue
		}
		for _, i := range form {
			for x, p := range items[i].Probabilities(theta, 0) {
				expected += float64(x) * p
			}
		}
		near(t, "the true score", expected, float64(raw), 1e-5)
	}
}

// In the Rasch model the raw score says all, and so it does on equal items of any model.
func TestSumIsEAPWhereTheRawScoreIsSufficient(t *testing.T) {
	for _, items := range [][]item.Item{
		spread(1, 1500, item.Rasch),
		slices.Repeat([]item.Item{newItem(t, item.Rasch, 1, 11)}, 60), // past the edge of the first grid
		slices.Repeat([]item.Item{newItem(t, item.ThreePL, 1, 0, 0.3)}, 2500),
		slices.Repeat([]item.Item{newItem(t, item.PersonalGuessing, 1, 0)}, 20),
	} {
		scorer := score.New(score.Request{Items: items, Guessing: grid.ChanceGuessing(4)})
		for _, right := range []int{0, len(items) / 10, len(items)} {
			answers := rightOn(right, len(items))
			got, want := scorer.One(score.Sum, answers), scorer.One(score.EAP, answers)
			near(t, "sum", got.Ability, want.Ability, 1e-7)
			near(t, "sum_se", got.SE, want.SE, 1e-7)
		}
	}
}
