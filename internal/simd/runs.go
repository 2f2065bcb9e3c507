package simd

// Runs are rising spans.
type Runs []Span

// AppendRuns appends the units in which some value is above a floor, or all of them if
// none is. The values are those of the columns from first on.
func AppendRuns(runs Runs, values []float64, first int, floor float64) Runs {
	before := len(runs)
	for n := 0; n < len(values); n++ {
		if !(values[n] > floor) {
			continue
		}
		low := first + n/Unit*Unit
		if last := len(runs) - 1; last >= before && runs[last].High == low {
			runs[last].High += Unit
		} else {
			runs = append(runs, Span{low, low + Unit})
		}
		n |= Unit - 1
	}
	if len(runs) == before {
		return append(runs, Span{first, first + Pad(len(values))})
	}
	return runs
}

// Hull returns the span from the first run to the last.
func (r Runs) Hull() Span { return Span{r[0].Low, r[len(r)-1].High} }
