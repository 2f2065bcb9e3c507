package estep

import (
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// runs are rising spans of nodes, at least one. On θ × ϑ a posterior is a slanting
// ridge, which takes only some of the levels at each ability.
type runs []simd.Span

// runsThatMatter returns the units of a span in which some log is not negligible,
// or the whole span if there are none.
func runsThatMatter(span simd.Span, logs []float64) (found runs) {
	for low := span.Low; low < span.High; low += simd.Unit {
		switch last := len(found) - 1; {
		case !slices.ContainsFunc(logs[low:low+simd.Unit], func(log float64) bool { return log > negligible }):
		case last >= 0 && found[last].High == low:
			found[last].High += simd.Unit
		default:
			found = append(found, simd.Span{Low: low, High: low + simd.Unit})
		}
	}
	if found == nil {
		return runs{span}
	}
	return found
}

func (r runs) hull() simd.Span { return simd.Span{Low: r[0].Low, High: r[len(r)-1].High} }

// fillGaps sets a table's columns between the runs, and may set the others too.
func (r runs) fillGaps(table simd.Table, value float64) {
	if len(r) == 1 {
		return
	}
	first := table.Row(0)
	for n := range first {
		first[n] = value
	}
	for row := 1; row < table.Len(); row++ {
		copy(table.Row(row), first)
	}
}
