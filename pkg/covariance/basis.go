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
	grid     grid.Grid
	squashed []float64 // the variable that stands for θ
	// weights has a row for each polynomial: its value times the posterior. The
	// constant, whose projection is the mean score, comes first if it is wanted.
	weights            simd.Table
	margins            simd.Table // the weights, summed over the levels; empty without levels
	abilities          simd.Span  // at which the weights are set
	byAbility, byLevel simd.Table
	posterior, margin  []float64
}

// newBasis squashes θ as response curves do. Under guessing a posterior has a long
// tail in which every score is flat, and polynomials in θ itself fit that badly.
func newBasis(g grid.Grid, examinees grid.Normal) *basis {
	b := &basis{grid: g}
	for _, theta := range g.Abilities {
		b.squashed = append(b.squashed, math.Tanh((theta-examinees.Mean)/(2.5*examinees.SD)))
	}
	return b
}

// complete adds to the basis what it lacks of a function on the nodes from low on,
// so that its variance and covariances are exact. The new row replaces row r, and
// the rows before that count.
func (b *basis) complete(r int, function []float64, low int) {
	on := func(row int) []float64 { return b.weights.Row(row)[low:][:len(function)] }
	posterior, rest := b.posterior[low%b.grid.Levels:][:len(function)], on(r)
	floats.AddConst(-floats.Dot(posterior, function), function)
	variance := floats.Dot(floats.MulTo(rest, posterior, function), function)
	for before := range r {
		floats.AddScaled(rest, -floats.Dot(on(before), function), on(before))
	}
	if left := floats.Dot(rest, function); left > 1e-10*variance {
		floats.Scale(1/math.Sqrt(left), rest)
	} else {
		clear(rest)
	}
	if b.grid.Levels == 1 {
		return
	}
	margins := b.margins.Part(r, b.abilities)
	for k := range margins {
		margins[k] = floats.Sum(b.weights.Row(r)[(b.abilities.Low+k)*b.grid.Levels:][:b.grid.Levels])
	}
}

// keep drops all but the first polynomials.
func (b *basis) keep(polynomials int) {
	b.weights, b.margins = b.weights.Rows(0, polynomials), b.margins.Rows(0, polynomials)
}

// A degree names the polynomial φ(θ)·χ(ϑ | θ).
type degree struct{ ability, level int }

// The polynomials in the order of their use, and how many of them to take at each
// degree of care.
var (
	abilityDegrees = []degree{
		{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0},
		{8, 0}, {9, 0}, {10, 0}, {11, 0}, {12, 0}, {13, 0}, {14, 0}, {15, 0},
	}
	guessingDegrees = []degree{
		{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}, {3, 0}, {2, 1}, {1, 2}, {0, 3}, {4, 0}, {3, 1}, {2, 2},
		{5, 0}, {4, 1}, {6, 0}, {7, 0}, {8, 0}, {5, 1}, {3, 2}, {1, 3},
		{9, 0}, {6, 1}, {4, 2}, {2, 3}, {0, 4}, {10, 0}, {7, 1}, {5, 2}, {3, 3}, {1, 4}, {8, 1}, {11, 0}, {6, 2}, {4, 3}, {2, 4},
	}
	abilityCounts, guessingCounts = [...]int{4, 8, 12}, [...]int{16, 20, 32}
)

// What the basis misses is a share of the missing information, and it grows in the
// errors by EM's slowness. So slow fits get more polynomials. So do few answers:
// they make a wide posterior, over which scores bend more.
const fewAnswers, manyAnswers, slowFit = 25, 100, 8

func (t *Tables) degrees(answers int) []degree {
	degrees, counts, care := abilityDegrees, abilityCounts, 0
	if t.request.Grid.Levels > 1 {
		degrees, counts = guessingDegrees, guessingCounts
	}
	if answers < fewAnswers {
		care++
	}
	if t.request.Slowness > slowFit {
		care++
	}
	if t.guessing < t.size || t.request.guessingSlopes() {
		care = 2
	}
	if t.request.Weighted {
		return degrees[:counts[care]+4]
	}
	return degrees[1:][:counts[care]]
}

// fit makes the basis for a posterior that is given from node low on.
func (b *basis) fit(degrees []degree, posterior []float64, total float64, low int) {
	levels := b.grid.Levels
	first, last := low/levels, (low+len(posterior)+levels-1)/levels
	b.abilities = simd.Span{Low: first, High: last}
	b.posterior = append(b.posterior[:0], make([]float64, (last-first)*levels)...)
	floats.ScaleTo(b.posterior[low-first*levels:][:len(posterior)], 1/total, posterior)
	var highest degree
	for _, d := range degrees {
		highest = degree{max(highest.ability, d.ability), max(highest.level, d.level)}
	}
	b.weights.Reshape(len(degrees), b.grid.Size())
	b.byAbility.Reshape(highest.ability+1, last-first)
	if levels == 1 {
		orthonormal(b.byAbility, b.squashed[first:last], b.posterior, 1)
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
	orthonormal(b.byAbility, b.squashed[first:last], b.margin, 1)
	b.byLevel.Reshape(highest.level+1, levels)
	for k, margin := range b.margin {
		own, node := b.posterior[k*levels:][:levels], (first+k)*levels
		orthonormal(b.byLevel, b.grid.Guessing[node:][:levels], own, margin)
		for level := range highest.level + 1 {
			floats.Mul(b.byLevel.Row(level)[:levels], own)
		}
		for r, d := range degrees {
			floats.ScaleTo(b.weights.Row(r)[node:][:levels], b.byAbility.Row(d.ability)[k], b.byLevel.Row(d.level)[:levels])
		}
	}
	b.margins.Cover(len(degrees), b.abilities.InUnits())
	clear(b.margins.Values)
	for r, d := range degrees {
		clear(b.weights.Row(r)[b.grid.Size():])
		if d.level == 0 { // the others are orthogonal to a constant at each ability
			floats.MulTo(b.margins.Part(r, b.abilities), b.byAbility.Row(d.ability)[:last-first], b.margin)
		}
	}
}

// orthonormal sets row r to the r-th polynomial that is orthonormal under the
// weights p/total at the points x, by Stieltjes's recurrence. Once the points with
// any weight are used up, or rounding has spoilt the orthogonality, the rest are zero.
func orthonormal(rows simd.Table, x, p []float64, total float64) {
	current, centre := rows.Row(0)[:len(x)], floats.Dot(p, x)/total
	for k := range current {
		current[k] = 1
	}
	previous, link, span := current, 0.0, x[len(x)-1]-x[0]
	for r := 1; r < rows.Len(); r++ {
		next := rows.Row(r)[:len(x)]
		var mean, norm, moment float64
		for k, point := range x {
			value := (point-centre)*current[k] - link*previous[k]
			weighted := p[k] * value
			next[k], mean, norm, moment = value, mean+weighted, norm+weighted*value, moment+weighted*value*point
		}
		if link = math.Sqrt(norm / total); !(link > 1e-5*span && link > 1e6*math.Abs(mean/total)) {
			clear(rows.Rows(r, rows.Len()).Values)
			return
		}
		floats.Scale(1/link, next)
		previous, current, centre = current, next, moment/norm
	}
}
