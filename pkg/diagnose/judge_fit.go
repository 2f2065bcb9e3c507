package diagnose

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A tally sets an item's answers beside its curves, by ability.
type tally struct {
	mass             []float64   // f
	observed, fitted [][]float64 // by category: r, and what the curves make of f
}

// tally takes item i's expected counts, by category and node.
func (m *model) tally(i int, counts [][]float64) tally {
	mass := sumRows(counts, m.grid.Size())
	t := tally{mass: m.grid.OverLevels(mass)}
	for x, observed := range counts {
		t.observed = append(t.observed, m.grid.OverLevels(observed))
		t.fitted = append(t.fitted, m.grid.OverLevels(floats.MulTo(make([]float64, len(mass)), mass, m.chance(i, x))))
	}
	return t
}

// rmsd is the root mean square of r/f − P, over categories and over abilities weighted by f.
func (t tally) rmsd() float64 {
	squares := 0.0
	for x, observed := range t.observed {
		for k, mass := range t.mass {
			if gap := observed[k] - t.fitted[x][k]; mass > 0 {
				squares += gap * gap / mass
			}
		}
	}
	return math.Sqrt(squares / floats.Sum(t.mass) / float64(len(t.observed)))
}

// rmsdTail returns the chance of such an RMSD in so many answers under the model.
// Size × RMSD² is a weighted sum of χ² terms. Its mean is the binomial variance of
// each ability times the share of a posterior that one node holds, and no weight
// exceeds 1/(2·categories); taking all weights as that large is on the safe side.
func (t tally) rmsdTail(size, nodeShare float64) float64 {
	categories, perMass, mean := float64(len(t.fitted)), size/floats.Sum(t.mass), 0.0
	for _, fitted := range t.fitted {
		for k, mass := range t.mass {
			if p := fitted[k] / mass; mass > 0 {
				mean += min(nodeShare, mass*perMass) * p * (1 - p) / categories
			}
		}
	}
	rmsd := t.rmsd()
	return chiSquareTail(2*categories*size*rmsd*rmsd, max(2*categories*mean, 1))
}

// judgeFit compares each item's answers with its curves.
func (j *judge) judgeFit() {
	_, within := abilityVariances(j.survey.Scores.Floats())
	posteriorSD := j.Pooled.SD * orElse(math.Sqrt(within), 1)
	nodeShare := min(1, j.spacing()/(2*math.SqrtPi*posteriorSD))
	for i := range j.Items {
		result, t, size := &j.result.Items[i], j.tally(i, j.counts[i]), j.takers(i).size()
		mass := j.atShown(t.mass)[0]
		result.Observed, result.Fitted = j.shares(j.atShown(t.observed...), mass), j.shares(j.atShown(t.fitted...), mass)
		j.completeCurves(i, result.Fitted)
		result.Mass = floats.ScaleTo(mass, j.curveStep()/j.spacing(), mass)
		result.ThetaG, result.BelowThetaG = j.belowCritical(i, t.mass)
		result.RMSD = t.rmsd()
		var infitZ float64
		result.Infit, result.Outfit, infitZ = j.meanSquares(i, size)

		chance := j.limits.Significance / 2 // two tests share it
		switch {
		case result.RMSD > j.limits.RMSD && t.rmsdTail(size, nodeShare) < chance:
			j.flag(i, Misfit, "The answers stray from its curve by %.3f (RMSD); the limit is %g.", result.RMSD, j.limits.RMSD)
		case (result.Infit < j.limits.InfitLow || result.Infit > j.limits.InfitHigh) && 2*upperTail(infitZ) < chance:
			j.flag(i, Misfit, "Its infit is %.2f, outside %g to %g.", result.Infit, j.limits.InfitLow, j.limits.InfitHigh)
		}
	}
}

// completeCurves gives item i's fitted curves everywhere: where it has no takers, over
// the population's guessing levels.
func (j *judge) completeCurves(i int, shares [][]float64) {
	levels := j.grid.Levels
	for x, row := range shares {
		for n, k := range j.shown {
			if chances := j.chance(i, x)[k*levels:][:levels]; j.grid.Guessing == nil {
				row[n] = chances[0]
			} else if math.IsNaN(row[n]) {
				row[n] = floats.Dot(chances, j.grid.GuessingWeights[k*levels:][:levels])
			}
		}
	}
}

// belowCritical returns θ_g, and the share of a mass by ability that lies below it.
func (j *judge) belowCritical(i int, mass []float64) (critical, share float64) {
	critical, has := j.Items[i].Curves.CriticalAbility()
	if !has {
		return math.NaN(), math.NaN()
	}
	for k, theta := range j.grid.Abilities {
		share += mass[k] * min(max((critical-theta)/j.spacing()+0.5, 0), 1)
	}
	return critical, share / floats.Sum(mass)
}

// meanSquares returns infit and outfit over the posteriors, and the z of the infit
// in so many answers.
func (j *judge) meanSquares(i int, size float64) (infit, outfit, z float64) {
	const leastVariance = 1e-12
	var mass, squares, variances, standardised, noise float64
	for n, mean := range j.expectedScores(i) {
		var here, observed, variance, fourth float64
		for x, counts := range j.counts[i] {
			gap, p := j.score(i, x)-mean, j.chance(i, x)[n]
			here, observed = here+counts[n], observed+counts[n]*gap*gap
			variance, fourth = variance+p*gap*gap, fourth+p*gap*gap*gap*gap
		}
		mass, squares, variances = mass+here, squares+observed, variances+here*variance
		standardised += observed / max(variance, leastVariance)
		noise += here * (fourth - variance*variance)
	}
	perTerm := size / mass / (j.top(i) * j.top(i))
	z = cautiousZ((squares-variances)*perTerm, noise*perTerm/(j.top(i)*j.top(i)))
	return orElse(squares/variances, math.NaN()), standardised / mass, z
}
