package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// Category returns the answer that a uniform number u gives at one point:
// the first category at which the cumulative probability passes u.
func Category(it item.Item, theta, guessing, u float64) uint8 {
	return category(it, theta, guessing, u, make([]item.Jet, it.Categories))
}

func category(it item.Item, theta, guessing, u float64, jets []item.Jet) uint8 {
	it.LogCurves(theta, guessing, jets)
	for x, jet := range jets[:it.Categories-1] {
		if u -= math.Exp(jet.Log); u < 0 {
			return uint8(x)
		}
	}
	return uint8(it.Categories - 1)
}

// bins sort a sample into small boxes of θ and ϑ. An item's cumulative curves
// are bounded in each box, and a uniform number that falls clear of the bounds
// needs no curve at all. So nearly every answer is a look-up, yet each is the
// one that [Category] gives.
type bins struct {
	sample      *Sample
	nodes       item.Nodes // the boxes' corners
	ofAbility   []int32    // each examinee's interval of θ
	ofBoth      []int32    // and box of θ × ϑ
	levels      int        // corners along ϑ
	room        item.Room
	bounds      []bound // [box][step]
	accumulated []float64
	jets        []item.Jet
}

// A bound holds the least and greatest value of a cumulative curve in a box.
type bound struct{ low, high float64 }

func newBins(sample *Sample) *bins {
	examinees := len(sample.Abilities)
	b := &bins{sample: sample, levels: 2, jets: make([]item.Jet, answer.MaxCategories)}
	guessing := sample.Guessing
	if guessing == nil {
		guessing = make([]float64, examinees)
	} else {
		b.levels += int(math.Cbrt(float64(examinees)) / 4)
	}
	var levels []float64
	b.nodes.Abilities, b.ofAbility = cut(sample.Abilities, 2+int(math.Sqrt(float64(examinees))/2))
	levels, b.ofBoth = cut(guessing, b.levels)
	b.nodes.Guessing = slices.Repeat(levels, len(b.nodes.Abilities))
	for j, k := range b.ofAbility {
		b.ofBoth[j] += k * int32(b.levels)
	}
	return b
}

// cut returns evenly spaced edges that span the values, and the edge below each value.
func cut(values []float64, count int) (edges []float64, below []int32) {
	low, high := floats.Min(values), floats.Max(values)
	below = make([]int32, len(values))
	if high > low {
		perUnit := float64(count-1) / (high - low)
		for j, value := range values {
			below[j] = int32(min(int((value-low)*perUnit), count-2))
		}
	}
	return floats.Span(make([]float64, count), low, high), below
}

// draw fills the column with answers to the item.
func (b *bins) draw(source *rand.PCG, it item.Item, column *answer.Column) {
	boxes, steps := b.bound(it), it.Categories-1
	for n := range column.Categories {
		j := column.Row(n)
		u := float64(int64(source.Uint64()>>11)) / (1 << 53)
		var surely, maybe uint64 // how many curves u passes, counted by sign bits: a branch would be a coin toss
		for _, curve := range b.bounds[int(boxes[j])*steps:][:steps] {
			surely += math.Float64bits(curve.high-u) >> 63
			maybe += math.Float64bits(curve.low-u) >> 63
		}
		if column.Categories[n] = uint8(surely); surely != maybe {
			var guessing float64
			if b.sample.Guessing != nil {
				guessing = b.sample.Guessing[j]
			}
			column.Categories[n] = category(it, b.sample.Abilities[j], guessing, u, b.jets)
		}
	}
}

// bound fills b.bounds for an item, and returns each examinee's box.
func (b *bins) bound(it item.Item) []int32 {
	curves := b.room.Curves(it, b.nodes)
	levels, nodes, steps := curves.Levels(), len(curves.P[0]), it.Categories-1
	boxes, nextLevel := b.ofAbility, 0
	if levels > 1 {
		boxes, nextLevel = b.ofBoth, 1
	}
	// Between corners h apart a curve strays by at most h²/8 of its second
	// derivative, which in every model is below the square of the steepest slope.
	reach := (b.nodes.Abilities[1] - b.nodes.Abilities[0]) * floats.Norm(it.Slopes(), math.Inf(1))
	margin := reach*reach/8 + 1e-12

	b.bounds = slices.Grow(b.bounds[:0], nodes*steps)[:nodes*steps]
	b.accumulated = append(b.accumulated[:0], make([]float64, nodes)...)
	for x, c := 0, b.accumulated; x < steps; x++ {
		floats.Add(c, curves.P[x])
		for n := range nodes - levels - nextLevel {
			p, q, r, s := c[n], c[n+nextLevel], c[n+levels], c[n+levels+nextLevel]
			b.bounds[n*steps+x] = bound{min(p, q, r, s) - margin, max(p, q, r, s) + margin}
		}
	}
	return boxes
}
