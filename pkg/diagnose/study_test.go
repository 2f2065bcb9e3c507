package diagnose

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

var (
	studyExaminees = flag.Int("examinees", 0, "run the study of false alarms with so many examinees")
	studyRepeats   = flag.Int("repeats", 1, "and so many data sets of each design")
)

// Three groups of unequal size, whose abilities differ.
var (
	studyPopulations = []grid.Normal{grid.Standard, {Mean: -0.7, SD: 1.1}, {Mean: 0.3, SD: 0.9}}
	studyShares      = []float64{5, 3, 2}
)

// A studyDesign is a way to give sound items to examinees.
type studyDesign struct {
	name     string
	model    item.Model
	items    int
	block    int              // of booklets; 0: none
	adaptive *adaptive.Design // on all but the last 20 items, of which everyone gets 4 at random
	anchors  int              // the first so many items
	weighted bool
	oneGroup bool // the calibration does not know the groups that DIF compares
}

var studyDesigns = []studyDesign{
	{name: "fixed 2pl", model: item.TwoPL, items: 40, anchors: 15},
	{name: "fixed short", model: item.TwoPL, items: 12},
	{name: "fixed 3pl", model: item.ThreePL, items: 40},
	{name: "fixed guessing", model: item.PersonalGuessing, items: 30, anchors: 10},
	{name: "fixed graded weighted", model: item.Graded, items: 20, anchors: 8, weighted: true},
	{name: "booklets 2pl weighted", model: item.TwoPL, items: 70, block: 10, anchors: 20, weighted: true},
	{name: "booklets gpcm", model: item.GPCM, items: 30, block: 5, oneGroup: true},
	{name: "adaptive anchored", model: item.TwoPL, items: 170, adaptive: &adaptive.Design{Estimator: score.EAP, Rule: adaptive.Information, SE: 0.3, MaxItems: 30}, anchors: 150},
	{name: "adaptive free", model: item.TwoPL, items: 100, adaptive: &adaptive.Design{Estimator: score.EAP, Rule: adaptive.Length, MaxItems: 25, Randomesque: 3}, oneGroup: true},
}

// TestFewSoundItemsAreFlagged simulates, calibrates and diagnoses. With -examinees
// and -v it is the study in the manual.
func TestFewSoundItemsAreFlagged(t *testing.T) {
	sizes := []int{500, 3000}
	if *studyExaminees > 0 {
		sizes = []int{*studyExaminees}
	}
	for _, examinees := range sizes {
		var items, alarms int
		for n, design := range studyDesigns {
			t.Run(fmt.Sprint(design.name, " ", examinees), func(t *testing.T) {
				found := falseAlarms{byFlag: map[Flag]int{}}
				for repeat := range *studyRepeats {
					found.add(t, design.diagnose(t, examinees, uint64(1000*repeat+n)))
				}
				t.Logf("%+v", found)
				items, alarms = items+found.items, alarms+found.flagged
				if 50*found.notOneAbility > *studyRepeats {
					t.Errorf("%d verdicts of more than one ability", found.notOneAbility)
				}
			})
		}
		if 50*alarms > items {
			t.Errorf("with %d examinees, %d of %d sound items are flagged", examinees, alarms, items)
		}
	}
}

type falseAlarms struct {
	items, flagged, informative, notOneAbility int
	byFlag                                     map[Flag]int
	eigenvalue                                 float64 // the highest, less its noise
}

func (f *falseAlarms) add(t *testing.T, result *Result) {
	for _, it := range result.Items {
		findings := slices.DeleteFunc(it.Findings, func(f Finding) bool { return f.Flag == TooEasy || f.Flag == TooHard })
		for _, finding := range findings {
			f.byFlag[finding.Flag]++
			t.Logf("item %s, with %.0f answers: %s", it.Name, floats.Sum(it.Mass), finding.Reason)
		}
		f.items, f.flagged = f.items+1, f.flagged+min(len(findings), 1)
		if it.Distractors == Informative {
			f.informative++
		}
	}
	for _, d := range []*Dimensions{result.Dimensions, result.CoreDimensions} {
		if d != nil {
			if f.eigenvalue = max(f.eigenvalue, d.Eigenvalue-d.Noise); !d.Unidimensional {
				f.notOneAbility++
			}
		}
	}
}

func (d studyDesign) diagnose(t *testing.T, examinees int, seed uint64) *Result {
	const perShard = 20_000
	random := seeded(seed)
	design := simulate.Design{Items: soundItems(random, d.items, d.model), Populations: studyPopulations, Shares: studyShares, Seed: seed}
	if d.model == item.PersonalGuessing {
		design.Guessing = grid.ChanceGuessing(5)
	}
	if d.block > 0 {
		design.Booklets = chained(d.items, d.block)
	}
	var answers []*answer.Shard
	var labels [][]uint16
	for first := 0; first < examinees; first += perShard {
		sample := design.DrawPart(first/perShard, min(perShard, examinees-first))
		if d.adaptive != nil {
			sample.Shard.Columns = adaptiveLog(t, *d.adaptive, design.Items, sample.Abilities, seed)
		}
		if d.weighted {
			sample.Shard.Weight = randomWeights(random, sample.Shard.Examinees)
		}
		if answers, labels = append(answers, sample.Shard), append(labels, sample.Shard.Group); d.oneGroup {
			sample.Shard.Group = nil
		}
	}
	kept := keepPlaceable(answers, d.items, d.anchors)
	items := make([]item.Item, len(kept))
	for n, i := range kept {
		items[n] = design.Items[i]
	}
	test := fittedTest(t, items, func(n int) bool { return kept[n] < d.anchors }, answers...)
	test.Comparisons = []Comparison{{By: "group", Groups: []string{"a", "b", "c"}}}
	var shards []Shard
	for n, shard := range answers {
		shards = append(shards, Shard{Options: withDistractors(test, shard, func(_, _ int) int { return random.IntN(3) }), Labels: labels[n : n+1]})
	}
	return mustRun(t, test, shards...)
}

// keepPlaceable leaves out the items that a real run would, numbers the others
// anew, and returns their old numbers.
func keepPlaceable(shards []*answer.Shard, items, anchors int) (kept []int) {
	answered, lowest := make([]int, items), make([]int, items)
	for _, shard := range shards {
		for _, column := range shard.Columns {
			answered[column.Item] += len(column.Categories)
			lowest[column.Item] += bytes.Count(column.Categories, []byte{0})
		}
	}
	for i, count := range answered {
		if count > 0 && i < anchors || count >= 20 && lowest[i] > 0 && lowest[i] < count {
			kept = append(kept, i)
		}
	}
	for _, shard := range shards {
		shard.Columns = slices.DeleteFunc(shard.Columns, func(c answer.Column) bool { return !slices.Contains(kept, c.Item) })
		for c := range shard.Columns {
			shard.Columns[c].Item = slices.Index(kept, shard.Columns[c].Item)
		}
	}
	return kept
}

// randomWeights have a mean of 1 and halve the effective size.
func randomWeights(random *rand.Rand, n int) []float64 {
	weights := make([]float64, n)
	for j := range weights {
		weights[j] = random.ExpFloat64()
	}
	return weights
}

func adaptiveLog(t *testing.T, design adaptive.Design, items []item.Item, abilities []float64, seed uint64) []answer.Column {
	plan, err := adaptive.NewPool(items[:len(items)-20], grid.Standard, grid.Guessing{}).Plan(design)
	if err != nil {
		t.Fatal(err)
	}
	study, columns := adaptive.Study{Plan: plan, Pretest: 4, Seed: seed}, make([]answer.Column, len(items))
	for i, it := range items {
		study.Truths, columns[i].Item = append(study.Truths, adaptive.Truth{Name: strconv.Itoa(i), Item: it}), i
	}
	for j, theta := range abilities {
		test, pretest := study.Simulate(theta, j)
		for _, a := range slices.Concat(test.Answers(), pretest) {
			column := &columns[a.Item]
			column.Rows, column.Categories = append(column.Rows, int32(j)), append(column.Categories, a.Category)
		}
	}
	return slices.DeleteFunc(columns, func(c answer.Column) bool { return c.Rows == nil })
}
