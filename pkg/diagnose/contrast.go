package diagnose

import "math"

// A sample is one group's answers to one item.
type sample struct {
	count  float64   // without weights
	size   float64   // in examinees of equal weight (Kish)
	strata []stratum // scaled to that size
}

// A stratum holds some matched examinees' stratumSums.
type stratum struct{ n, sum, squares float64 }

func (s stratum) plus(other stratum) stratum {
	return stratum{s.n + other.n, s.sum + other.sum, s.squares + other.squares}
}

// scatter is the sum of squares about the mean.
func (s stratum) scatter() float64 { return max(s.squares-s.sum*s.sum/s.n, 0) }

func readSamples(sums groupSums, items, strata int) []sample {
	samples := make([]sample, items)
	if sums.Sizes.Len() == 0 {
		return samples
	}
	all := make([]stratum, items*strata)
	for i := range samples {
		mass := sums.Sizes.At(i*sizeSums + sizeMass)
		scale := orElse(mass/sums.Sizes.At(i*sizeSums+sizeWeight), 0)
		samples[i] = sample{count: sums.Sizes.At(i*sizeSums + sizeCount), size: scale * mass, strata: all[i*strata:][:strata]}
		for k := range strata {
			at := func(sum int) float64 { return scale * sums.Strata.At((i*strata+k)*stratumSums+sum) }
			samples[i].strata[k] = stratum{at(stratumMass), at(stratumSum), at(stratumSquares)}
		}
	}
	return samples
}

// A contrast is a DIF that has no class yet.
type contrast struct {
	DIF
	effect float64 // its Delta or its SMD
	z      float64 // of Mantel's test
}

// A match is a stratum in which both groups have someone.
type match struct{ focal, reference stratum }

func newContrast(names DIF, focal, reference sample, binary bool) contrast {
	c := contrast{DIF: names, effect: math.NaN()}
	c.Answered, c.Delta, c.SMD, c.SE = math.Round(focal.count), math.NaN(), math.NaN(), math.NaN()
	if math.Round(min(focal.size, reference.size)) < FewestAnswers {
		return c
	}
	var matches []match
	var gap, variance float64
	for k, f := range focal.strata {
		r := reference.strata[k]
		if both := f.plus(r); f.n > 0 && r.n > 0 {
			matches = append(matches, match{f, r})
			gap += f.sum - f.n*both.sum/both.n
			variance += f.n * r.n / both.n * both.scatter() / max(both.n-1, 1)
		}
	}
	if !(variance > 1e-9) {
		return c
	}
	if c.z = cautiousZ(gap, variance); binary {
		c.Delta, c.SE = mantelHaenszel(matches)
		c.effect = c.Delta
	} else {
		c.SMD, c.SE = meanDifference(matches)
		c.effect = c.SMD
	}
	return c
}

// mantelHaenszel returns −2.35 times the log of the common odds ratio, and its
// standard error by the formula of Robins, Breslow and Greenland.
func mantelHaenszel(matches []match) (delta, se float64) {
	const perLogit, none = 2.35, 1e-9
	var favoured, hindered, first, mixed, second float64
	for _, m := range matches {
		a, b, c, d := m.reference.sum, m.reference.n-m.reference.sum, m.focal.sum, m.focal.n-m.focal.sum
		n := m.reference.n + m.focal.n
		p, q, r, s := (a+d)/n, (b+c)/n, a*d/n, b*c/n
		favoured, hindered = favoured+r, hindered+s
		first, mixed, second = first+p*r, mixed+p*s+q*r, second+q*s
	}
	if min(favoured, hindered) < none { // half an examinee in each cell keeps the ratio finite
		half := stratum{n: 1, sum: 0.5}
		return mantelHaenszel(append(matches, match{half, half}))
	}
	variance := (first/(favoured*favoured) + mixed/(favoured*hindered) + second/(hindered*hindered)) / 2
	return perLogit * math.Log(hindered/favoured), perLogit * math.Sqrt(variance)
}

// meanDifference returns the focal group's mean score less that of a reference
// group with the same strata, in the sd that the groups have within them; and its error.
func meanDifference(matches []match) (difference, se float64) {
	var focal, reference stratum
	variance := 0.0
	for _, m := range matches {
		f, r, both := m.focal, m.reference, m.focal.plus(m.reference)
		focal, reference = focal.plus(f), reference.plus(r)
		difference += f.sum - f.n*r.sum/r.n
		variance += f.n * both.n / r.n * both.scatter() / max(both.n-1, 1)
	}
	scale := focal.n * math.Sqrt((focal.scatter()+reference.scatter())/(focal.n+reference.n))
	return orElse(difference/scale, math.NaN()), orElse(math.Sqrt(variance)/scale, math.NaN())
}
