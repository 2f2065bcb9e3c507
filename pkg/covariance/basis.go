package covariance

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A basis is a few polynomials in θ and ϑ that are orthonormal under one examinee's
// posterior. Scores are smooth, so their variance is very nearly the sum of the
// squares of their projections on it: a few outer products, not one per node.
type basis struct {
	grid grid.Grid
	// weights has a row for each polynomial: its value times the posterior. The
	// constant, whose projection is the mean score, comes first if it is wanted.
	weights            simd.Table
	byAbility, byLevel simd.Table
	posterior, margin  []float64
}

// A degree names the polynomial φ(θ)·χ(ϑ | θ).
type degree struct{ ability, level int }

// The polynomials in the order of their use. Few answers make a wide posterior,
// over which scores bend more, so those take four more.
var (
	abilityDegrees  = []degree{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}, {8, 0}, {9, 0}, {10, 0}, {11, 0}}
	guessingDegrees = []degree{
		{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {0, 1}, {1, 1}, {2, 1},
		{6, 0}, {7, 0}, {3, 1}, {0, 2}, {8, 0}, {4, 1}, {1, 2},
	}
)

const fewAnswers = 25

func (b *basis) degrees(answers int, withMean bool) []degree {
	degrees, count := abilityDegrees, 4
	if b.grid.Levels > 1 {
		degrees, count = guessingDegrees, 8
	}
	if answers < fewAnswers {
		count += 4
	}
	if withMean {
		return degrees[:count+4]
	}
	return degrees[1:][:count]
}

// fit makes the basis for a posterior that is given from node low on.
func (b *basis) fit(degrees []degree, posterior []float64, total float64, low int) {
	levels := b.grid.Levels
	first, last := low/levels, (low+len(posterior)+levels-1)/levels
	b.posterior = append(b.posterior[:0], make([]float64, (last-first)*levels)...)
	floats.ScaleTo(b.posterior[low-first*levels:][:len(posterior)], 1/total, posterior)
	var highest degree
	for _, d := range degrees {
		highest = degree{max(highest.ability, d.ability), max(highest.level, d.level)}
	}
	b.weights.Reshape(len(degrees), b.grid.Size())
	b.byAbility.Reshape(highest.ability+1, last-first)
	if levels == 1 {
		orthonormal(b.byAbility, b.grid.Abilities[first:last], b.posterior, 1)
		for r, d := range degrees {
			floats.MulTo(b.weights.Row(r)[first:last], b.byAbility.Row(d.ability)[:last-first], b.posterior)
			clear(b.weights.Row(r)[b.grid.Size():])
		}
		return
	}
	b.margin = b.margin[:0]
	for k := range last - first {
		b.margin = append(b.margin, floats.Sum(b.posterior[k*levels:][:levels]))
	}
	orthonormal(b.byAbility, b.grid.Abilities[first:last], b.margin, 1)
	b.byLevel.Reshape(highest.level+1, levels)
	for k, margin := range b.margin {
		own, node := b.posterior[k*levels:][:levels], (first+k)*levels
		orthonormal(b.byLevel, b.grid.Guessing[node:][:levels], own, margin)
		for r, d := range degrees {
			row, factor, byLevel := b.weights.Row(r)[node:][:levels], b.byAbility.Row(d.ability)[k], b.byLevel.Row(d.level)
			for l, p := range own {
				row[l] = factor * byLevel[l] * p
			}
		}
	}
	for r := range degrees {
		clear(b.weights.Row(r)[b.grid.Size():])
	}
}

// orthonormal sets row r to the r-th polynomial that is orthonormal under the
// weights p/total at the points x, by Stieltjes's recurrence. Once the points with
// any weight are used up, the rest are zero.
func orthonormal(rows simd.Table, x, p []float64, total float64) {
	current := rows.Row(0)[:len(x)]
	for k := range current {
		current[k] = 1
	}
	previous, link, span := current, 0.0, x[len(x)-1]-x[0]
	for r := 1; r < rows.Len(); r++ {
		next, centre, norm := rows.Row(r)[:len(x)], 0.0, 0.0
		for k, value := range current {
			centre += p[k] * x[k] * value * value
		}
		centre /= total
		for k, value := range current {
			next[k] = (x[k]-centre)*value - link*previous[k]
			norm += p[k] * next[k] * next[k]
		}
		if link = math.Sqrt(norm / total); !(link > 1e-5*span) {
			clear(rows.Rows(r, rows.Len()).Values)
			return
		}
		floats.Scale(1/link, next)
		previous, current = current, next
	}
}
