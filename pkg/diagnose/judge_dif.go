package diagnose

import (
	"context"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A pass compares so many groups, and no more than these sums allow.
const (
	mostGroupsAtOnce = 256
	mostSumsAtOnce   = 4 << 20
)

// judgeDIF compares each group with its reference group, item by item.
func (j *judge) judgeDIF(ctx context.Context, pass Pass) error {
	contrasts := make([][]contrast, len(j.Items))
	abilities := j.survey.Labels.Floats()
	for c, comparison := range j.Comparisons {
		if err := j.compare(ctx, pass, c, abilities, contrasts); err != nil {
			return err
		}
		abilities = abilities[len(comparison.Groups)*abilitySums:]
	}
	for i := range contrasts {
		j.classify(i, contrasts[i])
	}
	return nil
}

// compare appends each item's contrasts in one comparison, whose groups have these abilitySums.
func (j *judge) compare(ctx context.Context, pass Pass, c int, abilities []float64, contrasts [][]contrast) error {
	comparison := j.Comparisons[c]
	groups := []int{comparison.Reference}
	for g := range comparison.Groups {
		if g != comparison.Reference && abilities[g*abilitySums+abilityMass] > 0 {
			groups = append(groups, g)
		}
	}
	if len(groups) < 2 {
		return nil
	}
	strata := j.strata(j.result.FixedForm)
	perGroup := j.cells.Cells()*j.grid.Size() + len(j.Items)*strata*stratumSums
	var reference []sample
	for some := range slices.Chunk(groups, min(max(mostSumsAtOnce/perGroup, 1), mostGroupsAtOnce)) {
		request := &compareRequest{Comparison: c, Groups: some, Heaviest: j.survey.Heaviest, FixedForm: j.result.FixedForm}
		for _, g := range some {
			request.Populations = append(request.Populations, j.population(abilities[g*abilitySums:]))
		}
		sums, err := pass(ctx, &Request{Test: j.Test, Rule: j.rule, Compare: request})
		if err != nil {
			return err
		}
		for n, g := range some {
			samples := readSamples(sums.Groups[n], len(j.Items), strata)
			if g == comparison.Reference {
				reference = samples
			} else if sums.Groups[n].Counts.Cells.Len() > 0 {
				j.addContrasts(contrasts, DIF{By: comparison.By, Group: comparison.Groups[g], Reference: comparison.Groups[comparison.Reference]},
					samples, reference, j.groupCounts(request, sums.Groups[n]))
			}
		}
	}
	return nil
}

func (j *judge) groupCounts(request *compareRequest, sums groupSums) [][][]float64 {
	_, counts := sums.Counts.Split(j.posteriors(request.Populations, nil))
	return counts
}

func (j *judge) addContrasts(contrasts [][]contrast, names DIF, samples, reference []sample, counts [][][]float64) {
	for i, focal := range samples {
		if focal.count > 0 {
			c := newContrast(names, focal, reference[i], j.top(i) == 1)
			c.RMSD = j.tally(i, counts[i]).rmsd()
			contrasts[i] = append(contrasts[i], c)
		}
	}
}

// population estimates a group's abilities from its abilitySums. Posterior means
// shrink towards a prior that may know nothing of the group, which would pass for
// DIF; one Newton step on the prior's mean takes that back.
func (j *judge) population(sums []float64) grid.Normal {
	if !(sums[abilityMass] > 0) {
		return j.Pooled
	}
	const narrowest, farthest = 0.1, 4.0
	between, within := abilityVariances(sums)
	shift := min(max(orElse(sums[shiftScore]/sums[shiftCurvature], 0), -farthest), farthest)
	standard := grid.Normal{Mean: sums[priorSum]/sums[abilityMass] + shift, SD: max(math.Sqrt(between+within), narrowest)}
	return standard.Rescaled(j.Pooled.SD, j.Pooled.Mean)
}

// classify gives item i's contrasts the classes of ETS, allowing for their number.
func (j *judge) classify(i int, contrasts []contrast) {
	const usualChance = 0.05
	moderate, large, measure := j.limits.SMDB, j.limits.SMDC, "the standardised mean difference"
	if j.top(i) == 1 {
		moderate, large, measure = j.limits.DeltaB, j.limits.DeltaC, "the Mantel-Haenszel delta"
	}
	tests := 0.0
	for _, c := range contrasts {
		if !math.IsNaN(c.effect) {
			tests++
		}
	}
	var worst contrast
	for _, c := range contrasts {
		size, chance := math.Abs(c.effect), 2*upperTail(c.z)*tests
		switch {
		case math.IsNaN(size):
		case size >= large && size-pastLimit*c.SE > moderate && chance < j.limits.Significance:
			if c.Class = "C"; size > math.Abs(worst.effect) {
				worst = c
			}
		case size >= moderate && chance < usualChance:
			c.Class = "B"
		default:
			c.Class = "A"
		}
		j.result.Items[i].DIF = append(j.result.Items[i].DIF, c.DIF)
	}
	if worst.Class != "" {
		j.flag(i, HasDIF, "At equal ability it is %s for %s %q than for %q: %s is %+.2f, and class C begins at %g.",
			harderOrEasier(worst.effect < 0), worst.By, worst.Group, worst.Reference, measure, worst.effect, large)
	}
}
