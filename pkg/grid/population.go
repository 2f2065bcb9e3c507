package grid

import "math"

// Normal is the ability distribution of a group.
type Normal struct{ Mean, SD float64 }

// Standard is N(0, 1), the distribution of the reference group.
var Standard = Normal{Mean: 0, SD: 1}

// Rescaled returns the distribution of slope·θ + intercept.
func (n Normal) Rescaled(slope, intercept float64) Normal {
	return Normal{Mean: slope*n.Mean + intercept, SD: math.Abs(slope) * n.SD}
}

// Pool returns the normal distribution with the mean and variance of all groups
// together, each counted by its mass.
func Pool(groups []Normal, masses []float64) Normal {
	if len(groups) == 1 {
		return groups[0]
	}
	var total, mean, variance float64
	for g, group := range groups {
		total += masses[g]
		mean += masses[g] * group.Mean
	}
	mean /= total
	for g, group := range groups {
		variance += masses[g] / total * (group.SD*group.SD + (group.Mean-mean)*(group.Mean-mean))
	}
	return Normal{Mean: mean, SD: math.Sqrt(variance)}
}

// Guessing is the distribution of the guessing level: ϑ | θ ~ Beta(μκ, (1 − μ)κ),
// with logit μ = logit(Mean) + Slope·θ and κ = Concentration.
type Guessing struct{ Mean, Concentration, Slope float64 }

// ChanceGuessing returns eq. 13 of Christov and Tsvetkov, Beta(20p, 20(1 − p))
// with p = 1/alternatives, the same at every ability.
func ChanceGuessing(alternatives int) Guessing {
	return Guessing{Mean: 1 / float64(alternatives), Concentration: 20}
}

// MeanAt returns the mean guessing level at an ability.
func (g Guessing) MeanAt(theta float64) float64 {
	return g.Mean / (g.Mean + (1-g.Mean)*math.Exp(-g.Slope*theta))
}

// Rescaled returns the same distribution on the scale θ′ = slope·θ + intercept.
func (g Guessing) Rescaled(slope, intercept float64) Guessing {
	if g.Slope == 0 {
		return g
	}
	return Guessing{Mean: g.MeanAt(-intercept / slope), Concentration: g.Concentration, Slope: g.Slope / slope}
}
