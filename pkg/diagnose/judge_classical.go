package diagnose

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A standing is how hard an item is, and how well it tells examinees apart.
type standing struct {
	share                         float64 // the mean score, as a share of the highest
	shareWorth                    float64 // how many answers that is worth
	correlation, correlationError float64
}

// zOfShare takes the variance of a binary item at the limit, which no other exceeds.
func (s standing) zOfShare(limit float64) float64 {
	return (s.share - limit) / math.Sqrt(limit*(1-limit)/s.shareWorth)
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

		size := j.takers(i).size()
		s := standing{result.Mean / j.top(i), size, result.ItemRest, (1 - j.limits.ItemRest*j.limits.ItemRest) / math.Sqrt(size)}
		mean, correlation := "Its mean score is", "Its correlation with the rest of the test is"
		if !j.result.FixedForm {
			s = j.fittedStanding(i, population, variance)
			mean, correlation = "Over the whole population its mean score would be", "Over the whole population its correlation with ability would be"
		}
		if s.zOfShare(j.limits.Easy) > pastLimit {
			j.flag(i, TooEasy, "%s %.1f%% of the highest; the limit is %.4g%%.", mean, 100*s.share, 100*j.limits.Easy)
		}
		if s.zOfShare(j.limits.Hard) < -pastLimit {
			j.flag(i, TooHard, "%s %.1f%% of the highest; the limit is %.4g%%.", mean, 100*s.share, 100*j.limits.Hard)
		}
		if s.correlation+j.margin(i)*s.correlationError < j.limits.ItemRest {
			j.flag(i, Weak, "%s %.2f; the limit is %g.", correlation, s.correlation, j.limits.ItemRest)
		}
	}
}

// pooledWeights returns the whole population's share at each node.
func (m *model) pooledWeights() []float64 {
	weights := grid.AtEveryNode(make([]float64, m.grid.Size()), m.grid.Weights(m.Pooled))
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
		share: mean / j.top(i), shareWorth: takers.size() / (1 + centre*centre/spread),
		correlation: covariance / math.Sqrt(variance), correlationError: perAnswer / math.Sqrt(spread),
	}
}
