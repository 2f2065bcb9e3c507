package calibrate_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

var replications = flag.Int("replications", 0, "run the whole recovery study, with so many data sets per model, and print its table")

// A condition is one row of the study: two groups take a test of one model.
type condition struct {
	name             string
	model            item.Model
	items, examinees int
	weighted         bool
	guessing         *grid.Guessing // the truth, where it is estimated
}

func conditions() (all []condition) {
	for _, model := range item.Models() {
		c := condition{name: model.Traits().Name, model: model, items: 20, examinees: 4000}
		if model == item.LPE || model == item.SamejimaA { // their shapes take far more data
			c.examinees = 30000
		}
		all = append(all, c)
	}
	return append(all,
		condition{name: "2pl, weighted", model: item.TwoPL, items: 20, examinees: 4000, weighted: true},
		condition{name: "personal-guessing, estimated", model: item.PersonalGuessing, items: 30, examinees: 25000, guessing: &grid.Guessing{Mean: 0.2, Concentration: 10, Slope: -0.4}})
}

// recovery sums up the estimates of one kind of parameter.
type recovery struct {
	name                             string
	count, errors, squares, reported float64
	covered                          float64
}

type recoveries []recovery

func (all *recoveries) add(name string, estimate, truth, standardError float64) {
	if standardError == 0 {
		return
	}
	at := slices.IndexFunc(*all, func(r recovery) bool { return r.name == name })
	if at < 0 {
		at, *all = len(*all), append(*all, recovery{name: name})
	}
	r, miss := &(*all)[at], estimate-truth
	r.count, r.errors, r.squares, r.reported = r.count+1, r.errors+miss, r.squares+miss*miss, r.reported+standardError*standardError
	if math.Abs(miss) <= 1.959964*standardError {
		r.covered++
	}
}

// replicate draws new items and examinees, calibrates, and returns how many items were stabilised.
func (c condition) replicate(t *testing.T, seed uint64, all *recoveries) (stabilised int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 2))
	truth := simulate.Design{
		Items: randomItems(seed, c.items, c.model), Populations: []grid.Normal{grid.Standard, {Mean: 0.5, SD: 1.2}},
		Guessing: grid.ChanceGuessing(5), Seed: seed,
	}
	for i, it := range truth.Items {
		if c.model == item.ThreePL { // a prior's intervals cover what is drawn from it
			truth.Items[i], _ = it.With([]item.Parameter{{Name: "c", Value: simulate.GuessingLevel(random, truth.Guessing, 0)}})
		}
		if c.guessing != nil { // only hard items show how people guess
			truth.Guessing, it.Coefficients[0], it.Coefficients[1] = *c.guessing, 1.5+random.Float64(), 6*random.Float64()-4
		}
	}
	shard := truth.Draw(c.examinees).Shard
	for c.weighted && len(shard.Weight) < c.examinees {
		shard.Weight = append(shard.Weight, random.ExpFloat64())
	}
	data, design := prepare(shard, c.model)
	design.EstimateGuessing = calibrate.GuessingParts{Mean: c.guessing != nil, Concentration: c.guessing != nil, Slope: c.guessing != nil}
	result := fit(t, data, design, calibrate.Options{StandardErrors: true})
	for i, it := range result.Items {
		for p, parameter := range it.Parameters() {
			all.add(strings.TrimRight(parameter.Name, "0123456789"), parameter.Value, truth.Items[i].Parameters()[p].Value, result.Errors.Items[i][p])
		}
		if result.Stabilised[i] {
			stabilised++
		}
	}
	for g, population := range result.Populations {
		all.add("group mean and sd", population.Mean, truth.Populations[g].Mean, result.Errors.Populations[g].Mean)
		all.add("group mean and sd", population.SD, truth.Populations[g].SD, result.Errors.Populations[g].SD)
	}
	all.add("guessing mean", result.Guessing.Mean, truth.Guessing.Mean, result.Errors.Guessing.Mean)
	all.add("guessing concentration", result.Guessing.Concentration, truth.Guessing.Concentration, result.Errors.Guessing.Concentration)
	all.add("guessing slope", result.Guessing.Slope, truth.Guessing.Slope, result.Errors.Guessing.Slope)
	return stabilised
}

// With -replications this prints the table of docs/validation.md. Without, it is a
// small version, whose limits allow for its few data sets.
func TestRecovery(t *testing.T) {
	sets, lowest, highest := *replications, 0.93, 0.97
	if sets == 0 {
		sets, lowest, highest = 4, 0.89, 0.99
	}
	for _, c := range conditions() {
		if c.guessing != nil && *replications == 0 {
			continue // TestGuessingDistributionIsRecovered is its small version
		}
		t.Run(c.name, func(t *testing.T) {
			var all recoveries
			var stabilised int
			var count, covered float64
			for seed := range uint64(sets) {
				stabilised += c.replicate(t, seed+1, &all)
			}
			for _, r := range all {
				count, covered = count+r.count, covered+r.covered
				bias, rmse := r.errors/r.count, math.Sqrt(r.squares/r.count)
				if *replications > 0 {
					fmt.Printf("| %s | %d × %d | %s | %+.3f | %.3f | %.3f | %.1f%% | %.1f%% |\n", c.name, c.examinees, c.items, r.name,
						bias, rmse, math.Sqrt(r.reported/r.count), 100*r.covered/r.count, 100*float64(stabilised)/float64(sets*c.items))
				}
				if !(math.Abs(bias) <= rmse*(0.15+2/math.Sqrt(float64(sets)))) || stabilised > sets*c.items/20 {
					t.Errorf("%s: bias %.3g, RMSE %.3g, %d items stabilised", r.name, bias, rmse, stabilised)
				}
			}
			if coverage := covered / count; !(coverage >= lowest && coverage <= highest) {
				t.Errorf("the 95%% intervals cover %.1f%%", 100*coverage)
			}
		})
	}
}
