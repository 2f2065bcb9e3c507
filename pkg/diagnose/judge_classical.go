package diagnose

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A standing is how hard an item is, and how well it tells examinees apart.
type standing struct {
	share, shareError             float64 // the mean score, as a share of the highest
	correlation, correlationError float64
}

// judgeClassical finds the items that are too easy, too hard or weak.
func (j *judge) judgeClassical() {
	population := j.pooledWeights()
	for i, it := range j.Items {
		result := &j.result.Items[i]
		var variance float64
		result.Mean, variance = j.scoreMoments(i, j.categoryMasses(i))
		result.TopScore = it.Curves.Categories - 1
		result.ItemRest = j.itemRest(i, func(o int) float64 { return j.score(i, it.Options[o].Category) })

		root := math.Sqrt(j.takers(i).size())
		s := standing{result.Mean / j.top(i), math.Sqrt(variance) / j.top(i) / root, result.ItemRest, (1 - result.ItemRest*result.ItemRest) / root}
		mean, correlation := "Its mean score is", "Its correlation with the rest of the test is"
		if !j.result.FixedForm {
			s = j.fittedStanding(i, population, variance)
			mean, correlation = "Over the whole population its mean score would be", "Over the whole population its correlation with ability would be"
		}
		if s.share-pastLimit*s.shareError > j.limits.Easy {
			j.flag(i, TooEasy, "%s %.1f%% of the highest; the limit is %.4g%%.", mean, 100*s.share, 100*j.limits.Easy)
		}
		if s.share+pastLimit*s.shareError < j.limits.Hard {
			j.flag(i, TooHard, "%s %.1f%% of the highest; the limit is %.4g%%.", mean, 100*s.share, 100*j.limits.Hard)
		}
		if s.correlation+pastLimit*s.correlationError < j.limits.ItemRest {
			j.flag(i, Weak, "%s %.2f; the limit is %g.", correlation, s.correlation, j.limits.ItemRest)
		}
	}
}

// pooledWeights returns the whole population's share at each node.
func (m *model) pooledWeights() []float64 {
	byAbility, weights := m.grid.Weights(m.Pooled), make([]float64, m.grid.Size())
	for n := range weights {
		weights[n] = byAbility[n/m.grid.Levels]
	}
	if m.grid.Guessing != nil {
		floats.Mul(weights, m.grid.GuessingWeights)
	}
	return weights
}

// fittedStanding judges item i from its curves over the whole population. Its errors
// grow as the item's own takers, whose scores have that variance, cover less of it.
func (j *judge) fittedStanding(i int, population []float64, takersVariance float64) standing {
	masses := make([]float64, len(j.counts[i]))
	for x := range masses {
		masses[x] = floats.Dot(population, j.chance(i, x))
	}
	mean, variance := j.scoreMoments(i, masses)
	covariance := 0.0
	for n, score := range j.expectedScores(i) {
		covariance += population[n] * j.standard[n] * (score - mean)
	}
	takers := j.takers(i)
	centre, spread := takers.moments(restSum)
	// The errors of a regression on the takers' abilities, at the population's mean.
	perAnswer := math.Sqrt(max(variance/takersVariance, 1) / takers.size())
	return standing{
		share: mean / j.top(i), shareError: math.Sqrt(variance/takers.size()*(1+centre*centre/spread)) / j.top(i),
		correlation: covariance / math.Sqrt(variance), correlationError: perAnswer / math.Sqrt(spread),
	}
}
