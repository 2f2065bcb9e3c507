package mstep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// An ItemRule says what is estimated of an item, and under which priors.
type ItemRule struct {
	Free       []int   // its free coefficients, rising; none in an anchor
	Answered   float64 // how many answered it, where weights make that differ from its counts
	Priors     Priors
	Stabiliser Stabiliser
}

// tied lists the intercepts that follow a free slope, because their b is held.
func (r ItemRule) tied(it item.Item) []int {
	if len(r.Free) == 0 || len(r.Free) == len(it.Coefficients) || r.Free[0] != 0 || it.Model.Traits().Nominal {
		return nil
	}
	var tied []int
	for v := range it.Intercepts() {
		if !slices.Contains(r.Free, 1+v) {
			tied = append(tied, 1+v)
		}
	}
	return tied
}

// place sets the coefficients of it: the free ones from vector, the rest as in from.
func (r ItemRule) place(it, from item.Item, vector []float64) {
	for n, c := range r.Free {
		it.Coefficients[c] = vector[n]
	}
	for _, c := range r.tied(it) {
		it.Coefficients[c] = from.Coefficients[c] / from.Coefficients[0] * vector[0]
	}
}

// Project turns derivatives in an item's coefficients into those in its free ones.
func (r ItemRule) Project(it item.Item, derivatives []float64) []float64 {
	free := pick(make([]float64, 0, len(r.Free)), derivatives, r.Free)
	for _, c := range r.tied(it) {
		free[0] += derivatives[c] * it.Coefficients[c] / it.Coefficients[0]
	}
	return free
}

// projectScores is Project at every node. Afterwards only the free rows count.
func (r ItemRule) projectScores(it item.Item, curves *item.Curves) {
	for _, c := range r.tied(it) {
		for _, scores := range curves.Scores {
			floats.AddScaled(scores[0], it.Coefficients[c]/it.Coefficients[0], scores[c])
		}
	}
}

// Allows reports whether an item gives probabilities, and has a prior above zero.
func (r ItemRule) Allows(it item.Item) bool {
	return it.Valid() && !slices.ContainsFunc(r.priorTerms(nil, it), func(term priorTerm) bool { return !(term.log > math.Inf(-1)) })
}
