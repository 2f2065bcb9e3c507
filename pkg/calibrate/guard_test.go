package calibrate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func guttman(items, examinees int) *answer.Shard {
	rows := make([][]int, examinees)
	for j := range rows {
		rows[j] = append(slices.Repeat([]int{1}, j%(items+1)), make([]int, items-j%(items+1))...)
	}
	return answer.FromRows(rows)
}

func TestSmallHardDataEndWellInEveryModel(t *testing.T) {
	for _, model := range item.Models() {
		duplicated, once := draw(randomItems(1, 8, model), 1000), draw(randomItems(2, 8, model), 300)
		duplicated.Columns[7].Categories = duplicated.Columns[0].Categories
		rare := once.Columns[0].Categories
		for j := range rare {
			rare[j] = max(rare[j], 1)
		}
		rare[0] = 0
		for name, shard := range map[string]*answer.Shard{
			"122 on 11": draw(randomItems(3, 11, model), 122), "guttman": guttman(10, 330), "duplicated": duplicated, "chosen once": once,
		} {
			t.Run(model.Traits().Name+"/"+name, func(t *testing.T) {
				data, design := prepare(shard, model)
				result := fit(t, data, design, calibrate.Options{StandardErrors: true})
				sameItems(t, result.Items, fit(t, data, design, calibrate.Options{Tolerance: 1e-7}).Items, 1e-5)
				if result.Errors == nil {
					t.Fatal(result.Warnings)
				}
				for i, it := range result.Items {
					for p, parameter := range it.Parameters() {
						if sum := parameter.Value + result.Errors.Items[i][p]; math.IsNaN(sum) || math.IsInf(sum, 0) {
							t.Errorf("item %d: %v ± %g", i, parameter, result.Errors.Items[i][p])
						}
					}
				}
				flagged := result.Stabilised[0] && result.Stabilised[7]
				if model.Traits().UnitSlope {
					flagged = name != "guttman" || flagged && len(result.Warnings) > 0
				}
				if (name == "guttman" || name == "duplicated") && !flagged {
					t.Errorf("stabilised %v, warnings %q", result.Stabilised, result.Warnings)
				}
			})
		}
	}
}

func TestOnlyTheItemThatRunsOffIsStabilised(t *testing.T) {
	for _, examinees := range []int{2000, 40000} {
		items := randomItems(4, 15, item.PersonalGuessing)
		items[0] = item.Item{Model: item.TwoPL, D: 1, Categories: 2, Coefficients: []float64{0, -2.5}} // far below chance
		items[1].Coefficients = []float64{0.02, 0.5}                                                   // flat: b is −25
		items[2].Coefficients = []float64{4, 1}                                                        // sharp, and sound
		data, design := prepare(draw(items, examinees), item.PersonalGuessing)
		if got := fit(t, data, design, calibrate.Options{}).Stabilised; !got[0] || slices.Contains(got[1:], true) {
			t.Errorf("%d examinees: stabilised %v", examinees, got)
		}
	}
}

func TestAGroupOfOneIsHeldAndNamed(t *testing.T) {
	shard := draw(randomItems(5, 20, item.TwoPL), 500)
	shard.Group = make([]uint16, 500)
	shard.Group[17] = 1
	data, design := prepare(shard, item.TwoPL)
	design.Groups[1].Name = "lonely"
	result := fit(t, data, design, calibrate.Options{StandardErrors: true})
	if sd := result.Populations[1].SD; sd < 0.5 || !strings.Contains(strings.Join(result.Warnings, ""), "lonely") {
		t.Errorf("sd %g, warnings %q", sd, result.Warnings)
	}
}

func TestGuessingDistributionIsRecovered(t *testing.T) {
	truth, random := grid.Guessing{Mean: 0.17, Concentration: 10, Slope: -0.4}, rand.New(rand.NewPCG(1, 1))
	items := randomItems(6, 30, item.PersonalGuessing)
	for i := range items {
		items[i].Coefficients = []float64{1.5 + random.Float64(), 6*random.Float64() - 4}
	}
	data, design := prepare(simulate.Design{Items: items, Guessing: truth, Seed: 1}.Draw(12000).Shard, item.PersonalGuessing)
	design.EstimateGuessing = calibrate.GuessingParts{Mean: true, Concentration: true, Slope: true}
	result := fit(t, data, design, calibrate.Options{StandardErrors: true})
	got, errors := result.Guessing, result.Errors.Guessing
	near(t, "mean", got.Mean, truth.Mean, min(3*errors.Mean, 0.03))
	near(t, "concentration", got.Concentration, truth.Concentration, min(3*errors.Concentration, 3))
	near(t, "slope", got.Slope, truth.Slope, min(3*errors.Slope, 0.15))
}

func TestUndeterminedGuessingIsSaidAndNotInvented(t *testing.T) {
	data, design := prepare(lsat7(), item.PersonalGuessing)
	design.EstimateGuessing = calibrate.GuessingParts{Mean: true, Concentration: true, Slope: true}
	result := fit(t, data, design, calibrate.Options{})
	near(t, "concentration", result.Guessing.Concentration, 20, 1e-12)
	if !strings.Contains(strings.Join(result.Warnings, ""), "do not determine the guessing concentration") {
		t.Errorf("guessing %+v, warnings %q", result.Guessing, result.Warnings)
	}
}

func TestHundredsOfTinyGroupsConverge(t *testing.T) {
	populations := slices.Repeat([]grid.Normal{grid.Standard}, 20)
	for g := range 100 {
		populations = append(populations, grid.Normal{Mean: float64(g%7-3) / 3, SD: 0.7})
	}
	shard := draw(randomItems(7, 15, item.TwoPL), 960, populations...)
	for j, g := range shard.Group {
		shard.Group[j] = max(g, 19) - 19
	}
	data, design := prepare(shard, item.TwoPL)
	for g, population := range fit(t, data, design, calibrate.Options{MaxIterations: 150}).Populations {
		if !(population.SD > 0.2) {
			t.Errorf("group %d has sd %g", g, population.SD)
		}
	}
}

// A small country weighs next to nothing, yet its answers determine its own items.
func TestLightWeightsAreNotMistakenForFewAnswers(t *testing.T) {
	design := simulate.Design{Items: randomItems(8, 12, item.TwoPL), Booklets: [][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8}, {3, 4, 5, 6, 7, 8, 9, 10, 11}}, Seed: 1}
	shard := design.Draw(2000).Shard
	shard.Group, shard.Weight = slices.Repeat([]uint16{0, 1}, 1000), slices.Repeat([]float64{1.9995, 0.0005}, 1000)
	data, calibration := prepare(shard, item.TwoPL)
	if result := fit(t, data, calibration, calibrate.Options{}); slices.Contains(result.Stabilised, true) || len(result.Warnings) > 0 {
		t.Errorf("stabilised %v, warnings %q", result.Stabilised, result.Warnings)
	}
}
