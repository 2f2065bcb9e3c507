package covariance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// In a large bank the whole matrix is too big to sum, send or invert. What ties
// estimates together is almost all the scale that they share, so two parts are
// kept: each block's own square, and the whole matrix times a few directions V,
// which shift or stretch a part of the bank or of the groups.
type coarse struct {
	space

	band       int // the size of the largest block
	directions int
	along      [][]share // by place: its row of V
}

// A share is one value in V.
type share struct {
	direction int
	value     float64
}

// parts is into how many runs the items are cut, and the groups too.
const parts = 12

func newCoarse(r Request, s space) *coarse {
	c := &coarse{space: s, along: make([][]share, s.size)}
	shift, stretch := r.Rules.ScaleDirections(r.estimates())
	numbers := map[[2]int]int{} // the direction of each part and kind of move
	add := func(place, part, kind int, value float64) {
		if math.Abs(value) > 1e-9 {
			if _, known := numbers[[2]int{part, kind}]; !known {
				numbers[[2]int{part, kind}] = len(numbers)
			}
			c.along[place] = append(c.along[place], share{numbers[[2]int{part, kind}], value * s.units[place]})
		}
	}
	for block, low := range s.offsets[:len(s.offsets)-1] {
		c.band = max(c.band, s.offsets[block+1]-low)
		for place := low; place < s.offsets[block+1]; place++ {
			if place >= s.guessing {
				add(place, 2*parts, place-low, 1)
				continue
			}
			var part int
			if place < s.groups {
				part = low * parts / s.groups
			} else {
				part = parts + (low-s.groups)*parts/(s.guessing-s.groups)
			}
			add(place, part, 0, shift[place])
			add(place, part, 1, stretch[place])
		}
	}
	c.directions = len(numbers)
	c.normalise()
	return c
}

// normalise scales each direction so that no examinee's score along it passes 1.
func (c *coarse) normalise() {
	lengths := make([]float64, c.directions)
	for _, s := range slices.Concat(c.along...) {
		lengths[s.direction] += math.Abs(s.value)
	}
	for _, shares := range c.along {
		for n, s := range shares {
			shares[n].value /= lengths[s.direction]
		}
	}
}

// width is the number of sums per place: its block's square, then the directions.
func (c *coarse) width() int { return c.band + c.directions }

type coarseSums struct {
	*coarse

	values  []float64
	columns []int32 // 0, 1, 2, …
	// An examinee's projections by polynomial, those summed along each direction, and the product of the two.
	own, moved, product simd.Table
}

func (c *coarse) newAccumulator() accumulator {
	return &coarseSums{coarse: c, values: make([]float64, c.size*c.width())}
}

func (c *coarseSums) add(p *projections, of simd.Span, weight float64) {
	count := len(p.places)
	for len(c.columns) < count {
		c.columns = append(c.columns, int32(len(c.columns)))
	}
	c.own.Blank(of.Len(), max(count, 1))
	c.moved.Blank(of.Len(), max(c.directions, 1))
	c.product.Blank(c.own.Stride, c.moved.Stride)
	p.transpose(c.own, of, simd.Span{High: count}, c.columns, weight)
	for n, place := range p.places {
		own, row := p.at(n, of), c.values[int(place)*c.width():]
		for _, s := range c.along[place] {
			for r, value := range own {
				c.moved.Values[r*c.moved.Stride+s.direction] += s.value * value
			}
		}
		for m := n; m >= 0 && c.block[p.places[m]] == c.block[place]; m-- {
			row[p.places[m]-c.block[place]] += weight * dot(own, p.at(m, of))
		}
	}
	simd.MulAdd(c.product, c.own, c.moved, c.own.Whole(), c.moved.Whole())
	for n, place := range p.places {
		floats.Add(c.values[int(place)*c.width()+c.band:][:c.directions], c.product.Row(n)[:c.directions])
	}
}

func (c *coarseSums) moveTo(total fixed.Sums) {
	total.Add(0, c.values...)
	clear(c.values)
}
