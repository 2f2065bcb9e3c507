package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// leastMass is the fewest examinees at an ability from whom a share is reported.
const leastMass = 0.1

// judgeOptions gives each option its statistics and its curve, and checks keys and distractors.
func (j *judge) judgeOptions() {
	// Samejima (1998, I.3) lets the core items define the ability, where there are any.
	sums, byAbility := j.examination.All, j.choosers
	if j.hasCore() {
		sums = j.examination.Core
		byAbility = readChoosers(sums)
	}
	curves := slices.Collect(slices.Chunk(sums.Plausibility.Floats(), len(j.shown)))
	for _, k := range j.shown {
		j.result.Abilities = append(j.result.Abilities, j.rounded(j.grid.Abilities[k]))
	}
	for i, it := range j.Items {
		result, takers := &j.result.Items[i], j.takers(i)
		result.Name = it.Name
		own := curves[j.firstOption[i]:j.firstOption[i+1]]
		plausibility := j.shares(own, sumRows(own, len(j.shown)))
		for o, option := range j.of(j.choosers, i) {
			result.Answered += it.Options[o].Count
			result.Options = append(result.Options, OptionResult{Option: it.Options[o], Share: option[optionMass] / takers[optionMass],
				ItemRest: j.itemRest(i, indicator(func(n int) bool { return n == o })), Plausibility: plausibility[o]})
		}
		if slices.ContainsFunc(it.Options, func(o Option) bool { return o.Key }) {
			j.checkKey(i)
			result.Distractors = j.verdict(it.Options, j.of(byAbility, i))
		}
	}
}

func sumRows(rows [][]float64, width int) []float64 {
	sums := make([]float64, width)
	for _, row := range rows {
		floats.Add(sums, row)
	}
	return sums
}

// shares divides each row of masses at the shown abilities by the totals.
func (j *judge) shares(rows [][]float64, totals []float64) [][]float64 {
	shares, least := make([][]float64, len(rows)), leastMass*j.spacing()/j.curveStep()
	for r, row := range rows {
		shares[r] = slices.Repeat([]float64{math.NaN()}, len(totals))
		for n, total := range totals {
			if total >= least {
				shares[r][n] = row[n] / total
			}
		}
	}
	return shares
}

func indicator(holds func(option int) bool) func(int) float64 {
	return func(option int) float64 {
		if holds(option) {
			return 1
		}
		return 0
	}
}

// itemRest returns Pearson's correlation between a value of item i's options and
// the rest of the test.
func (j *judge) itemRest(i int, value func(option int) float64) float64 {
	const constant = 1e-12
	rest, takers := restSum, j.takers(i)
	if j.result.FixedForm {
		rest = totalSum
	}
	restMean, restVariance := takers.moments(rest)
	var mean, squares, covariance float64
	for o, option := range j.of(j.choosers, i) {
		share := option[optionMass] / takers[optionMass]
		mean, squares = mean+share*value(o), squares+share*value(o)*value(o)
		covariance += value(o) * (option[rest]/takers[optionMass] - share*restMean)
	}
	variance := squares - mean*mean
	if !(variance > constant && restVariance > constant) {
		return math.NaN()
	}
	return min(max(covariance/math.Sqrt(variance*restVariance), -1), 1)
}

func (o Option) isDistractor() bool { return !o.Key && !o.Omitted }

// checkKey flags an item whose best distractor goes with the rest more than its key does.
func (j *judge) checkKey(i int) {
	options := j.result.Items[i].Options
	key, keyShare := j.itemRest(i, indicator(func(o int) bool { return options[o].Key })), 0.0
	rival := OptionResult{}
	for _, option := range options {
		if option.Key {
			keyShare += option.Share
		} else if option.isDistractor() && option.ItemRest > rival.ItemRest {
			rival = option
		}
	}
	// Two options exclude each other, so that their correlations err in opposite ways.
	opposed := math.Sqrt(keyShare * rival.Share / ((1 - keyShare) * (1 - rival.Share)))
	z := (rival.ItemRest - key) / math.Sqrt(2*(1+opposed)/j.takers(i).size())
	if rival.ItemRest > 0 && z > j.margin(i) {
		j.flag(i, CheckKey, "Abler examinees prefer %q to the key: its item-rest correlation is %.2f, and the key's is %.2f.", rival.Code, rival.ItemRest, key)
	}
}

// verdict is an analysis of variance of the abilities of those who chose each distractor.
func (j *judge) verdict(options []Option, sums []choosers) Verdict {
	var distractors []choosers
	for o, option := range options {
		if option.isDistractor() && sums[o][optionMass] > 0 {
			distractors = append(distractors, sums[o])
		}
	}
	if len(distractors) < 2 {
		return ""
	}
	all := together(distractors)
	mean, variance := all.moments(restSum)
	between := 0.0
	for _, distractor := range distractors {
		own, _ := distractor.moments(restSum)
		between += distractor[optionMass] / all[optionMass] * (own - mean) * (own - mean)
	}
	groups := float64(len(distractors))
	if math.Sqrt(between) > j.limits.Distractors && all.size() > groups &&
		mathext.RegIncBeta((all.size()-groups)/2, (groups-1)/2, max(1-between/variance, 0)) < j.limits.Significance {
		return Informative
	}
	return Equivalent
}
