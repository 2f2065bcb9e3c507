package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.9g, want %.9g ± %g", what, got, want, tolerance)
	}
}

// soundItems draws items whose true item-rest correlations are above the limit.
func soundItems(random *rand.Rand, n int, model item.Model) []item.Item {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	items := make([]item.Item, n)
	for i := range items {
		coefficients, categories := []float64{between(0.8, 2.2), between(-2, 2)}, 2
		switch traits := model.Traits(); {
		case traits.Polytomous:
			b := between(-1, 1)
			coefficients, categories = []float64{coefficients[0], b - 1, b, b + 1}, 4
		case traits.Multimodal:
			coefficients = []float64{between(1.1, 2.2), between(-2, 1.2)}
		}
		for v := 1; v < len(coefficients); v++ {
			coefficients[v] *= -coefficients[0]
		}
		if model == item.ThreePL {
			coefficients = append(coefficients, math.Log(0.2/0.8))
		}
		items[i] = item.Item{Model: model, D: 1, Categories: categories, Coefficients: coefficients}
	}
	return items
}

// trueTest is a test with known items, each with one option to a category.
func trueTest(items []item.Item, shards ...*answer.Shard) *Test {
	test := &Test{Populations: []grid.Normal{grid.Standard}, Pooled: grid.Standard, Guessing: grid.ChanceGuessing(5)}
	for i, it := range items {
		options := make([]Option, it.Categories)
		for x := range options {
			options[x] = Option{Code: strconv.Itoa(x), Category: x, Key: it.Categories == 2 && x == 1}
		}
		test.Items = append(test.Items, Item{Name: strconv.Itoa(i), Curves: it, Options: options})
	}
	for _, shard := range shards {
		test.MostAnswers = max(test.MostAnswers, int(slices.Max(shard.Answered())))
		for j := range shard.Examinees {
			test.Mass += shard.Mass(j)
		}
	}
	return test
}

// fittedTest calibrates the shards, with the anchors at their given values.
func fittedTest(t testing.TB, items []item.Item, isAnchor func(i int) bool, shards ...*answer.Shard) *Test {
	t.Helper()
	test, models := trueTest(items, shards...), make([]item.Model, len(items))
	for i, it := range items {
		models[i] = it.Model
	}
	data, design := calibrate.InMemory(models, shards...)
	design.Guessing = test.Guessing
	for i, it := range items {
		own := &design.Items[i]
		own.Alternatives, own.Counts = 5, append(own.Counts, make([]float64, it.Categories-len(own.Counts))...)
		if isAnchor != nil && isAnchor(i) {
			own.Given, own.Held = it.Parameters(), it.Model.Traits().ParameterNames(it.Categories)
			test.Items[i].Anchor = true
		}
	}
	fit, err := calibrate.Fit(t.Context(), data, design, calibrate.Options{Tolerance: 1e-4})
	if err != nil {
		t.Fatal(err)
	}
	test.Populations, test.Pooled = fit.Populations, fit.Pooled
	for i := range items {
		test.Items[i].Curves = fit.Items[i]
	}
	return test
}

func mustRun(t testing.TB, test *Test, shards ...Shard) *Result {
	t.Helper()
	result, err := Run(t.Context(), InMemory(shards...), test, UsualLimits())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// byGroup examines a shard's own groups for DIF.
func byGroup(test *Test, shard *answer.Shard, groups int) Shard {
	comparison := Comparison{By: "group"}
	for g := range groups {
		comparison.Groups = append(comparison.Groups, strconv.Itoa(g))
	}
	test.Comparisons = []Comparison{comparison}
	return Shard{Options: shard, Labels: [][]uint16{shard.Group}}
}

// withDistractors spreads the wrong answers to binary items over options 1 to 3,
// and makes option 0 the key. choose picks one of three for examinee j.
func withDistractors(test *Test, shard *answer.Shard, choose func(i, j int) int) *answer.Shard {
	options := *shard
	options.Columns = slices.Clone(shard.Columns)
	for i := range test.Items {
		if test.Items[i].Curves.Categories == 2 {
			test.Items[i].Options = []Option{{Code: "A", Category: 1, Key: true}, {Code: "B"}, {Code: "C"}, {Code: "D"}}
		}
	}
	for c := range options.Columns {
		column := &options.Columns[c]
		if test.Items[column.Item].Curves.Categories == 2 {
			column.Categories = slices.Clone(column.Categories)
			for n, x := range column.Categories {
				column.Categories[n] = (1 - x) * uint8(1+choose(column.Item, column.Row(n)))
			}
		}
	}
	return &options
}

// chained returns booklets of two blocks each, in a ring.
func chained(items, block int) (booklets [][]int) {
	for first := 0; first < items; first += block {
		var booklet []int
		for n := range 2 * block {
			booklet = append(booklet, (first+n)%items)
		}
		booklets = append(booklets, booklet)
	}
	return booklets
}

// flagged lists the items that have a flag.
func flagged(result *Result, flag Flag) (items []int) {
	for i := range result.Items {
		if result.Items[i].Has(flag) {
			items = append(items, i)
		}
	}
	return items
}

func wantFlagged(t *testing.T, result *Result, flag Flag, want ...int) {
	t.Helper()
	if got := flagged(result, flag); !slices.Equal(got, want) {
		t.Errorf("%s on items %v, want %v", flag, got, want)
	}
}
