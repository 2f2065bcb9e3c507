package simulate

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Design says who takes which items. Only Items must be set.
type Design struct {
	Items       []item.Item
	Populations []grid.Normal // one per group; nil: N(0, 1)
	Shares      []float64     // the groups' relative sizes; nil: equal
	Guessing    grid.Guessing // of ϑ; zero: nobody guesses
	Booklets    [][]int       // the items of each, handed out in turn; nil: everyone gets all
	Missing     float64       // the chance that an answer is missing, at random
	Seed        uint64
}

// A Sample is some examinees' answers, and the truth behind them.
type Sample struct {
	Shard     *answer.Shard
	Abilities []float64
	Guessing  []float64 // each examinee's ϑ; nil if the design has none
}

// Draw returns so many examinees. Examinee j gets booklet j modulo their number.
func (d Design) Draw(examinees int) *Sample { return d.DrawPart(0, examinees) }

// DrawPart returns one part of a large sample. Parts are independent.
func (d Design) DrawPart(part, examinees int) *Sample {
	source := d.source(part, "answers")
	random := rand.New(source)
	sample := d.drawExaminees(random, examinees)
	if examinees == 0 {
		return sample
	}
	booklets, bins := d.bookletsOfItems(), newBins(sample)
	for i, it := range d.Items {
		column := answer.Column{Item: i, Rows: d.drawRows(random, booklets[i], examinees)}
		count := examinees
		if column.Rows != nil {
			count = len(column.Rows)
		}
		if count > 0 {
			column.Categories = make([]uint8, count)
			bins.draw(source, it, &column)
			sample.Shard.Columns = append(sample.Shard.Columns, column)
		}
	}
	return sample
}

// source returns the random numbers for one purpose in one part. ChaCha8 keeps
// near seeds apart, and PCG is the quicker to draw from.
func (d Design) source(part int, purpose string) *rand.PCG {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], d.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(part))
	copy(key[16:], purpose)
	seeds := rand.NewChaCha8(key)
	return rand.NewPCG(seeds.Uint64(), seeds.Uint64())
}

func (d Design) drawExaminees(random *rand.Rand, examinees int) *Sample {
	sample := &Sample{Shard: &answer.Shard{Examinees: examinees}, Abilities: make([]float64, examinees)}
	populations := d.Populations
	if len(populations) == 0 {
		populations = []grid.Normal{grid.Standard}
	}
	if len(populations) > 1 {
		sample.Shard.Group = d.drawGroups(random, examinees)
	}
	for j := range sample.Abilities {
		population := populations[sample.Shard.GroupOf(j)]
		sample.Abilities[j] = population.Mean + population.SD*random.NormFloat64()
	}
	if d.Guessing.Mean > 0 {
		sample.Guessing = make([]float64, examinees)
		for j, theta := range sample.Abilities {
			sample.Guessing[j] = GuessingLevel(random, d.Guessing, theta)
		}
	}
	return sample
}

func (d Design) drawGroups(random *rand.Rand, examinees int) []uint16 {
	shares := d.Shares
	if shares == nil {
		shares = slices.Repeat([]float64{1}, len(d.Populations))
	}
	ends := floats.CumSum(make([]float64, len(shares)), shares)
	groups := make([]uint16, examinees)
	for j := range groups {
		groups[j] = uint16(sort.SearchFloat64s(ends, random.Float64()*ends[len(ends)-1]))
	}
	return groups
}

// GuessingLevel draws the ϑ of an examinee with that ability.
func GuessingLevel(random *rand.Rand, guessing grid.Guessing, theta float64) float64 {
	mean, concentration := guessing.MeanAt(theta), guessing.Concentration
	if mean <= 0 || mean >= 1 {
		return mean
	}
	level := distuv.Beta{Alpha: mean * concentration, Beta: (1 - mean) * concentration, Src: random}.Rand()
	if math.IsNaN(level) { // shapes near 0 give 0/0; in that limit ϑ is 0 or 1
		return distuv.Bernoulli{P: mean, Src: random}.Rand()
	}
	return level
}

// bookletsOfItems lists, for each item, the booklets that hold it.
func (d Design) bookletsOfItems() [][]int {
	of := make([][]int, len(d.Items))
	if d.Booklets == nil {
		return slices.Repeat([][]int{{0}}, len(d.Items))
	}
	for booklet, items := range d.Booklets {
		for _, i := range items {
			of[i] = slices.Compact(append(of[i], booklet))
		}
	}
	return of
}

// drawRows returns the examinees who answer an item, or nil if all do.
func (d Design) drawRows(random *rand.Rand, booklets []int, examinees int) []int32 {
	cycle := max(1, len(d.Booklets))
	if len(booklets) == cycle && d.Missing == 0 {
		return nil
	}
	rows := []int32{}
	for first := 0; first < examinees; first += cycle {
		for _, booklet := range booklets {
			if j := first + booklet; j < examinees && (d.Missing == 0 || random.Float64() >= d.Missing) {
				rows = append(rows, int32(j))
			}
		}
	}
	if len(rows) == examinees {
		return nil
	}
	return rows
}
