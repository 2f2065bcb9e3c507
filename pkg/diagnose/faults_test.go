package diagnose

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// inBothDesigns runs a test on a fixed form of 24 items, and on booklets of them.
func inBothDesigns(t *testing.T, model item.Model, run func(*testing.T, simulate.Design)) {
	t.Helper()
	design := simulate.Design{Items: soundItems(seeded(5), 24, model), Seed: 5}
	t.Run("fixed", func(t *testing.T) { run(t, design) })
	design.Items, design.Booklets = slices.Clone(design.Items), chained(24, 8)
	t.Run("booklets", func(t *testing.T) { run(t, design) })
}

func twoPL(a, b float64) item.Item {
	return item.Item{Model: item.TwoPL, D: 1, Categories: 2, Coefficients: []float64{a, -a * b}}
}

// redraw gives item i new answers, from its curves at each examinee's stand-in ability.
func redraw(shard *answer.Shard, i int, it item.Item, ability func(j int) float64) {
	random, column := seeded(uint64(100+i)), &shard.Columns[i]
	for n := range column.Categories {
		column.Categories[n] = simulate.Category(it, ability(column.Row(n)), 0, random.Float64())
	}
}

func TestClassicalFlags(t *testing.T) {
	inBothDesigns(t, item.TwoPL, func(t *testing.T, design simulate.Design) {
		for i := range design.Items {
			design.Items[i] = twoPL(1.4, float64(i%5-2)/2)
		}
		copy(design.Items, []item.Item{twoPL(2, -2.6), twoPL(1.5, 2), twoPL(0.15, 0), twoPL(-1.2, 0)})
		shard := design.Draw(4000).Shard
		result := mustRun(t, fittedTest(t, design.Items, nil, shard), Shard{Options: shard})
		wantFlagged(t, result, TooEasy, 0)
		wantFlagged(t, result, TooHard, 1)
		wantFlagged(t, result, Weak, 2, 3)
		wantFlagged(t, result, CheckKey, 3)
	})
}

func TestAWrongKeyNamesTheRightOne(t *testing.T) {
	design := simulate.Design{Items: soundItems(seeded(1), 20, item.TwoPL)}
	design.Items[4] = twoPL(1.5, 0)
	shard, random := design.Draw(800).Shard, seeded(2)
	test := trueTest(design.Items, shard)
	options := withDistractors(test, shard, func(_, _ int) int { return random.IntN(3) })
	test.Items[4].Options = []Option{{Code: "A"}, {Code: "B", Category: 1, Key: true}, {Code: "C"}, {Code: "D"}}
	test.Items[4].Curves = twoPL(-0.6, -2.5)
	result := mustRun(t, test, Shard{Options: options})
	wantFlagged(t, result, CheckKey, 4)
	if reason := result.Items[4].Findings[0].Reason; !strings.Contains(reason, `prefer "A"`) {
		t.Errorf("the reason is %q", reason)
	}
}

func TestDistractorsThatFollowAbilityAreInformative(t *testing.T) {
	inBothDesigns(t, item.TwoPL, func(t *testing.T, design simulate.Design) {
		sample, random := design.Draw(6000), seeded(2)
		test := trueTest(design.Items, sample.Shard)
		result := mustRun(t, test, Shard{Options: withDistractors(test, sample.Shard, func(i, j int) int {
			if i%2 == 0 {
				return random.IntN(3)
			}
			return bin(sample.Abilities[j]+random.NormFloat64()+2, 3)
		})})
		for i, it := range result.Items {
			if want := []Verdict{Equivalent, Informative}[i%2]; it.Distractors != want {
				t.Errorf("item %d has %q distractors, want %q", i, it.Distractors, want)
			}
		}
	})
}

func TestACurveThatFallsAgainMisfits(t *testing.T) {
	inBothDesigns(t, item.TwoPL, func(t *testing.T, design simulate.Design) {
		sample := design.Draw(3000)
		redraw(sample.Shard, 7, twoPL(3, -0.8), func(j int) float64 { return -math.Abs(sample.Abilities[j] - 0.4) })
		wantFlagged(t, mustRun(t, fittedTest(t, design.Items, nil, sample.Shard), Shard{Options: sample.Shard}), Misfit, 7)
	})
}

func TestItemsOfOnePassageAreDependent(t *testing.T) {
	for _, model := range []item.Model{item.TwoPL, item.Graded} {
		inBothDesigns(t, model, func(t *testing.T, design simulate.Design) {
			sample, passage := design.Draw(3000), simulate.Design{Seed: 9}.Draw(3000).Abilities
			for _, i := range []int{2, 5} {
				redraw(sample.Shard, i, design.Items[2], func(j int) float64 { return sample.Abilities[j] + 2*passage[j] })
			}
			result := mustRun(t, fittedTest(t, design.Items, nil, sample.Shard), Shard{Options: sample.Shard})
			wantFlagged(t, result, Dependent, 2, 5)
			if !result.Dimensions.Unidimensional {
				t.Errorf("one pair passes for a second ability: %+v", result.Dimensions)
			}
		})
	}
}

// The core items measure one ability and the odd ones another.
func TestASecondAbilityIsFoundButNotInTheCore(t *testing.T) {
	inBothDesigns(t, item.Graded, func(t *testing.T, design simulate.Design) {
		sample, other := design.Draw(3000), simulate.Design{Seed: 9}.Draw(3000).Abilities
		for i := 1; i < len(design.Items); i += 2 {
			redraw(sample.Shard, i, design.Items[i], func(j int) float64 { return 0.4*sample.Abilities[j] + 0.9*other[j] })
		}
		test := fittedTest(t, design.Items, func(i int) bool { return i%2 == 0 }, sample.Shard)
		result := mustRun(t, test, Shard{Options: sample.Shard})
		if all, core := result.Dimensions, result.CoreDimensions; all.Unidimensional || !core.Unidimensional || core.Items != 12 {
			t.Errorf("all items: %+v; the core: %+v", all, core)
		}
		if loadings := result.Dimensions.Loadings; loadings[1]*loadings[3] <= 0 || loadings[0]*loadings[1] >= 0 {
			t.Errorf("the loadings do not part the abilities: %.2f", loadings)
		}
	})
}

func TestDisplacementRecoversTheDrift(t *testing.T) {
	for _, model := range []item.Model{item.TwoPL, item.GPCM} {
		inBothDesigns(t, model, func(t *testing.T, design simulate.Design) {
			const drifted = 3
			isAnchor, bank := func(i int) bool { return i%3 == 0 }, slices.Clone(design.Items)
			design.Items[drifted] = bank[drifted].Rescaled(1, -0.7)
			defer func() { design.Items[drifted] = bank[drifted] }()
			shard := design.Draw(10_000).Shard
			result := mustRun(t, fittedTest(t, bank, isAnchor, shard), Shard{Options: shard})
			wantFlagged(t, result, Drift, drifted)
			near(t, "the displacement", result.Items[drifted].Displacement, -0.7, 0.08)
			if !math.IsNaN(result.Items[1].Displacement) {
				t.Error("an item that is no anchor has a displacement")
			}
		})
	}
}

// The groups differ by a whole sd, of which the calibration knows nothing.
func TestDIFIsToldFromADifferenceInAbility(t *testing.T) {
	for _, model := range []item.Model{item.TwoPL, item.Graded} {
		inBothDesigns(t, model, func(t *testing.T, design simulate.Design) {
			design.Populations = []grid.Normal{{Mean: 0.5, SD: 1}, {Mean: -0.5, SD: 1}}
			sample := design.Draw(12_000)
			labels := sample.Shard.Group
			redraw(sample.Shard, 2, design.Items[2], func(j int) float64 { return sample.Abilities[j] - float64(labels[j]) })
			sample.Shard.Group = nil
			test := fittedTest(t, design.Items, nil, sample.Shard)
			test.Comparisons = []Comparison{{By: "sex", Groups: []string{"f", "m"}}}
			result := mustRun(t, test, Shard{Options: sample.Shard, Labels: [][]uint16{labels}})
			wantFlagged(t, result, HasDIF, 2)
			planted := result.Items[2].DIF[0]
			if effect := orElse(planted.Delta, planted.SMD); !(effect < 0) || planted.Group != "m" || !strings.Contains(result.Items[2].Findings[len(result.Items[2].Findings)-1].Reason, "harder") {
				t.Errorf("the planted DIF is %+v", planted)
			}
			for i, it := range result.Items {
				if dif := it.DIF[0]; i != 2 && (dif.Class != "A" || dif.RMSD > planted.RMSD/2) {
					t.Errorf("item %d: %+v", i, dif)
				}
			}
		})
	}
}

// The Berkeley admissions of 1973, in six departments: the well-known common odds
// ratio is 0.9047, with a 95% interval of 0.7719 to 1.0603.
func TestMantelHaenszelOnAKnownTable(t *testing.T) {
	var matches []match
	for _, d := range [][4]float64{{512, 313, 89, 19}, {353, 207, 17, 8}, {120, 205, 202, 391}, {138, 279, 131, 244}, {53, 138, 94, 299}, {22, 351, 24, 317}} {
		matches = append(matches, match{reference: stratum{n: d[0] + d[1], sum: d[0]}, focal: stratum{n: d[2] + d[3], sum: d[2]}})
	}
	delta, se := mantelHaenszel(matches)
	near(t, "the odds ratio", math.Exp(-delta/2.35), 0.9047, 1e-4)
	near(t, "its upper bound", math.Exp((1.96*se-delta)/2.35), 1.0603, 1e-4)
}

func TestManySmallGroupsRaiseNoFlag(t *testing.T) {
	const groups = mostGroupsAtOnce + 44
	design := simulate.Design{Items: soundItems(seeded(1), 15, item.TwoPL), Populations: slices.Repeat([]grid.Normal{grid.Standard}, groups)}
	design.Shares = slices.Repeat([]float64{1}, groups)
	design.Shares[0] = 100
	shard := design.Draw(10_000).Shard
	test := trueTest(design.Items, shard)
	test.Populations = design.Populations
	result := mustRun(t, test, byGroup(test, shard, groups))
	wantFlagged(t, result, HasDIF)
	if got := len(result.Items[0].DIF); got != groups-1 {
		t.Fatalf("%d groups were compared", got)
	}
	for _, dif := range result.Items[0].DIF {
		if dif.Answered < FewestAnswers && dif.Class != "" || math.IsNaN(dif.RMSD) {
			t.Errorf("%+v", dif)
		}
	}
}

func TestAlphaAndTheCriticalAbility(t *testing.T) {
	// The items' variances are 3/16, 4/16 and 3/16, and the total's is 20/16.
	shard := answer.FromRows([][]int{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {answer.Missing, answer.Missing, answer.Missing}})
	result := mustRun(t, trueTest([]item.Item{twoPL(1, -1), twoPL(1, 0), twoPL(1, 1)}, shard), Shard{Options: shard})
	near(t, "alpha", result.Alpha, 1.5*(1-10.0/20), 1e-9)
	near(t, "the histogram's mass", floats.Sum(result.Examinees.Mass), 4, 1e-9)
	if !result.FixedForm || result.Dimensions != nil {
		t.Errorf("FixedForm = %v, Dimensions = %v", result.FixedForm, result.Dimensions)
	}

	design := simulate.Design{Items: soundItems(seeded(1), 20, item.ThreePL)}
	shard = design.Draw(20_000).Shard
	for _, it := range mustRun(t, trueTest(design.Items, shard), Shard{Options: shard}).Items {
		near(t, "the share below θ_g", it.BelowThetaG, upperTail(-it.ThetaG), 0.012)
	}
}

func TestAHandfulOfExamineesRaiseNoFlag(t *testing.T) {
	items := soundItems(seeded(1), 5, item.TwoPL)
	for _, rows := range [][][]int{{{1, 1, 1, 1, 1}}, {{1, 0, 0, 0, 1}, {0, 1, 1, 0, 1}, {1, 0, 0, 0, 1}, {0, 1, 1, 0, answer.Missing}}} {
		shard := answer.FromRows(rows)
		test := trueTest(items, shard)
		for i := range test.Items {
			test.Items[i].Anchor = true
		}
		for _, it := range mustRun(t, test, Shard{Options: shard}).Items {
			if it.Findings != nil {
				t.Errorf("%d examinees give %v", len(rows), it.Findings)
			}
		}
	}
}
