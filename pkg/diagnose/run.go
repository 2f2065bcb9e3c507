package diagnose

import (
	"context"
	"math"
	"slices"
)

// A judge turns the sums of the passes into a Result.
type judge struct {
	*model
	result *Result
	limits Limits

	counts      [][][]float64 // by item, category and node: the expected examinees
	survey      surveySums
	pairs       pairing
	examination examineSums
	choosers    []choosers // by option, through the posteriors from all items
}

// Run diagnoses a test. It makes two passes, and for each comparison at least one more.
func Run(ctx context.Context, pass Pass, test *Test, limits Limits) (*Result, error) {
	j := &judge{model: newModel(test, test.chooseQuadrature()), limits: limits, result: &Result{Limits: limits, Items: make([]ItemResult, len(test.Items))}}
	if err := j.gather(ctx, pass); err != nil {
		return nil, err
	}
	j.judgeScores()
	j.judgeOptions()
	j.judgeClassical()
	j.judgeFit()
	j.judgeDependence()
	if err := j.judgeDIF(ctx, pass); err != nil {
		return nil, err
	}
	j.judgeDrift()
	return j.result, nil
}

// gather makes the two passes that all statistics but DIF rest on.
func (j *judge) gather(ctx context.Context, pass Pass) error {
	sums, err := pass(ctx, &Request{Test: j.Test, Rule: j.rule})
	if err != nil {
		return err
	}
	j.survey, j.result.FixedForm = sums.Survey, !sums.Survey.Incomplete
	_, j.counts = j.survey.Counts.Split(j.posteriors(j.Populations, nil))
	j.pairs = newPairing(len(j.counts), j.survey.Partners)
	request := &examineRequest{Heaviest: j.survey.Heaviest, Pairs: j.pairs}
	for i := range j.counts {
		mean, _ := j.scoreMoments(i, j.categoryMasses(i))
		request.Means = append(request.Means, orElse(mean, 0))
	}
	if sums, err = pass(ctx, &Request{Test: j.Test, Rule: j.rule, Examine: request}); err != nil {
		return err
	}
	j.examination, j.choosers = sums.Examination, readChoosers(sums.Examination.All)
	return nil
}

// choosers are the optionSums of one option, or of several together.
type choosers [optionSums]float64

func readChoosers(sums lensSums) []choosers {
	var all []choosers
	for values := range slices.Chunk(sums.Options.Floats(), optionSums) {
		all = append(all, choosers(values))
	}
	return all
}

// of returns the part of a list by option that is item i's.
func (m *model) of(all []choosers, i int) []choosers { return all[m.firstOption[i]:m.firstOption[i+1]] }

// takers returns the sums over all who answered item i.
func (j *judge) takers(i int) choosers { return together(j.of(j.choosers, i)) }

func together(options []choosers) (sum choosers) {
	for _, option := range options {
		for n, value := range option {
			sum[n] += value
		}
	}
	return sum
}

// size returns how many examinees of equal weight would say as much (Kish).
func (c choosers) size() float64 { return orElse(c[optionMass]*c[optionMass]/c[optionWeight], 0) }

// moments returns the mean and variance of a sum that its squares follow.
func (c choosers) moments(sum int) (mean, variance float64) {
	mean = c[sum] / c[optionMass]
	return mean, max(c[sum+1]/c[optionMass]-mean*mean, 0)
}

// orElse returns x, unless that is NaN or infinite.
func orElse(x, fallback float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fallback
	}
	return x
}
