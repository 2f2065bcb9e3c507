package knots

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// An Integrator integrates posteriors over the whole grid. It serves many goroutines.
type Integrator struct {
	floor             float64 // the log of a share of the top that the basis's own error dwarfs
	whole, sample     *transform
	abilities, levels []simd.Chord // by node, between those of the sample
	shares            simd.Table   // of the few levels, if there are any
}

// Integrator returns the basis's integrator. It gives posteriors on the few levels, or on all for nil.
func (b *Basis) Integrator(few *FewLevels) *Integrator {
	i := &Integrator{
		whole: newTransform(b.Terms, nil, nil), sample: newTransform(b.Terms, b.Sample.Abilities, b.Sample.Levels),
		floor:     2 * math.Log(b.Accuracy),
		abilities: chords(b.Sample.Abilities), levels: chords(b.Sample.Levels),
	}
	if few != nil {
		i.shares = newFactor(few.Shares, nil).byShape
	}
	return i
}

func chords(sample []int) (chords []simd.Chord) {
	for node := range sample[len(sample)-1] + 1 {
		chords = append(chords, simd.ChordAt(sample, node, func(node int) float64 { return float64(node) }))
	}
	return chords
}

// Room is the memory that one goroutine needs to integrate. The zero Room is ready.
type Room struct {
	lanes
	sampled, moved    simd.Table
	envelope, between []float64
	levels            []simd.Span // by ability
	unused            [2]float64  // the top and the sum of an exponential that needs neither
}

// Integrate takes up to [simd.Wide] rows, each the coefficients of a log posterior. It sets
// tops to about the highest logs, and replaces each coefficient by the sum of its term times
// exp(log − top). It leaves out nodes where that is below exp(floor) in every row.
// Unless posteriors is nil, it becomes those exponentials, and the nodes that matter are returned.
func (i *Integrator) Integrate(r *Room, rows simd.Table, tops []float64, floor float64, posteriors *simd.Table) simd.Span {
	floor = max(floor, i.floor)
	load(&r.terms, rows)
	abilities := i.locate(r, tops[:rows.Len()], floor-bulge)
	for lane, top := range tops[:rows.Len()] {
		r.terms.Values[lane] -= top
	}
	t, zero, sum := i.whole, r.unused[:1], r.unused[1:]
	r.expand(t, abilities)
	r.byShape.Reshape(len(t.abilities), abilities.Len()*simd.Wide)
	if posteriors != nil {
		posteriors.Cover(rows.Len(), i.nodesOf(abilities))
		clear(posteriors.Values)
	}
	for k, levels := range r.levels[abilities.Low:abilities.High] {
		r.nodes.Reshape(levels.Len(), simd.Wide)
		simd.Combine(r.nodes, 0, t.levels.byNode.Rows(levels.Low, levels.High), 0, rowAsLanes(r.byAbility, k))
		all := simd.Table{Values: r.nodes.Values, Stride: len(r.nodes.Values)}
		simd.Exponentiate(all, zero, sum, all.Whole())
		simd.Combine(r.byShape, k*simd.Wide, t.levels.byShape, levels.Low, r.nodes)
		if posteriors != nil {
			i.give(posteriors, r, abilities.Low+k)
		}
	}
	r.contract(t, abilities)
	simd.Transpose(rows, r.terms)
	if posteriors == nil {
		return simd.Span{}
	}
	return i.nodesOf(r.mattering(abilities, rows.Len(), math.Exp(floor)))
}

// mattering narrows the abilities to those that hold more than a share of some posterior.
// The first shapes are constant, so their sums are the masses.
func (r *Room) mattering(abilities simd.Span, count int, share float64) simd.Span {
	masses, totals, first := rowAsLanes(r.byShape, 0), r.terms.Row(0)[:count], abilities.Low
	matters := func(k int) bool {
		for lane, mass := range masses.Row(k - first)[:count] {
			if mass > share*totals[lane] {
				return true
			}
		}
		return false
	}
	for abilities.Len() > 1 && !matters(abilities.Low) {
		abilities.Low++
	}
	for abilities.Len() > 1 && !matters(abilities.High-1) {
		abilities.High--
	}
	return abilities
}

func (i *Integrator) nodesOf(abilities simd.Span) simd.Span {
	return simd.Span{Low: abilities.Low * i.givenLevels(), High: abilities.High * i.givenLevels()}.InUnits()
}

func (i *Integrator) givenLevels() int {
	if i.shares.Values != nil {
		return i.shares.Len()
	}
	return len(i.levels)
}

// give puts the exponentials at ability k in their place.
func (i *Integrator) give(posteriors *simd.Table, r *Room, k int) {
	nodes, first := r.nodes, r.levels[k].Low
	if i.shares.Values != nil {
		r.moved.Reshape(i.shares.Len(), simd.Wide)
		simd.Combine(r.moved, 0, i.shares, first, nodes)
		nodes, first = r.moved, 0
	}
	simd.TransposeAt(*posteriors, k*i.givenLevels()+first, nodes)
}

// locate finds the tops on the sample, and the nodes at which the chords between those of the
// sample lie above the floor. At each ability they are one stretch, as a log is concave in ϑ.
func (i *Integrator) locate(r *Room, tops []float64, floor float64) (abilities simd.Span) {
	down, across := i.sample.size()
	r.sampled.Reshape(len(tops), down*across)
	r.evaluate(i.sample, r.sampled)
	for lane := range tops {
		padding := r.sampled.Row(lane)[down*across:]
		for n := range padding {
			padding[n] = math.Inf(-1)
		}
	}
	r.envelope, r.between = slices.Grow(r.envelope[:0], r.sampled.Stride)[:r.sampled.Stride], slices.Grow(r.between[:0], across)[:across]
	simd.Peaks(r.sampled, tops, r.envelope, r.sampled.Whole())
	r.levels, abilities.Low = r.levels[:0], len(i.abilities)
	for k, c := range i.abilities {
		left, right := r.envelope[int(c.Left)*across:], r.envelope[int(c.Right)*across:]
		levels, matters := simd.Span{High: 1}, false
		for n := range r.between {
			r.between[n] = left[n] + c.Share*(right[n]-left[n])
			matters = matters || !(r.between[n] <= floor)
		}
		if matters {
			for levels.High = len(i.levels); i.levels[levels.High-1].At(r.between) <= floor; {
				levels.High--
			}
			for i.levels[levels.Low].At(r.between) <= floor {
				levels.Low++
			}
			abilities = simd.Span{Low: min(abilities.Low, k), High: k + 1}
		}
		r.levels = append(r.levels, levels)
	}
	return abilities
}
