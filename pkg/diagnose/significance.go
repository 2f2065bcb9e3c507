package diagnose

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
)

// pastLimit is the z by which a figure must pass its limit: one-sided, at 5%. Sound
// items lie well inside the limits, so that far fewer of them than that get there.
const pastLimit = 1.645

// FewestAnswers is the least that an item, or a group on an item, needs in order to be judged.
const FewestAnswers = 20

// upperTail returns the chance that a standard normal variable exceeds z.
func upperTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// chiSquareTail returns the chance that a χ² variable exceeds x; 1 if either is no number.
func chiSquareTail(x, freedom float64) float64 {
	if !(orElse(x, 0) > 0 && orElse(freedom, 0) > 0) {
		return 1
	}
	return mathext.GammaIncRegComp(freedom/2, x/2)
}

// cautiousZ returns the z of a sum of terms, none above 1, that lies so far from its
// mean. It is the exponent of Bennett's inequality: gap/sd in a large sample, but
// smaller where a few rare answers could make the gap.
func cautiousZ(gap, variance float64) float64 {
	gap = math.Abs(gap)
	return orElse(math.Sqrt(2*((variance+gap)*math.Log1p(gap/variance)-gap)), 0)
}

// margin returns the z by which a correlation of item i must pass its limit. Where
// an adaptive test gave it to examinees of nearly one ability, a sound item is no
// longer well inside, and the margin is that of a strict test.
func (j *judge) margin(i int) float64 {
	if _, spread := j.takers(i).moments(restSum); !j.result.FixedForm && spread < j.result.Reliability/2 {
		return max(-mathext.NormalQuantile(j.limits.Significance/2), pastLimit)
	}
	return pastLimit
}

// flag records a finding on item i, unless it rests on too few answers for any test.
func (j *judge) flag(i int, flag Flag, format string, arguments ...any) {
	if math.Round(j.takers(i).size()) < FewestAnswers {
		return
	}
	result := &j.result.Items[i]
	result.Findings = append(result.Findings, Finding{flag, fmt.Sprintf(format, arguments...)})
}
