package calibrate

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// A move is θ → θ + shift + stretch·θ, or a force along those two.
type move struct{ shift, stretch float64 }

func (m move) times(factor float64) move { return move{factor * m.shift, factor * m.stretch} }

func (m move) plus(other move, factor float64) move {
	return move{m.shift + factor*other.shift, m.stretch + factor*other.stretch}
}

func (m move) dot(other move) float64 { return m.shift*other.shift + m.stretch*other.stretch }

// A spring is the information K that a block holds, per examinee, about a move of
// the examinees against it. Its fields are exported for gob alone.
type spring struct {
	Shift, Both, Stretch float64
	Shifts, Stretches    bool    // the moves that the block is free to follow
	Imagined             float64 // about how many examinees its priors are worth
}

func (s *spring) add(other spring, factor float64) {
	s.Shift, s.Both, s.Stretch = s.Shift+factor*other.Shift, s.Both+factor*other.Both, s.Stretch+factor*other.Stretch
}

// resist returns K·m.
func (s *spring) resist(m move) move {
	return move{s.Shift*m.shift + s.Both*m.stretch, s.Both*m.shift + s.Stretch*m.stretch}
}

// yield returns K⁻¹·force.
func (s *spring) yield(force move) move {
	return move{s.Stretch*force.shift - s.Both*force.stretch, s.Shift*force.stretch - s.Both*force.shift}.times(1 / (s.Shift*s.Stretch - s.Both*s.Both))
}

// follow returns the nearest to a move that the block can make.
func (s *spring) follow(m move) move {
	switch {
	case s.Shifts && s.Stretches:
		return m
	case s.Shifts:
		return move{shift: s.resist(m).shift / s.Shift}
	case s.Stretches:
		return move{stretch: s.resist(m).stretch / s.Stretch}
	}
	return move{}
}

// passOn is the transpose of follow: what a force on the block does to its examinees.
func (s *spring) passOn(force move) move {
	return move{s.follow(move{shift: 1}).dot(force), s.follow(move{stretch: 1}).dot(force)}
}

// usualPrior is about how many examinees a prior on a or b is worth.
const usualPrior = 20

// springs returns those of the items, and then of the groups.
func (f *fit) springs(e mstep.Estimates, counts *mstep.Objective) []spring {
	springs, g := make([]spring, len(e.Items)), counts.ItemGrid()
	var room item.Room
	var basic []float64
	for i, it := range e.Items {
		var sum spring
		curves, mass := room.Curves(it, g.Nodes), 0.0
		for x, byNode := range counts.Items[i] {
			basic = it.BasicFunction(basic, curves, x)
			if len(basic) < len(byNode) {
				byNode = g.OverLevels(byNode)
			}
			simd.Product(basic, basic, basic)
			simd.Product(basic, basic, byNode)
			sum.Shift, sum.Both = sum.Shift+floats.Sum(basic), sum.Both+floats.Dot(basic, curves.Abilities())
			simd.Product(basic, basic, curves.Abilities())
			sum.Stretch, mass = sum.Stretch+floats.Dot(basic, curves.Abilities()), mass+floats.Sum(byNode)
		}
		if sum.Shift > 0 {
			free, slopes := f.Rules.Items[i].Free, len(it.Slopes())
			springs[i].add(sum, 1/mass)
			springs[i].Imagined = f.Rules.Items[i].Stabiliser.Weight
			if f.design.Priors.A.Family != mstep.Flat || f.design.Priors.B.Family != mstep.Flat {
				springs[i].Imagined += usualPrior
			}
			springs[i].Shifts = slices.Contains(free, slopes) && slices.Contains(free, slopes+len(it.Intercepts())-1)
			springs[i].Stretches = springs[i].Shifts && slices.Contains(free, 0)
		}
	}
	for n, population := range e.Populations {
		free, precision := f.Rules.Groups[n].Free, 1/(population.SD*population.SD)
		springs = append(springs, spring{
			Shift: precision, Both: population.Mean * precision, Stretch: population.Mean*population.Mean*precision + 2,
			Shifts: slices.Contains(free, mstep.Mean), Stretches: slices.Contains(free, mstep.Spread), Imagined: f.Rules.Groups[n].Imagined,
		})
	}
	return springs
}
