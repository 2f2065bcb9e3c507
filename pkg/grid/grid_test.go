package grid_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %.14g, want %.14g", what, got, want)
	}
}

// An n-point Gauss rule has the first 2n moments right.
func TestGuessingLevelsHaveTheBetaMoments(t *testing.T) {
	for _, guessing := range []grid.Guessing{grid.ChanceGuessing(5), {Mean: 0.1, Concentration: 1, Slope: -0.5}, {Mean: 0.5, Concentration: 2}, {Mean: 0.3, Concentration: 5000, Slope: 1}} {
		for _, levels := range []int{1, 2, 11, 40} {
			g := grid.Even(-3, 3, 3).WithGuessing(guessing, levels)
			for k, theta := range g.Abilities {
				want := 1.0
				for power := range 2 * levels {
					got, m := 0.0, float64(power)
					for n := k * levels; n < (k+1)*levels; n++ {
						got += g.GuessingWeights[n] * math.Pow(g.Guessing[n], m)
					}
					near(t, "moment", got, want, 1e-10)
					want *= (guessing.MeanAt(theta)*guessing.Concentration + m) / (guessing.Concentration + m)
				}
			}
		}
	}
}

func TestAbilityRulesHaveTheNormalMoments(t *testing.T) {
	population := grid.Normal{Mean: 0.3, SD: 0.9}
	for _, g := range []grid.Grid{grid.Hermite(grid.Standard, 21), grid.Hermite(grid.Standard, 200), grid.Even(-7, 7, 41)} {
		var second, fourth float64
		for k, weight := range g.Weights(population) {
			z := (g.Abilities[k] - population.Mean) / population.SD
			second, fourth = second+weight*z*z, fourth+weight*z*z*z*z
		}
		near(t, "second moment", second, 1, 1e-9)
		near(t, "fourth moment", fourth, 3, 1e-9)
	}
}

// marginal integrates the chance of answering the first items right and the rest wrong.
func marginal(g grid.Grid, items []item.Item, right int) float64 {
	likelihood, room := make([]float64, g.Size()), item.Room{}
	for n := range likelihood {
		likelihood[n] = g.Weights(grid.Standard)[n/g.Levels] * g.GuessingWeights[n]
	}
	for i, it := range items {
		curves := room.Curves(it, g.Nodes)
		for n := range likelihood {
			likelihood[n] *= curves.P[min(1, right/(i+1))][n]
		}
	}
	total := 0.0
	for _, value := range likelihood {
		total += value
	}
	return total
}

func TestScoringGridMatchesAMuchFinerOne(t *testing.T) {
	for _, length := range []int{3, 30, 120} {
		test := grid.Test{
			Items:       itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), length, item.PersonalGuessing),
			Populations: []grid.Normal{grid.Standard}, Guessing: grid.ChanceGuessing(4),
		}
		chosen, fine := grid.Scoring.Plan(test).Grid(grid.Settings{}, test.Guessing), grid.Even(-9, 9, 241).WithGuessing(test.Guessing, 64)
		for _, right := range []int{0, length / 4, length * 2 / 3, length} {
			near(t, "marginal", marginal(chosen, test.Items, right), marginal(fine, test.Items, right), 2e-6)
		}
	}
}

func TestPoolAddsTheSpreadBetweenGroups(t *testing.T) {
	pooled := grid.Pool([]grid.Normal{{Mean: 0, SD: 1}, {Mean: 2, SD: 1}}, []float64{3, 1})
	near(t, "mean", pooled.Mean, 0.5, 1e-15)
	near(t, "sd", pooled.SD, math.Sqrt(1.75), 1e-15)
}
