package diagnose

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// curveSums add up the posteriors of each option's choosers, at the shown abilities.
type curveSums struct {
	*lens
	sums simd.Table // by option, and by shown ability and level; still to be divided by the option's curve
	ends [2]uint32  // of a batch as one list
}

func (l *lens) newCurveSums() *curveSums {
	return &curveSums{lens: l, sums: simd.NewTable(l.options(), len(l.shown)*l.grid.Levels)}
}

func (s *curveSums) begin(c *chunk) {
	levels := s.grid.Levels
	first, _ := slices.BinarySearch(s.shown, c.span.Low/levels)
	end, _ := slices.BinarySearch(s.shown, (c.span.High+levels-1)/levels)
	c.shown.Cover(len(c.examinees), simd.Span{Low: first * levels, High: end * levels}.InUnits())
	clear(c.shown.Values)
	for seat := range c.examinees {
		posterior, picked := c.posteriors.Row(seat), c.shown.Part(seat, simd.Span{Low: first * levels, High: end * levels})
		for n, k := range s.shown[first:end] {
			for l := range levels {
				picked[n*levels+l] = posterior[k*levels+l]
			}
		}
	}
}

// add takes some who chose an option, each with the scale of the posterior from the other items.
func (s *curveSums) add(c *chunk, option int, seats []uint16, scales []float64) {
	s.ends[1] = uint32(len(seats))
	simd.Blend(s.sums.Rows(option, option+1), c.shown, scales, simd.NewLists(seats, s.ends[:]), c.shown.Whole())
}

func (s *curveSums) addTo(total *fixed.Sums) {
	levels := s.grid.Levels
	curves := make([]float64, 0, s.options()*len(s.shown))
	for i, it := range s.Items {
		for o, option := range it.Options {
			row, factors := s.sums.Row(s.firstOption[i]+o), s.perChance.Row(s.cells.Cell(i, option.Category))
			for n, k := range s.shown {
				curves = append(curves, floats.Dot(row[n*levels:][:levels], factors[k*levels:][:levels]))
			}
		}
	}
	addFloats(total, curves, s.Mass)
}
