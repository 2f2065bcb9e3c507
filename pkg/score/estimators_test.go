package score_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

var randomTests = flag.Int("random-tests", 60, "how many random tests the estimators are compared with brute force on")

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)) {
		t.Errorf("%s = %.9g, want %.9g", what, got, want)
	}
}

func newItem(t testing.TB, model item.Model, values ...float64) item.Item {
	t.Helper()
	var parameters []item.Parameter
	for n, name := range model.Traits().ParameterNames(len(values)) {
		parameters = append(parameters, item.Parameter{Name: name, Value: values[n]})
	}
	it, err := item.New(model, 1, parameters)
	if err != nil {
		t.Fatal(err)
	}
	return it
}

// randomTest draws up to 14 items of up to four models, some steep, far off or reversed.
func randomTest(random *rand.Rand, lead item.Model) []item.Item {
	models := []item.Model{lead}
	for range random.IntN(4) {
		models = append(models, item.Models()[1+random.IntN(11)])
	}
	items := itemtest.Mixed(random, 1+random.IntN(14), models...)
	for i, it := range items {
		stretch := 0.35 + 0.8*random.Float64()
		if random.IntN(12) == 0 {
			stretch = -stretch
		}
		items[i] = it.Rescaled(stretch, 1.3*random.NormFloat64())
	}
	return items
}

// randomAnswers leaves some items out and answers some at random, which gives several maxima.
func randomAnswers(random *rand.Rand, items []item.Item) []answer.Answer {
	var answers []answer.Answer
	theta, erratic := 2*random.NormFloat64(), 0.5*random.Float64()
	for n, i := range random.Perm(len(items)) {
		category := simulate.Category(items[i], theta, 0.2, random.Float64())
		if random.Float64() < erratic {
			category = uint8(random.IntN(items[i].Categories))
		}
		if n == 0 || random.IntN(6) > 0 {
			answers = append(answers, answer.Answer{Item: uint16(i), Category: category})
		}
	}
	return answers
}

func TestEstimatorsMatchBruteForce(t *testing.T) {
	several, infinite := 0, 0
	for seed := range *randomTests {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		lead := item.Models()[seed/2%12]
		if seed%2 == 1 {
			lead = item.ThreePL
		}
		items := randomTest(random, lead)
		request := score.Request{
			Items: items, Prior: grid.Normal{Mean: random.NormFloat64() / 2, SD: 0.8 + random.Float64()/2},
			Guessing: grid.Guessing{Mean: 0.25, Concentration: 20, Slope: -0.1},
		}
		scorer, jets, examinees := score.New(request), jetsOnFine(items, 0), 12
		var guessing *grid.Guessing
		if score.HasGuessing(items) {
			guessing, examinees = &request.Guessing, 4
		}
		for range examinees {
			answers := randomAnswers(random, items)
			eap := scorer.One(score.EAP, answers)
			theta, sd, level, levelSD := posteriorMoments(items, answers, request.Prior, guessing, eap.Ability-8, eap.Ability+8)
			near(t, "EAP", eap.Ability, theta, 1e-5)
			near(t, "its sd", eap.SE, sd, 1e-5)
			if guessing != nil {
				near(t, "guessing level", eap.Guessing, level, 1e-6)
				near(t, "its sd", eap.GuessingSE, levelSD, 1e-6)
				jets = jetsOnFine(items, level)
			}
			mle := checkModal(t, scorer, request.Prior, items, answers, newOracle(jets, answers))
			if mle.Modes > 1 {
				several++
			}
			if math.IsInf(mle.Ability, 0) {
				infinite++
			}
			if t.Failed() {
				t.Fatalf("seed %d, answers %v", seed, answers)
			}
		}
	}
	if several < 20 || infinite < 20 {
		t.Errorf("only %d patterns had several maxima, and %d an infinite one", several, infinite)
	}
}

// checkModal compares the modal estimators with the oracle, and returns the MLE.
func checkModal(t *testing.T, scorer *score.Scorer, prior grid.Normal, items []item.Item, answers []answer.Answer, o oracle) score.Estimate {
	t.Helper()
	var answered []item.Item
	for _, given := range answers {
		answered = append(answered, items[given.Item])
	}
	// Peaks that the oracle cannot tell apart are equally right.
	highest := func(what string, got score.Estimate, peaks []peak) {
		t.Helper()
		if !slices.ContainsFunc(peaks, func(p peak) bool {
			return p.height > peaks[0].height-1e-4 && (p.theta == got.Ability || math.Abs(p.theta-got.Ability) < 2e-5*(1+math.Abs(p.theta)))
		}) {
			t.Errorf("%s = %.8g, but the maxima are %v", what, got.Ability, peaks)
		}
	}
	precisionAt := func(e score.Estimate) score.Precision { return score.PrecisionAt(answered, e.Ability, e.Guessing) }

	bayes := scorer.One(score.MAP, answers)
	highest("MAP", bayes, peaks(o.slope(func(k int) float64 { return (prior.Mean - fine[k]) / (prior.SD * prior.SD) }), 50, false))
	near(t, "its error", bayes.SE, 1/math.Sqrt(precisionAt(bayes).Information+1/(prior.SD*prior.SD)), 1e-6)

	wle := scorer.One(score.WLE, answers)
	highest("WLE", wle, peaks(o.slope(func(k int) float64 { return -o.bias[k] * o.information[k] }), math.Abs(wle.Ability)+5, false))
	near(t, "its error", wle.SE, 1/math.Sqrt(precisionAt(wle).Information), 1e-6*wle.SE)

	mle, maxima := scorer.One(score.MLE, answers), peaks(o.basic, 50, true)
	// Far from every item, a maximum may rise above the limit by less than a double shows.
	if maxima[0].theta > -8 || maxima[0].height > 1e-13 || mle.Ability > -8 {
		highest("MLE", mle, maxima)
	}
	if nearer := len(peaks(o.basic, 10, true)); mle.Modes < min(nearer, len(maxima)) || mle.Modes > max(nearer, len(maxima)) {
		t.Errorf("%d modes, but the maxima are %v", mle.Modes, maxima)
	}
	lord, samejima := scorer.One(score.MLELord, answers).Ability, scorer.One(score.MLESamejima, answers).Ability
	switch bias := precisionAt(mle).Bias; {
	case math.IsInf(mle.Ability, 0):
		for _, value := range []float64{mle.SE, lord, samejima} {
			near(t, "what follows from an infinite MLE", value, math.NaN(), 0)
		}
	case mle.SE < 100:
		near(t, "Lord's correction", lord, mle.Ability-bias, 2e-6*(1+math.Abs(bias)))
		if math.Abs(bias) > 0.01 {
			near(t, "Samejima's correction", samejima, o.samejima(mle.Ability, bias), 1e-4)
		}
	}
	return mle
}

func answersOf(categories ...int) []answer.Answer {
	answers := make([]answer.Answer, len(categories))
	for i, category := range categories {
		answers[i] = answer.Answer{Item: uint16(i), Category: uint8(category)}
	}
	return answers
}

// rightOn answers the first items of a test right, and the rest wrong.
func rightOn(right, length int) []answer.Answer {
	return answersOf(append(slices.Repeat([]int{1}, right), make([]int, length-right)...)...)
}

// Equal Rasch items have closed forms: the MLE is b + logit(r/n), and the WLE adds a half to each count.
func TestFarTailsAndLongTests(t *testing.T) {
	for _, c := range []struct {
		length, right int
		b             float64
	}{{2500, 1, 0}, {2500, 2499, 0}, {2500, 1300, 0}, {2500, 2400, 14}, {40, 3, -60}, {1, 1, 0}} {
		items, answers := slices.Repeat([]item.Item{newItem(t, item.Rasch, 1, c.b)}, c.length), rightOn(c.right, c.length)
		scorer, right, wrong := score.New(score.Request{Items: items}), float64(c.right), float64(c.length-c.right)
		near(t, "MLE", scorer.One(score.MLE, answers).Ability, c.b+math.Log(right/wrong), 1e-6)
		near(t, "WLE", scorer.One(score.WLE, answers).Ability, c.b+math.Log((right+0.5)/(wrong+0.5)), 1e-6)
		mode := scorer.One(score.MAP, answers)
		near(t, "the slope at the MAP", right-float64(c.length)/(1+math.Exp(c.b-mode.Ability))-mode.Ability, 0, 1e-4)
		theta, sd, _, _ := posteriorMoments(items, answers, grid.Standard, nil, mode.Ability-9*mode.SE, mode.Ability+9*mode.SE)
		eap := scorer.One(score.EAP, answers)
		near(t, "EAP", eap.Ability, theta, 1e-6)
		near(t, "its sd", eap.SE, sd, 1e-6)
	}
}

func TestAnswersAtChanceHaveNoFiniteMLE(t *testing.T) {
	scorer := score.New(score.Request{Items: slices.Repeat([]item.Item{newItem(t, item.ThreePL, 1.3, 0.2, 0.25)}, 20)})
	if got := scorer.One(score.MLE, rightOn(5, 20)); !math.IsInf(got.Ability, -1) || got.Modes != 1 {
		t.Errorf("5 of 20 at c = 0.25 give %+v", got)
	}
	near(t, "6 of 20", scorer.One(score.MLE, rightOn(6, 20)).Ability, 0.2+math.Log(0.05/0.7)/1.3, 1e-6)
}

func TestItemsThatSayLittleOrAreVerySteep(t *testing.T) {
	scorer := score.New(score.Request{Items: []item.Item{
		newItem(t, item.TwoPL, 0, 0), newItem(t, item.TwoPL, 0.001, 400), newItem(t, item.TwoPL, 5000, 0.3), newItem(t, item.TwoPL, 5000, 0.302),
	}})
	flat := answersOf(1)
	near(t, "the MLE of a flat item", scorer.One(score.MLE, flat).Ability, math.NaN(), 0)
	near(t, "its WLE", scorer.One(score.WLE, flat).Ability, math.NaN(), 0)
	near(t, "its MAP", scorer.One(score.MAP, flat).Ability, 0, 1e-9)
	near(t, "the WLE of a nearly flat item", scorer.One(score.WLE, answersOf(1, 1)).Ability, 400+1000*math.Log(3), 1e-3)
	near(t, "the MLE between two steps", scorer.One(score.MLE, answersOf(1, 1, 1, 0)).Ability, 0.301, 1e-6)
	near(t, "no answers", scorer.One(score.EAP, nil).Ability, math.NaN(), 0)
}

// Figure 9 of Samejima (1998): 30 normal ogive items with a = 0.7 and b = 0.
// The values were computed independently in R.
func TestFigure9(t *testing.T) {
	items := slices.Repeat([]item.Item{newItem(t, item.Ogive, 0.7, 0)}, 30)
	scorer := score.New(score.Request{Items: items})
	for right, want := range map[int][4]float64{
		0:  {math.Inf(-1), -3.13273259, math.NaN(), math.NaN()},
		1:  {-2.61987805, -2.40553208, -2.36454737, -2.42578278},
		7:  {-1.03987613, -1.00792964, -1.00678528, -1.00817250},
		15: {0, 0, 0, 0},
	} {
		for n, estimator := range []score.Estimator{score.MLE, score.WLE, score.MLELord, score.MLESamejima} {
			near(t, string(estimator), scorer.One(estimator, rightOn(right, 30)).Ability, want[n], 1e-6)
		}
	}
	got := score.PrecisionAt(items, -3, 0)
	near(t, "I", got.Information, 1.62083357, 1e-7)
	near(t, "B", got.Bias, -0.45347037, 1e-7)
	near(t, "Υ", got.Upsilon, 0.54976582, 1e-6)
	near(t, "Ξ", got.Xi, 0.49392675, 1e-6)

	// The number right is binomial, so the bias is a sum of 31 terms.
	bias := func(estimator score.Estimator, theta float64) float64 {
		var mass, sum float64
		for right := range 31 {
			if estimate := scorer.One(estimator, rightOn(right, 30)).Ability; !math.IsInf(estimate, 0) {
				chance := distuv.Binomial{N: 30, P: distuv.UnitNormal.CDF(0.7 * theta)}.Prob(float64(right))
				mass, sum = mass+chance, sum+chance*(estimate-theta)
			}
		}
		return math.Abs(sum / mass)
	}
	for tenths := 5; tenths <= 15; tenths++ {
		for _, theta := range []float64{float64(tenths) / 10, float64(-tenths) / 10} {
			if wle, mle := bias(score.WLE, theta), bias(score.MLE, theta); !(wle < mle/5) {
				t.Errorf("at %g the WLE's bias is %g, and the MLE's %g", theta, wle, mle)
			}
		}
	}
}
