package calibrate_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// lsat7 is section 7 of the Law School Admission Test (Bock and Lieberman 1970):
// how many of 1,000 examinees gave each pattern, from 00000 to 11111.
func lsat7() *answer.Shard {
	var rows [][]int
	for pattern := range 32 {
		rows = append(rows, []int{pattern >> 4 & 1, pattern >> 3 & 1, pattern >> 2 & 1, pattern >> 1 & 1, pattern & 1})
	}
	shard := answer.FromRows(rows)
	shard.Frequency = []float64{12, 19, 1, 7, 3, 19, 3, 17, 10, 5, 3, 7, 7, 23, 8, 28, 7, 39, 11, 34, 14, 51, 15, 90, 6, 25, 7, 35, 18, 136, 32, 308}
	return shard
}

var paperGrid = grid.Settings{Rule: grid.GaussHermite, Abilities: 21, Levels: 11}

func prepare(shard *answer.Shard, models ...item.Model) (calibrate.Data, calibrate.Design) {
	data, design := calibrate.InMemory(slices.Repeat(models, len(shard.Columns))[:len(shard.Columns)], shard)
	design.Guessing = grid.ChanceGuessing(5)
	for i := range design.Items {
		design.Items[i].Alternatives = 5
	}
	return data, design
}

func fit(t *testing.T, data calibrate.Data, design calibrate.Design, options calibrate.Options) *calibrate.Result {
	t.Helper()
	result, err := calibrate.Fit(t.Context(), data, design, options)
	if err != nil {
		t.Fatal(err)
	}
	if !result.Converged {
		t.Fatalf("not converged: %+v", result.Iterations[len(result.Iterations)-1])
	}
	return result
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.8g, want %.8g ± %.2g", what, got, want, tolerance)
	}
}

func sameItems(t *testing.T, got, want []item.Item, tolerance float64) {
	t.Helper()
	for i, it := range got {
		for c, value := range it.Coefficients {
			near(t, fmt.Sprintf("item %d, coefficient %d", i, c), value, want[i].Coefficients[c], tolerance)
		}
	}
}

func randomItems(seed uint64, n int, models ...item.Model) []item.Item {
	return itemtest.Mixed(rand.New(rand.NewPCG(seed, 1)), n, models...)
}

func draw(items []item.Item, examinees int, populations ...grid.Normal) *answer.Shard {
	return simulate.Design{Items: items, Populations: populations, Guessing: grid.ChanceGuessing(5), Seed: 7}.Draw(examinees).Shard
}

// The 2PL values are mirt 1.46.1's, with its errors by Oakes's method. Those under
// personal guessing come from direct maximisation in R, on the paper's grid.
func TestLSAT7(t *testing.T) {
	data, design := prepare(lsat7(), item.TwoPL)
	result := fit(t, data, design, calibrate.Options{StandardErrors: true})
	near(t, "log-likelihood", result.LogLikelihood, -2658.805114, 1e-5)
	for i, want := range [][4]float64{
		{0.987546, -1.87926, 0.177195, 0.263967},
		{1.080837, -0.747541, 0.168764, 0.109251},
		{1.707476, -1.057236, 0.321076, 0.115359},
		{0.76499, -0.635302, 0.13412, 0.13012},
		{0.735673, -2.520764, 0.151134, 0.446254},
	} {
		for p, parameter := range result.Items[i].Parameters() {
			near(t, parameter.Name, parameter.Value, want[p], 5e-5)
			near(t, "error of "+parameter.Name, result.Errors.Items[i][p], want[2+p], 1e-4)
		}
	}
	data, design = prepare(lsat7(), item.PersonalGuessing)
	design.Grid = paperGrid
	result = fit(t, data, design, calibrate.Options{})
	near(t, "log-likelihood", result.LogLikelihood, -2659.012165, 1e-5)
	for i, want := range [][2]float64{
		{1.060235, -1.481903},
		{1.390858, -0.285033},
		{2.112121, -0.733784},
		{0.882753, -0.042288},
		{0.784054, -2.0175},
	} {
		for p, parameter := range result.Items[i].Parameters() {
			near(t, parameter.Name, parameter.Value, want[p], 1e-4)
		}
	}
}

// Converged must mean near the maximum, on an accurate grid, in every model.
func TestDefaultsMatchAFineGridAndATightStop(t *testing.T) {
	for _, model := range item.Models() {
		for _, length := range []int{8, 40} {
			t.Run(fmt.Sprint(model.Traits().Name, "/", length), func(t *testing.T) {
				data, design := prepare(draw(randomItems(1, length, model), 3000), model)
				result, tight := fit(t, data, design, calibrate.Options{}), fit(t, data, design, calibrate.Options{Tolerance: 1e-8})
				sameItems(t, result.Items, tight.Items, 1e-5)
				design.Grid = grid.Settings{Rule: grid.EvenSpacing, Abilities: 2 * len(result.Grid.Abilities), Levels: 2 * result.Grid.Levels}
				sameItems(t, result.Items, fit(t, data, design, calibrate.Options{}).Items, 1e-4)
			})
		}
	}
}

func TestResumingAnywhereGivesTheSameBits(t *testing.T) {
	models := []item.Model{item.ThreePL, item.Graded, item.PersonalGuessing}
	shard := draw(randomItems(2, 9, models...), 600, grid.Standard, grid.Normal{Mean: 1, SD: 1})
	shard.Columns[3].Categories = shard.Columns[0].Categories // so that the guard acts too
	data, design := prepare(shard, models...)
	resumeEverywhere(t, data, design)
	data, design = prepare(draw(randomItems(2, 130, item.PersonalGuessing), 1000), item.PersonalGuessing) // with knots and warps
	resumeEverywhere(t, data, design)
}

func resumeEverywhere(t *testing.T, data calibrate.Data, design calibrate.Design) {
	t.Helper()
	want, interrupted := fit(t, data, design, calibrate.Options{StandardErrors: true}), errors.New("interrupted")
	var saved bytes.Buffer
	options := calibrate.Options{StandardErrors: true, AfterIteration: func(_ calibrate.Iteration, state *calibrate.State) error {
		return errors.Join(gob.NewEncoder(&saved).Encode(state), interrupted)
	}}
	for {
		got, err := calibrate.Fit(t.Context(), data, design, options)
		if !errors.Is(err, interrupted) {
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v (%v), want %+v", got, err, want)
			}
			return
		}
		options.Resume = new(calibrate.State)
		if err := gob.NewDecoder(&saved).Decode(options.Resume); err != nil {
			t.Fatal(err)
		}
	}
}

func anchor(spec *calibrate.Item, it item.Item, names ...string) {
	spec.Given, spec.Held = it.Parameters(), names
	if names == nil {
		spec.Held = it.Model.Traits().ParameterNames(it.Categories)
	}
}

func TestAnchorsSetTheScaleWhateverItIs(t *testing.T) {
	items := randomItems(3, 20, item.TwoPL, item.Graded)
	data, design := prepare(draw(items, 8000, grid.Normal{Mean: 0.8, SD: 1.3}), item.TwoPL, item.Graded)
	var results []*calibrate.Result
	for _, scale := range []grid.Normal{grid.Standard, {Mean: 500, SD: 100}} {
		for i := range 6 {
			anchor(&design.Items[i], items[i].Rescaled(scale.SD, scale.Mean))
		}
		result := fit(t, data, design, calibrate.Options{StandardErrors: true})
		near(t, "mean", result.Pooled.Mean, scale.Mean+0.8*scale.SD, 3*result.Errors.Pooled.Mean)
		near(t, "sd", result.Pooled.SD, 1.3*scale.SD, 3*result.Errors.Pooled.SD)
		if slices.Contains(result.Stabilised, true) || len(result.Warnings) > 0 {
			t.Errorf("stabilised %v, warnings %q", result.Stabilised, result.Warnings)
		}
		results = append(results, result)
	}
	sameItems(t, results[1].Rescaled(0.01, -5).Items, results[0].Items, 1e-4)
}

func TestHeldParametersStay(t *testing.T) {
	items := randomItems(4, 9, item.ThreePL)
	data, design := prepare(draw(items, 3000), item.ThreePL)
	for i, name := range []string{"a", "b", "c"} {
		anchor(&design.Items[i], items[i], name)
	}
	result := fit(t, data, design, calibrate.Options{StandardErrors: true})
	for i := range 3 {
		for p, parameter := range result.Items[i].Parameters() {
			stayed := math.Abs(parameter.Value-items[i].Parameters()[p].Value) < 1e-12
			if stayed != (p == i) || (result.Errors.Items[i][p] == 0) != (p == i) {
				t.Errorf("item %d: %v has error %g", i, parameter, result.Errors.Items[i][p])
			}
		}
	}
	if result.Errors.Pooled.Mean == 0 || result.Errors.Pooled.SD == 0 {
		t.Error("a held a and a held b set the scale, so the population must be estimated")
	}
}

func TestAPriorPullsAndCostsLikelihood(t *testing.T) {
	data, design := prepare(draw(randomItems(5, 10, item.TwoPL), 200), item.TwoPL)
	plain := fit(t, data, design, calibrate.Options{})
	design.Priors.A = mstep.Density{Family: mstep.LogNormal, First: math.Log(2), Second: 0.001}
	pulled := fit(t, data, design, calibrate.Options{})
	for _, it := range pulled.Items {
		near(t, "slope", it.Slope(), 2, 1e-3)
	}
	if !(pulled.LogLikelihood < plain.LogLikelihood) {
		t.Error("the log-likelihood must leave the prior out")
	}
}

func TestScalePointsTheWayOfMostSlopes(t *testing.T) {
	items := randomItems(6, 12, item.Graded)
	for i := range 5 {
		items[i] = items[i].Rescaled(-2, 0)
	}
	data, design := prepare(draw(items, 2000), item.Graded)
	want := fit(t, data, design, calibrate.Options{})
	for i, it := range want.Rescaled(-1, 0).Items {
		design.Items[i].Given = it.Parameters()
		if negative := it.Slope() > 0; negative != (i < 5) {
			t.Errorf("item %d has slope %g", i, -it.Slope())
		}
	}
	sameItems(t, fit(t, data, design, calibrate.Options{}).Items, want.Items, 2e-5)
}

func TestTooFewIterationsAreNotConvergence(t *testing.T) {
	data, design := prepare(lsat7(), item.TwoPL)
	result, err := calibrate.Fit(t.Context(), data, design, calibrate.Options{MaxIterations: 3})
	if err != nil || result.Converged || len(result.Iterations) != 3 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTwoItemsAreRefused(t *testing.T) {
	data, design := prepare(draw(randomItems(7, 2, item.TwoPL), 500), item.TwoPL)
	if _, err := calibrate.Fit(t.Context(), data, design, calibrate.Options{}); !problem.Is(err) {
		t.Errorf("got %v", err)
	}
}

func ExampleFit() {
	data, design := calibrate.InMemory(slices.Repeat([]item.Model{item.TwoPL}, 5), lsat7())
	result, err := calibrate.Fit(context.Background(), data, design, calibrate.Options{StandardErrors: true})
	if err != nil {
		panic(err)
	}
	for p, parameter := range result.Items[0].Parameters() {
		fmt.Printf("%s = %.3f ± %.3f\n", parameter.Name, parameter.Value, result.Errors.Items[0][p])
	}
	// Output:
	// a = 0.988 ± 0.177
	// b = -1.879 ± 0.264
}
