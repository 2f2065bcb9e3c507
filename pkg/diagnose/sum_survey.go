package diagnose

import (
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// The histogram's bins: abilities over ±4 sds, guessing levels from 0 to 1.
const (
	abilityBins  = 40
	binsPerSD    = 5
	guessingBins = 100
)

// The sums that describe some examinees' abilities, each times the mass.
// Abilities are in sds from the pooled mean.
const (
	abilityMass     = iota
	abilitySum      // the posterior mean
	abilitySquares  // its square
	abilityVariance // the posterior variance
	priorSum        // the prior's mean
	shiftScore      // ∂ log L/∂ that mean
	shiftCurvature  // −∂² log L/∂ that mean²
	abilitySums
)

// surveySums come from the first pass, which sees each posterior once.
type surveySums struct {
	Counts     estep.Counts
	Scores     fixed.Sums // abilitySums of the scores
	Histogram  fixed.Sums // of the scores, by ability and guessing level
	Labels     fixed.Sums // abilitySums of each group of each comparison
	Heaviest   float64    // the largest weight
	Incomplete bool       // someone answered some items, but not all
	Partners   [][]partner
}

func (s *surveySums) merge(other surveySums) {
	s.Counts.Merge(other.Counts)
	s.Scores.Merge(other.Scores)
	s.Histogram.Merge(other.Histogram)
	s.Labels.Merge(other.Labels)
	s.Heaviest, s.Incomplete = max(s.Heaviest, other.Heaviest), s.Incomplete || other.Incomplete
	s.Partners = mergePartners(s.Partners, other.Partners)
}

type surveyor struct {
	*model
	fitted  *estep.Tables
	scoring *estep.Tables // nil where scores come from the fit's posteriors
}

func newSurveyor(m *model) *surveyor {
	s := &surveyor{model: m, fitted: estep.NewTables(m.posteriors(m.Populations, nil))}
	priors := m.Populations
	if !m.GroupPriors {
		priors = slices.Repeat([]grid.Normal{m.Pooled}, len(priors))
	}
	if m.count(isScored) < len(m.Items) || !slices.Equal(priors, m.Populations) {
		s.scoring = estep.NewTables(m.posteriors(priors, isScored))
	}
	return s
}

// An estimate sums up one posterior.
type estimate struct{ mean, variance, guessing float64 }

func (s *surveyor) add(total *Sums, shard Shard) {
	answers := s.categorised(shard.Options)
	patterns := estep.Pack(answers, estep.LayoutOf(len(s.Populations), s.curves(nil)))
	estimates := make([]estimate, patterns.Len())
	sums := surveySums{Partners: findPartners(answers, len(s.Items))}
	s.fitted.AddAndWalk(&total.Survey.Counts, patterns, s.estimator(estimates))
	answered := answers.Answered()
	for j, count := range answered {
		sums.Heaviest = max(sums.Heaviest, weightOf(answers, j))
		sums.Incomplete = sums.Incomplete || count > 0 && int(count) < len(s.Items) && answers.Mass(j) > 0
	}
	sums.Labels = s.sumLabels(shard, patterns.Of, estimates)
	if s.scoring != nil {
		s.scoring.Walk(patterns, s.estimator(estimates))
	}
	sums.Scores, sums.Histogram = s.sumScores(answers, patterns.Of, estimates)
	total.Survey.merge(sums)
}

// estimator returns a visit that fills in each pattern's estimate.
func (s *surveyor) estimator(estimates []estimate) func(*estep.Batch) {
	return func(b *estep.Batch) {
		abilities := s.standard[b.Low:b.High]
		for n := range b.Count {
			weights, total := b.Posterior(n)
			var mean, squares, guessing float64
			for k, theta := range abilities {
				term := weights[k] * theta
				mean, squares = mean+term, squares+term*theta
			}
			if s.grid.Guessing != nil {
				for k, level := range s.grid.Guessing[b.Low:b.High] {
					guessing += weights[k] * level
				}
			}
			mean /= total
			estimates[b.First+n] = estimate{mean, squares/total - mean*mean, guessing / total}
		}
	}
}

func (e estimate) addTo(sums []float64, mass float64) {
	sums[abilityMass] += mass
	sums[abilitySum] += mass * e.mean
	sums[abilitySquares] += mass * e.mean * e.mean
	sums[abilityVariance] += mass * e.variance
}

func (s *surveyor) sumScores(answers *answer.Shard, patternOf []int32, estimates []estimate) (scores, histogram fixed.Sums) {
	levels := s.histogramLevels()
	sums, bins := make([]float64, abilitySums), make([]float64, abilityBins*levels)
	for j, count := range s.answeredOf(answers, isScored) {
		if count > 0 {
			e, mass := estimates[patternOf[j]], answers.Mass(j)
			e.addTo(sums, mass)
			bins[abilityBin(e.mean)*levels+bin(e.guessing*guessingBins, levels)] += mass
		}
	}
	return toFixed(sums, s.Mass*s.reach()), toFixed(bins, s.Mass)
}

func (m *model) histogramLevels() int {
	if m.grid.Guessing == nil {
		return 1
	}
	return guessingBins
}

func abilityBin(standard float64) int { return bin(standard*binsPerSD+abilityBins/2, abilityBins) }

// bin returns the whole part of x, kept within so many bins.
func bin(x float64, bins int) int { return min(max(int(x), 0), bins-1) }

func (s *surveyor) sumLabels(shard Shard, patternOf []int32, estimates []estimate) fixed.Sums {
	var sums []float64
	narrowest := 1.0
	for _, population := range s.Populations {
		narrowest = min(narrowest, population.SD/s.Pooled.SD)
	}
	for c, comparison := range s.Comparisons {
		own := make([]float64, len(comparison.Groups)*abilitySums)
		for j, label := range shard.Labels[c] {
			if int(label) >= len(comparison.Groups) {
				continue
			}
			group, e, mass := own[int(label)*abilitySums:], estimates[patternOf[j]], shard.Options.Mass(j)
			prior := s.Populations[shard.Options.GroupOf(j)].Rescaled(1/s.Pooled.SD, -s.Pooled.Mean/s.Pooled.SD)
			precision := 1 / (prior.SD * prior.SD)
			e.addTo(group, mass)
			group[priorSum] += mass * prior.Mean
			group[shiftScore] += mass * precision * (e.mean - prior.Mean)
			group[shiftCurvature] += mass * precision * max(1-e.variance*precision, 0)
		}
		sums = append(sums, own...)
	}
	return toFixed(sums, 2*s.Mass*s.reach()/(narrowest*narrowest))
}
