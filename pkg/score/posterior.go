package score

import "math"

const (
	// negligible is the share of a posterior's top below which nodes are left out.
	// The E-step keeps at least the others, and more if a neighbour needs them.
	negligible = 2e-10
	// cutOff is the share at the edge of a grid that calls for a wider one.
	cutOff = 1e-8
)

// A posterior is one examinee's, on the nodes where it is not negligible.
type posterior struct {
	*quadrature
	first    int       // the ability at which marginal begins
	marginal []float64 // over guessing levels; about 1 at its top
	// The sums over all nodes of weight·ϑ and weight·ϑ².
	guessing, guessingSquares float64

	room []float64
}

// set takes the weights of the nodes from low on, the highest of which is 1.
func (p *posterior) set(low int, weights []float64) {
	for len(weights) > 1 && weights[0] < negligible {
		low, weights = low+1, weights[1:]
	}
	for len(weights) > 1 && weights[len(weights)-1] < negligible {
		weights = weights[:len(weights)-1]
	}
	if p.Guessing == nil {
		p.first, p.marginal = low, weights
		return
	}
	p.first, p.room = low/p.Levels, p.room[:0]
	var first, second float64
	for len(weights) > 0 {
		count := min(p.Levels-low%p.Levels, len(weights))
		mass, levels := 0.0, p.Guessing[low:][:count]
		for l, weight := range weights[:count] {
			mass, first, second = mass+weight, first+weight*levels[l], second+weight*levels[l]*levels[l]
		}
		p.room, low, weights = append(p.room, mass), low+count, weights[count:]
	}
	p.marginal, p.guessing, p.guessingSquares = p.room, first, second
}

// isCutOff reports whether the posterior needs a wider grid.
func (p *posterior) isCutOff() bool {
	last := len(p.marginal) - 1
	return !p.final && (p.first == 0 && p.marginal[0] > cutOff || p.first+last == len(p.Abilities)-1 && p.marginal[last] > cutOff)
}

// mean returns the means and sds of ability and guessing level (Christov and
// Tsvetkov, eq. 16–17).
func (p *posterior) mean() Estimate {
	abilities := p.Abilities[p.first:][:len(p.marginal)]
	origin := abilities[len(abilities)/2] // moments about a near point lose no digits
	var mass, first, second float64
	for k, weight := range p.marginal {
		offset := abilities[k] - origin
		mass, first, second = mass+weight, first+weight*offset, second+weight*offset*offset
	}
	meanAndSD := func(first, second float64) (float64, float64) {
		mean := first / mass
		return mean, math.Sqrt(max(second/mass-mean*mean, 0))
	}
	var e Estimate
	e.Ability, e.SE = meanAndSD(first, second)
	e.Ability += origin
	if p.Guessing != nil {
		e.Guessing, e.GuessingSE = meanAndSD(p.guessing, p.guessingSquares)
	}
	return e
}
