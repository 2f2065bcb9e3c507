package knots_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/knots"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

const accuracy = 1e-5

func longTest(length int, models ...item.Model) grid.Test {
	return grid.Test{
		Items:       itemtest.Mixed(rand.New(rand.NewPCG(uint64(length), 1)), length, models...),
		Populations: []grid.Normal{grid.Standard}, Guessing: grid.ChanceGuessing(5),
	}
}

func planned(test grid.Test) grid.Grid {
	return grid.Calibration.Plan(test).Roomier().Grid(grid.Settings{}, test.Guessing)
}

// fit returns the log-likelihood, and its gradient in the parameters of items and groups.
func fit(test grid.Test, g grid.Grid, basis *knots.Basis, shard *answer.Shard) (float64, []float64) {
	request := estep.Request{Items: test.Items, Populations: test.Populations, Grid: g, Mass: float64(shard.Examinees), Basis: basis}
	counts := estep.NewTables(request).Count(estep.Pack(shard, request.Layout()))
	objective := mstep.Objective{Grid: g, Counted: basis.Counted()}
	objective.Groups, objective.Items = counts.Split(request)
	for _, it := range test.Items {
		objective.Rules.Items = append(objective.Rules.Items, mstep.ItemRule{Free: []int{0, 1, 2, 3, 4, 5, 6, 7}[:len(it.Coefficients)]})
	}
	objective.Rules.Groups = slices.Repeat([]mstep.GroupRule{{Free: []int{mstep.Mean, mstep.Spread}}}, len(test.Populations))
	return counts.LogLikelihood(), objective.Gradient(mstep.Estimates{Items: test.Items, Populations: test.Populations, Guessing: test.Guessing})
}

// matchWholeGrid allows each examinee so much error. Errors of both signs add up.
func matchWholeGrid(t *testing.T, test grid.Test, shard *answer.Shard, each float64) {
	t.Helper()
	g := planned(test)
	basis := knots.Choose(test, g, accuracy)
	if basis == nil {
		t.Fatalf("no basis for %d × %d nodes", len(g.Abilities), g.Levels)
	}
	allowed := each * math.Sqrt(float64(shard.Examinees))
	logLikelihood, gradient := fit(test, g, basis, shard)
	wantLog, wantGradient := fit(test, g, nil, shard)
	if !(math.Abs(logLikelihood-wantLog) <= allowed) {
		t.Errorf("log-likelihood %.10g, want %.10g ± %.2g", logLikelihood, wantLog, allowed)
	}
	for n, want := range wantGradient {
		if !(math.Abs(gradient[n]-want) <= allowed) {
			t.Errorf("gradient %d of %d: %.8g, want %.8g ± %.2g", n, len(gradient), gradient[n], want, allowed)
		}
	}
}

func draw(test grid.Test, examinees int, missing float64) *answer.Shard {
	return simulate.Design{Items: test.Items, Populations: test.Populations, Guessing: test.Guessing, Missing: missing, Seed: 3}.Draw(examinees).Shard
}

func TestKnotsGiveTheWholeGridsFitInEveryModel(t *testing.T) {
	for _, model := range item.Models() {
		t.Run(model.Traits().Name, func(t *testing.T) {
			test := longTest(1200, model)
			if model == item.PersonalGuessing {
				test = longTest(200, model)
			}
			matchWholeGrid(t, test, draw(test, 150, 0), 5*accuracy)
		})
	}
}

func TestKnotsServeGroupsHolesAndASlopeOfGuessing(t *testing.T) {
	test := longTest(240, item.PersonalGuessing, item.PersonalGuessing, item.Graded, item.ThreePL)
	test.Populations, test.Guessing.Slope = []grid.Normal{grid.Standard, {Mean: 1.5, SD: 0.6}, {Mean: -1, SD: 1.3}}, 0.3
	matchWholeGrid(t, test, draw(test, 200, 0.2), 5*accuracy)
}

// Alone in a batch, a pattern gets no nodes from its neighbours. Those who know only the
// hard items have two peaks, and the blank and the perfect lie at the grid's ends.
func TestNoPeakIsMissed(t *testing.T) {
	test := longTest(120, item.PersonalGuessing)
	for i := range test.Items {
		test.Items[i].Coefficients = []float64{2.5 + float64(i)/200, -2.5 * (float64(i)/30 - 2)}
	}
	for _, known := range [][2]int{{0, 0}, {0, 120}, {30, 120}, {45, 120}, {50, 120}, {55, 120}, {70, 120}, {40, 80}} {
		t.Run(fmt.Sprint(known), func(t *testing.T) {
			row := make([]int, len(test.Items))
			for i := known[0]; i < known[1]; i++ {
				row[i] = 1
			}
			matchWholeGrid(t, test, answer.FromRows([][]int{row}), 500*accuracy) // nodes that nobody is expected at weigh a hundredth
		})
	}
}

// Errors are largest at the grid's corners, where hardly anyone is expected, and hard items add theirs up there.
func TestARoughBasisMakesNoFalsePeak(t *testing.T) {
	const rough, examinees = 3e-3, 1000
	test, random := longTest(500, item.PersonalGuessing), rand.New(rand.NewPCG(2, 2))
	for i := range test.Items {
		slope := 0.9 + 1.5*random.Float64()
		test.Items[i].Coefficients = []float64{slope, slope * 1.2 * random.NormFloat64()}
	}
	g, shard := planned(test), draw(test, examinees, 0)
	got, _ := fit(test, g, knots.Choose(test, g, rough), shard)
	if want, _ := fit(test, g, nil, shard); !(math.Abs(got-want) <= rough*examinees) {
		t.Errorf("log-likelihood %.10g, want %.10g", got, want)
	}
}

func TestABasisGivesThePosteriorsOfTheWholeGrid(t *testing.T) {
	test := longTest(200, item.PersonalGuessing, item.ThreePL)
	g, shard := planned(test), draw(test, 70, 0.1)
	posteriors := func(basis *knots.Basis) (all [][]float64) {
		request := estep.Request{Items: test.Items, Populations: test.Populations, Grid: g, Basis: basis}
		estep.NewTables(request).Walk(estep.Pack(shard, request.Layout()), func(b *estep.Batch) {
			for n := range b.Count {
				weights, total := b.Posterior(n)
				all = append(all, make([]float64, g.Size()))
				floats.ScaleTo(all[len(all)-1][b.Low:b.High], 1/total, weights)
			}
		})
		return all
	}
	got := posteriors(knots.Choose(test, g, accuracy))
	for n, want := range posteriors(nil) {
		if gap := floats.Distance(got[n], want, 1); !(gap <= 20*accuracy) {
			t.Errorf("pattern %d: %.2g of the posterior is elsewhere", n, gap)
		}
	}
}

func TestAProjectorSumsWithEveryTerm(t *testing.T) {
	test, random := longTest(200, item.PersonalGuessing), rand.New(rand.NewPCG(4, 4))
	g := planned(test)
	basis, abilities := knots.Choose(test, g, accuracy), simd.Span{Low: 11, High: 30}
	functions, got := simd.NewTable(4, g.Size()), simd.Table{}
	for n := range functions.Values {
		functions.Values[n] = random.NormFloat64()
	}
	basis.Projector().Project(&got, functions, abilities)
	for r := range functions.Len() {
		var want []float64
		for n, level := range basis.Terms.Levels {
			for _, shape := range basis.Terms.Abilities[n] {
				sum := 0.0
				for k := abilities.Low; k < abilities.High; k++ {
					sum += shape[k] * floats.Dot(level, functions.Row(r)[k*g.Levels:][:g.Levels])
				}
				want = append(want, sum)
			}
		}
		if !floats.EqualApprox(got.Row(r)[:len(want)], want, 1e-12) {
			t.Errorf("row %d: got %v, want %v", r, got.Row(r), want)
		}
	}
}

func TestEvaluatingIsTheTransposeOfProjecting(t *testing.T) {
	test, random := longTest(200, item.PersonalGuessing), rand.New(rand.NewPCG(5, 5))
	g := planned(test)
	basis, abilities := knots.Choose(test, g, accuracy), simd.Span{Low: 9, High: 41}
	functions, coefficients, sums := simd.NewTable(4, g.Size()), make([]float64, basis.Terms.Len()), simd.Table{}
	for _, values := range [][]float64{functions.Values, coefficients} {
		for n := range values {
			values[n] = random.NormFloat64()
		}
	}
	values := make([]float64, functions.Stride)
	basis.Projector().Evaluate(values, coefficients, abilities)
	basis.Projector().Project(&sums, functions, abilities)
	if got, want := floats.Dot(values, functions.Row(2)), floats.Dot(coefficients, sums.Row(2)[:len(coefficients)]); !(math.Abs(got-want) <= 1e-10) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestABasisServesUntilAnItemLeavesIt(t *testing.T) {
	test := longTest(200, item.PersonalGuessing)
	g := planned(test)
	basis := knots.Choose(test, g, accuracy)
	if !basis.Serves(test, g, 2*accuracy) {
		t.Error("a basis does not serve its own test")
	}
	test.Items[77].Coefficients[0] = 5
	if basis.Serves(test, g, 10*accuracy) {
		t.Error("a basis serves an item twice as steep as any that it has seen")
	}
}

func TestShortTestsAndUnderflowsGetNoBasis(t *testing.T) {
	short, steep := longTest(60, item.PersonalGuessing), longTest(1200, item.Ogive)
	steep.Items[5].Coefficients[0] = 8
	for _, test := range []grid.Test{short, steep} {
		if knots.Choose(test, planned(test), accuracy) != nil {
			t.Errorf("%d items got a basis", len(test.Items))
		}
	}
}
