package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A link is a pair of items that enough examinees answered together.
type link struct {
	Pair
	z       float64
	error   float64 // of Q3
	overlap float64 // the share of the two items' residuals that the pair holds
}

// judgeDependence looks at the residuals of pairs of items.
func (j *judge) judgeDependence() {
	links := j.links(j.examination.All, j.choosers)
	j.result.Dimensions = j.dimensions(links, j.choosers)
	if j.hasCore() {
		core := readChoosers(j.examination.Core)
		j.result.CoreDimensions = j.dimensions(j.links(j.examination.Core, core), core)
	} else if j.count(isAnchor) > 0 {
		j.result.CoreDimensions = j.result.Dimensions
	}

	partners := make([]int, len(j.Items))
	for _, l := range links {
		partners[l.First]++
		partners[l.Second]++
	}
	for _, l := range links {
		if l.Q3 > j.limits.Q3 && upperTail(l.z)*float64(max(partners[l.First], partners[l.Second])) < j.limits.Significance {
			j.result.Pairs = append(j.result.Pairs, l.Pair)
		}
	}
	slices.SortStableFunc(j.result.Pairs, func(a, b Pair) int { return cmp.Compare(b.Q3, a.Q3) })
	j.flagDependent()
}

func (j *judge) links(sums lensSums, options []choosers) []link {
	takers := make([]choosers, len(j.Items))
	for i := range takers {
		takers[i] = together(j.of(options, i))
	}
	var links []link
	for i := range j.Items {
		for pair, earlier := range j.pairs.pairsOf(i) {
			at := func(sum int) float64 { return sums.Pairs.At(pair*pairSums + sum) }
			scale, noise := math.Sqrt(at(laterSquare)*at(earlierSquare)), math.Sqrt(at(pairNoise))
			if scale > 0 && noise > 0 && min(takers[i].size(), takers[earlier].size()) >= FewestAnswers {
				// The noise lacks the surprises that did not happen to occur; it gets one.
				surprise := takers[i][optionWeight] / takers[i][optionMass] / (j.top(i) * j.top(earlier))
				links = append(links, link{First: earlier, Second: i, Q3: at(pairProduct) / scale, z: at(pairProduct) / math.Hypot(noise, surprise),
					error: noise / scale, overlap: scale / math.Sqrt(takers[i][residualSquare]*takers[earlier][residualSquare])})
			}
		}
	}
	return links
}

// flagDependent names each item's strongest partner.
func (j *judge) flagDependent() {
	strongest, others := make([]Pair, len(j.Items)), make([]int, len(j.Items))
	for _, pair := range j.result.Pairs {
		for _, side := range []Pair{pair, {pair.Second, pair.First, pair.Q3}} {
			if others[side.First]++; others[side.First] == 1 {
				strongest[side.First] = side
			}
		}
	}
	for i, count := range others {
		more := ""
		if count > 1 {
			more = fmt.Sprintf(", the strongest of %d such items", count)
		}
		if count > 0 {
			j.flag(i, Dependent, "Beyond what ability explains, its answers go with those to %s%s: Q3 is %.2f, and the limit is %g.",
				j.Items[strongest[i].Second].Name, more, strongest[i].Q3, j.limits.Q3)
		}
	}
}

// dimensions finds the leading eigenvalue of the residual correlations. Each counts
// by its overlap, as if missing residuals were 0: the eigenvalue then grows with
// the length of an examinee's test, not with the bank, and rare pairs add little noise.
func (j *judge) dimensions(links []link, options []choosers) *Dimensions {
	linked := make([]bool, len(j.Items))
	for _, l := range links {
		linked[l.First], linked[l.Second] = true, true
	}
	d := &Dimensions{Items: len(slices.DeleteFunc(slices.Clone(linked), func(is bool) bool { return !is }))}
	if d.Items < 3 {
		return nil
	}
	weights := j.linkWeights(links, options)
	d.Eigenvalue, d.Loadings = leadingEigen(linked, func(product, vector []float64) {
		copy(product, vector)
		for n, l := range links {
			product[l.First] += weights[n] * l.Q3 * vector[l.Second]
			product[l.Second] += weights[n] * l.Q3 * vector[l.First]
		}
	})
	// Chance alone lifts it to (1 + √s)², where s is the variance of a row's entries,
	// summed: the edge of the Marchenko-Pastur law. Rows count by their loadings.
	s := 0.0
	for n, l := range links {
		first, second, sd := d.Loadings[l.First], d.Loadings[l.Second], weights[n]*l.error
		s += (first*first + second*second) * sd * sd
	}
	d.Noise = 2*math.Sqrt(s) + s
	d.Unidimensional = d.Eigenvalue-d.Noise <= j.limits.Eigenvalue
	return d
}

// linkWeights are the overlaps. Where only some of a large bank's pairs are examined,
// they stand for the others too, but none for more than a pair that everyone answered.
func (j *judge) linkWeights(links []link, options []choosers) []float64 {
	covered := slices.Repeat([]float64{1}, len(j.Items))
	if j.pairs.Earlier != nil {
		clear(covered)
		for _, l := range links {
			covered[l.First] += l.overlap
			covered[l.Second] += l.overlap
		}
		for i := range covered {
			takers := together(j.of(options, i))
			covered[i] = min(covered[i]*takers[residualSquare]/takers[pairedSquare], 1)
		}
	}
	weights := make([]float64, len(links))
	for n, l := range links {
		weights[n] = min(l.overlap/math.Sqrt(covered[l.First]*covered[l.Second]), 1)
	}
	return weights
}
