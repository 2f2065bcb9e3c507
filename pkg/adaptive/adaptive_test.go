package adaptive_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/score"
)

var chance = grid.ChanceGuessing(5)

func poolOf(n int, models ...item.Model) []item.Item {
	random := rand.New(rand.NewPCG(8, uint64(n)))
	items := itemtest.Mixed(random, n, models...)
	for i, it := range items {
		items[i] = it.Rescaled(1, 5*random.Float64()-2.5)
	}
	return items
}

func studyOf(t testing.TB, items []item.Item, design adaptive.Design) *adaptive.Study {
	t.Helper()
	plan, err := adaptive.NewPool(items, grid.Standard, chance).Plan(design)
	if err != nil {
		t.Fatal(err)
	}
	study := &adaptive.Study{Plan: plan, Seed: 3}
	if score.HasGuessing(items) {
		study.Guessing = chance
	}
	for i, it := range items {
		study.Truths = append(study.Truths, adaptive.Truth{Name: strconv.Itoa(i), Item: it})
	}
	return study
}

func run(t *testing.T, study *adaptive.Study, replications int, abilities ...float64) adaptive.Result {
	t.Helper()
	result, err := study.Run(t.Context(), abilities, replications, func(*adaptive.Batch) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Replays simulated tests, and checks each step against a search of the whole pool.
func TestEveryStepFollowsTheDesign(t *testing.T) {
	items := poolOf(96, item.Models()...)
	random := rand.New(rand.NewPCG(1, 1))
	for n, estimator := range []score.Estimator{score.EAP, score.MAP, score.MLE, score.WLE, score.MLELord, score.MLESamejima} {
		design := adaptive.Design{
			Estimator: estimator, Rule: []adaptive.Rule{adaptive.Information, adaptive.Upsilon, adaptive.Xi}[n%3], SE: 0.4,
			MinItems: 4 + n, MaxItems: 14, Randomesque: 1 + 3*(n%2), UniqueMaximum: n < 3,
		}
		study := studyOf(t, items, design)
		for replication := range 12 {
			simulated, _ := study.Simulate(2*random.NormFloat64(), replication)
			test, given := study.Plan.Start(0), []item.Item{}
			for _, a := range simulated.Answers() {
				if test.Done() {
					t.Fatalf("%s: the test went on after it was done", estimator)
				}
				if rank := rankOf(int(a.Item), items, test, design); rank < 0 || rank >= design.Randomesque {
					t.Fatalf("%s: item %d has rank %d at %+v", estimator, a.Item, rank, test.Estimate())
				}
				if err := test.Record(int(a.Item), int(a.Category)); err != nil {
					t.Fatal(err)
				}
				given = append(given, items[a.Item])
				e := test.Estimate()
				p := score.PrecisionAt(given, e.Ability, e.Guessing)
				precise := []float64{p.Information, p.Upsilon, p.Xi}[n%3] >= 1/(0.4*0.4)
				if want := len(given) == 14 || precise && len(given) >= design.MinItems; test.Done() != want || !(math.Abs(e.Ability) < math.Inf(1)) {
					t.Fatalf("%s: done is %v after %d items, with %+v and %+v", estimator, test.Done(), len(given), e, p)
				}
			}
			if !test.Done() || test.Estimate() != simulated.Estimate() {
				t.Fatalf("%s: the replay ends with %+v, the test with %+v", estimator, test.Estimate(), simulated.Estimate())
			}
		}
	}
}

// rankOf returns an item's place by information among those on offer, or −1.
func rankOf(chosen int, items []item.Item, test *adaptive.Test, design adaptive.Design) int {
	e, used := test.Estimate(), map[int]bool{}
	for _, a := range test.Answers() {
		used[int(a.Item)] = true
	}
	var offered []int
	for i, it := range items {
		if critical, has := it.CriticalAbility(); !used[i] && (!design.UniqueMaximum || !has || e.Ability >= critical) {
			offered = append(offered, i)
		}
	}
	information := func(i int) float64 { return score.PrecisionAt(items[i:i+1], e.Ability, e.Guessing).Information }
	slices.SortStableFunc(offered, func(a, b int) int { return cmp.Compare(information(b), information(a)) })
	return slices.Index(offered, chosen)
}

func TestOpenings(t *testing.T) {
	items := poolOf(90, item.TwoPL, item.ThreePL, item.Graded)
	var slopes []float64
	for _, it := range items {
		if it.Model == item.TwoPL {
			slopes = append(slopes, it.Slope())
		}
	}
	slices.Sort(slopes)
	test, _ := studyOf(t, items, adaptive.Design{
		Graded: 2, LowDiscrimination: 3, Models: []item.Model{item.TwoPL}, Estimator: score.WLE, Rule: adaptive.Length, MaxItems: 8,
	}).Simulate(0.5, 0)
	var kinds []string
	for _, a := range test.Answers() {
		kind := items[a.Item].Model.Traits().Name
		if kind == "2pl" && items[a.Item].Slope() <= slopes[9] {
			kind = "flat"
		}
		kinds = append(kinds, kind)
	}
	if want := []string{"graded", "graded", "flat", "flat", "flat", "2pl", "2pl", "2pl"}; !slices.Equal(kinds, want) {
		t.Errorf("the test has %v, want %v", kinds, want)
	}
}

func TestTheWLEStandsInForAnInfiniteMLE(t *testing.T) {
	items := poolOf(20, item.TwoPL)
	test := studyOf(t, items, adaptive.Design{Estimator: score.MLE, Rule: adaptive.Length}).Plan.Start(0)
	scorer := score.New(score.Request{Items: items})
	for n, want := range []score.Estimator{score.WLE, score.WLE, score.MLE} {
		i, _ := test.Next()
		if err := test.Record(i, 1-n/2); err != nil || test.Estimate() != scorer.One(want, test.Answers()) {
			t.Errorf("answer %d gives %+v and %v, want the %s", n, test.Estimate(), err, want)
		}
	}
}

func TestAnExhaustedPoolEndsTheTest(t *testing.T) {
	result := run(t, studyOf(t, poolOf(6, item.TwoPL), adaptive.Design{Estimator: score.WLE, Rule: adaptive.Xi, SE: 0.1}), 30, 0)
	if row := result.Rows[0]; row.Exhausted != 1 || row.MeanLength.Value != 6 || slices.Min(result.Exposure) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestWrongCallsAreRefused(t *testing.T) {
	items := poolOf(6, item.TwoPL)
	for _, design := range []adaptive.Design{
		{Estimator: score.Sum, Rule: adaptive.Length},
		{Estimator: score.WLE},
		{Estimator: score.WLE, Rule: adaptive.Xi},
		{Estimator: score.WLE, Rule: adaptive.Length, Graded: 1},
		{Estimator: score.WLE, Rule: adaptive.Length, Models: []item.Model{item.Ogive}},
	} {
		if _, err := adaptive.NewPool(items, grid.Standard, chance).Plan(design); err == nil {
			t.Errorf("%+v was accepted", design)
		}
	}
	test := studyOf(t, items, adaptive.Design{Estimator: score.WLE, Rule: adaptive.Length}).Plan.Start(0)
	for n, call := range [][2]int{{0, 1}, {0, 0}, {6, 0}, {-1, 0}, {1, 2}, {1, -1}} {
		if err := test.Record(call[0], call[1]); (err == nil) != (n == 0) {
			t.Errorf("Record%v = %v", call, err)
		}
	}
}

func TestDesignsSeeTheSameExaminees(t *testing.T) {
	items := poolOf(30, item.PersonalGuessing, item.GPCM)
	whole, _ := studyOf(t, items, adaptive.Design{Estimator: score.EAP, Rule: adaptive.Length}).Simulate(0.3, 7)
	short, _ := studyOf(t, items, adaptive.Design{Estimator: score.MLE, Randomesque: 9, Rule: adaptive.Length, MaxItems: 20}).Simulate(0.3, 7)
	for _, a := range short.Answers() {
		if !slices.Contains(whole.Answers(), a) {
			t.Errorf("only one design got the answer %+v", a)
		}
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	design := adaptive.Design{Estimator: score.MLE, Randomesque: 3, Rule: adaptive.Length, MaxItems: 6}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := run(t, studyOf(t, poolOf(40, item.ThreePL), design), 950, -1, 2)
	runtime.GOMAXPROCS(5)
	if five := run(t, studyOf(t, poolOf(40, item.ThreePL), design), 950, -1, 2); !reflect.DeepEqual(one, five) {
		t.Errorf("one thread gives %+v, and five %+v", one.Rows, five.Rows)
	}
}

func TestMonteCarloErrorsMatchTheSpreadOverSeeds(t *testing.T) {
	study := studyOf(t, poolOf(60, item.TwoPL), adaptive.Design{Estimator: score.WLE, Rule: adaptive.Information, SE: 0.6})
	var values, errors [5][]float64
	for study.Seed = range 100 {
		row := run(t, study, 100, 1).Rows[0]
		for n, figure := range []adaptive.Figure{row.Bias, row.RMSE, row.MeanSE, row.Coverage, row.MeanLength} {
			values[n], errors[n] = append(values[n], figure.Value), append(errors[n], figure.SE)
		}
	}
	for n := range values {
		if ratio := stat.Mean(errors[n], nil) / stat.StdDev(values[n], nil); !(ratio > 0.75 && ratio < 1.3) {
			t.Errorf("the error of figure %d is %.2f times its spread", n, ratio)
		}
	}
}

func TestLongTestsReportHonestErrors(t *testing.T) {
	study := studyOf(t, poolOf(200, item.TwoPL), adaptive.Design{Estimator: score.WLE, Rule: adaptive.Length, MaxItems: 40})
	row := run(t, study, 3000, 1).Rows[0]
	if !(math.Abs(row.Coverage.Value-0.95) < 0.015 && math.Abs(row.RMSE.Value/row.MeanSE.Value-1) < 0.06 && math.Abs(row.Bias.Value) < 0.02) {
		t.Errorf("got %+v", row)
	}
}

func BenchmarkThirtyItemTests(b *testing.B) {
	for _, model := range []item.Model{item.TwoPL, item.ThreePL, item.Rasch, item.Graded, item.PersonalGuessing} {
		for _, estimator := range []score.Estimator{score.WLE, score.EAP} {
			b.Run(fmt.Sprintf("%s/%s", model.Traits().Name, estimator), func(b *testing.B) {
				study := studyOf(b, poolOf(500, model), adaptive.Design{Estimator: estimator, Rule: adaptive.Length, MaxItems: 30})
				for n := 0; b.Loop(); n++ {
					study.Simulate(float64(n%7-3), n)
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tests/s")
			})
		}
	}
}
