package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// judgeScores describes the test as a whole.
func (j *judge) judgeScores() {
	between, within := abilityVariances(j.survey.Scores.Floats())
	j.result.Reliability = between / (between + within)
	if j.Mass < 2 {
		j.result.Reliability = math.NaN()
	}
	j.result.Alpha = j.alpha()
	j.result.Examinees = j.histogram()
}

// abilityVariances returns the variance of the posterior means and the mean
// posterior variance, from abilitySums.
func abilityVariances(sums []float64) (between, within float64) {
	mean := sums[abilitySum] / sums[abilityMass]
	return max(sums[abilitySquares]/sums[abilityMass]-mean*mean, 0), sums[abilityVariance] / sums[abilityMass]
}

// alpha is Lc/(v + (L − 1)c), from the mean variance v of an answer, the mean
// covariance c of two answers by one examinee, and the mean length L of a test.
// On a fixed form that is Cronbach's formula.
func (j *judge) alpha() float64 {
	if j.isTailored() {
		return math.NaN()
	}
	own := 0.0
	for i := range j.Items {
		if masses := j.categoryMasses(i); !j.Items[i].Pretest {
			_, variance := j.scoreMoments(i, masses)
			own += orElse(variance, 0) * floats.Sum(masses)
		}
	}
	sums := j.examination.Alpha.Floats()
	length, variance, covariance := sums[alphaLength]/sums[alphaMass], own/sums[alphaLength], (sums[alphaSquares]-own)/sums[alphaPairs]
	return orElse(length*covariance/(variance+(length-1)*covariance), math.NaN())
}

// isTailored reports whether items went to examinees by their ability, so that
// raw scores say little: the items' takers differ by over a tenth of its variance.
func (j *judge) isTailored() bool {
	var means, masses []float64
	for i := range j.Items {
		if takers := j.takers(i); takers[optionMass] > 0 && !j.Items[i].Pretest {
			mean, _ := takers.moments(restSum)
			means, masses = append(means, mean), append(masses, takers[optionMass])
		}
	}
	return !j.result.FixedForm && stat.PopVariance(means, masses) > 0.1
}

func (j *judge) histogram() (h Histogram) {
	rows := slices.Collect(slices.Chunk(j.survey.Histogram.Floats(), j.histogramLevels()))
	for b, row := range rows {
		h.Abilities = append(h.Abilities, j.Pooled.Mean+j.Pooled.SD*(float64(b)+0.5-abilityBins/2)/binsPerSD)
		h.Mass = append(h.Mass, floats.Sum(row))
	}
	if j.grid.Guessing != nil {
		h.Guessing, h.Joint = floats.Span(make([]float64, guessingBins), 0.5/guessingBins, 1-0.5/guessingBins), rows
	}
	return h
}

// categoryMasses returns the mass of the answers in each category of item i.
func (j *judge) categoryMasses(i int) []float64 {
	masses := make([]float64, len(j.counts[i]))
	for x, counts := range j.counts[i] {
		masses[x] = floats.Sum(counts)
	}
	return masses
}

// scoreMoments returns the mean and variance of item i's score, given a mass in each category.
func (m *model) scoreMoments(i int, masses []float64) (mean, variance float64) {
	return stat.PopMeanVariance(m.scores[m.cells.Cell(i, 0):][:len(masses)], masses)
}
