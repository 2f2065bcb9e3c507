package mstep

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Warps lengthen an EM step in the directions in which it crawls on a long test.
//
// A warp moves every examinee by a smooth function of ability, along θ or along the logit
// of ϑ. Items and groups can follow most of it, and the likelihood then hardly changes. EM
// does not see that, as it holds the examinees still. With the warps as further parameters
// (Liu, Rubin and Wu 1998), its step gains V·S⁻¹·Vᵀ·gradient. V is how the blocks follow
// each warp, and S the information in what they cannot follow.
type Warps struct {
	Directions [][]float64 // the rows of S^(−1/2)·Vᵀ, less the whole scale's shift and stretch
	Slowness   float64     // about the most by which they lengthen a step
}

// Move returns what the warps add to an EM step.
func (w Warps) Move(gradient []float64) []float64 {
	move := make([]float64, len(gradient))
	for _, direction := range w.Directions { // which stop short of the guessing distribution
		floats.AddScaled(move[:len(direction)], floats.Dot(direction, gradient[:len(direction)]), direction)
	}
	return move
}

const (
	warpsPerAxis = 4 // more save no pass
	scaleWarps   = 2 // the shift and the stretch, which come first
)

// Warps returns those at the estimates where the counts were taken, or none if the counts do not tell them.
func (o *Objective) Warps(e Estimates) Warps {
	if len(o.Grid.Abilities) < 3*warpsPerAxis { // too few to tell the warps apart
		return Warps{}
	}
	vector, offsets := o.Rules.Vector(e), o.Rules.Offsets()
	w := newWarper(o, e.Typical(o.masses()), offsets[len(offsets)-2])
	items := &itemSurface{grid: o.ItemGrid()}
	for block := range len(e.Items) + len(e.Populations) {
		x := vector[offsets[block]:offsets[block+1]]
		if group := block - len(e.Items); group < 0 {
			items.reset(e.Items[block], o.Rules.Items[block], o.Items[block])
			w.addItem(items, x, offsets[block])
		} else {
			w.addGroup(o.groupSurface(e, group), e.Guessing, x, offsets[block])
		}
	}
	return w.whitened()
}

// whitened factors S in the order of the warps, which frees the later ones of the scale's own.
func (w *warper) whitened() (warps Warps) {
	var factor mat.Cholesky
	var inverse mat.TriDense
	if !factor.Factorize(w.unfollowed) || inverse.InverseTri(factor.RawU()) != nil {
		return warps
	}
	for k := scaleWarps; k < w.count; k++ {
		mixture, direction := mat.NewVecDense(w.count, mat.Col(nil, k, &inverse)), make([]float64, len(w.follow[0]))
		for l, follow := range w.follow {
			floats.AddScaled(direction, mixture.AtVec(l), follow)
		}
		warps.Directions, warps.Slowness = append(warps.Directions, direction), max(warps.Slowness, mat.Inner(mixture, w.whole, mixture))
	}
	if !(warps.Slowness < 1e3) { // S is singular but for rounding
		return Warps{}
	}
	return warps
}
