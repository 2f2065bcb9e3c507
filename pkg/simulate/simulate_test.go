package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
)

func mixed(n int, models ...item.Model) []item.Item {
	return itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), n, models...)
}

func TestLookUpsGiveTheExactAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, examinees := range []int{1, 2, 30, 5000} {
		sample := Design{Guessing: grid.Guessing{Mean: 0.2, Concentration: 5, Slope: -0.5}}.Draw(examinees)
		bins := newBins(sample)
		for _, it := range mixed(60, item.Models()...) {
			for v := range it.Slopes() { // steep, flat, reversed, and in the nominal model out of order
				it.Coefficients[v] *= 3 * random.NormFloat64()
			}
			column := answer.Column{Categories: make([]uint8, examinees)}
			bins.draw(rand.NewPCG(5, 6), it, &column)
			source := rand.NewPCG(5, 6)
			for j, got := range column.Categories {
				if want := Category(it, sample.Abilities[j], sample.Guessing[j], float64(source.Uint64()>>11)/(1<<53)); got != want {
					t.Fatalf("%s, examinee %d of %d: got %d, want %d", it.Model.Traits().Name, j, examinees, got, want)
				}
			}
		}
	}
}

func TestAnswersFollowTheCurves(t *testing.T) {
	design := Design{Items: mixed(12, item.Models()...), Guessing: grid.ChanceGuessing(4), Missing: 0.2}
	sample := design.Draw(20_000)
	for _, column := range sample.Shard.Columns {
		it := design.Items[column.Item]
		gap, variance := make([]float64, 2*it.Categories), make([]float64, 2*it.Categories)
		for n, category := range column.Categories {
			j, half := column.Row(n), 0
			if sample.Abilities[j] > 0 {
				half = it.Categories
			}
			gap[half+int(category)]++
			for x, p := range it.Probabilities(sample.Abilities[j], sample.Guessing[j]) {
				gap[half+x] -= p
				variance[half+x] += p * (1 - p)
			}
		}
		for x := range gap {
			if z := gap[x] / math.Sqrt(variance[x]); !(math.Abs(z) < 4) {
				t.Errorf("%s, category %d: z = %.1f", it.Model.Traits().Name, x%it.Categories, z)
			}
		}
		if share := float64(len(column.Rows)) / 20_000; math.Abs(share-0.8) > 0.012 {
			t.Errorf("%.3f answered, want 0.8", share)
		}
	}
}

func TestPopulations(t *testing.T) {
	guessing := grid.Guessing{Mean: 0.2, Concentration: 12, Slope: -0.4}
	design := Design{Populations: []grid.Normal{{Mean: -1, SD: 0.5}, {Mean: 1, SD: 2}}, Shares: []float64{1, 3}, Guessing: guessing}
	sample := design.Draw(80_000)
	var abilities [2][]float64
	var residuals []float64
	for j, theta := range sample.Abilities {
		abilities[sample.Shard.Group[j]] = append(abilities[sample.Shard.Group[j]], theta)
		mean := guessing.MeanAt(theta)
		residuals = append(residuals, (sample.Guessing[j]-mean)/math.Sqrt(mean*(1-mean)/13))
	}
	for n, values := range [][]float64{abilities[0], abilities[1], residuals} {
		want := append(design.Populations, grid.Standard)[n]
		if mean, sd := stat.MeanStdDev(values, nil); !(math.Hypot(mean-want.Mean, sd-want.SD) < 0.02*want.SD) {
			t.Errorf("got mean %.3f and sd %.3f, want %v", mean, sd, want)
		}
	}
	if got := len(abilities[0]); got < 19_500 || got > 20_500 {
		t.Errorf("the first group has %d examinees, want a quarter", got)
	}
	design.Guessing.Concentration = 1e-6
	if slices.ContainsFunc(design.Draw(1000).Guessing, math.IsNaN) {
		t.Error("a tiny concentration gives NaN")
	}
}

func TestBooklets(t *testing.T) {
	shard := Design{Items: mixed(4, item.TwoPL), Booklets: [][]int{{1, 0}, {1, 3}}}.Draw(5).Shard
	var got [][]int32
	for _, column := range shard.Columns {
		got = append(got, column.Rows)
	}
	if want := [][]int32{{0, 2, 4}, nil, {1, 3}}; !reflect.DeepEqual(got, want) || shard.Columns[2].Item != 3 {
		t.Errorf("got rows %v, want %v", got, want)
	}
}

func TestSeedAndPartDecideTheDraw(t *testing.T) {
	design := Design{Items: mixed(5, item.Graded), Seed: 1}
	other := Design{Items: design.Items, Seed: 2}
	if !reflect.DeepEqual(design.DrawPart(2, 50), design.DrawPart(2, 50)) {
		t.Error("the same part comes out differently")
	}
	for _, sample := range []*Sample{design.DrawPart(1, 50), other.DrawPart(2, 50), other.DrawPart(1, 50)} {
		if sample.Abilities[0] == design.DrawPart(2, 50).Abilities[0] {
			t.Error("different parts or seeds come out the same")
		}
	}
}

func TestSpelling(t *testing.T) {
	binary, graded := bank.NewRow("q", mixed(1, item.TwoPL)[0]), bank.NewRow("q", mixed(1, item.Graded)[0])
	keyed := func(alternatives int, keys ...string) bank.Row {
		row := binary
		row.Key, row.Alternatives = keys, alternatives
		return row
	}
	graded.Codes = [][]string{{"lo"}, {"a", "b"}, {"hi"}}
	for _, c := range []struct {
		row  bank.Row
		want string
	}{
		{binary, "[[0] [1]]"}, {graded, "[[lo] [a b] [hi]]"}, {keyed(0, "B"), "[[A C D E] [B]]"},
		{keyed(4, "a", "c"), "[[b d] [a c]]"}, {keyed(3, "1"), "[[3 4] [1]]"},
	} {
		spelling, random := NewSpelling(&c.row, max(len(c.row.Codes), 2), 5, []string{"2"}), rand.New(rand.NewPCG(1, 2))
		got := make([][]string, len(spelling.ends))
		for x := range got {
			for range 100 {
				got[x] = append(got[x], spelling.Texts[spelling.Code(random, uint8(x))])
			}
			got[x] = slices.Compact(slices.Sorted(slices.Values(got[x])))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func ExampleDesign_Draw() {
	easy, _ := item.New(item.Rasch, 1, []item.Parameter{{Name: "b", Value: -2}})
	sample := Design{Items: []item.Item{easy}, Seed: 1}.Draw(100_000)
	right := 0.0
	for _, category := range sample.Shard.Columns[0].Categories {
		right += float64(category)
	}
	fmt.Printf("%.1f answer it rightly\n", right/100_000)
	// Output: 0.8 answer it rightly
}

func BenchmarkDraw(b *testing.B) {
	const examinees, items = 1 << 17, 60
	for _, model := range []item.Model{item.TwoPL, item.PersonalGuessing, item.Graded} {
		design := Design{Items: mixed(items, model)}
		if model.Traits().PersonalGuessing {
			design.Guessing = grid.ChanceGuessing(5)
		}
		b.Run(model.Traits().Name, func(b *testing.B) {
			for b.Loop() {
				design.Draw(examinees)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*examinees*items), "ns/answer")
		})
	}
}
