package estep

import (
	"github.com/thetagrid/thetagrid/internal/simd"
)

// negligible is the log of the share of a posterior's top below which nodes are
// skipped.
const negligible = -23 // 1e-10

// A Batch is the posteriors (Christov and Tsvetkov, eq. 9) of some neighbouring
// patterns. It holds only until the visit returns.
type Batch struct {
	First, Count int // the patterns
	Low, High    int // the nodes outside which all their posteriors are negligible

	values     simd.Table
	tops, sums [batchSize]float64
	envelope   []float64 // by node, the highest log of a share of a top
	likely     simd.Span // where the next batch's posteriors should lie
}

// batchSize keeps a batch in the first-level cache on usual grids.
const batchSize = 32

// Posterior returns the n-th pattern's posterior at the nodes from Low up to High,
// and the total by which to divide it.
func (b *Batch) Posterior(n int) (weights []float64, total float64) {
	return b.values.Row(n)[b.Low:b.High], b.sums[n]
}

func (b *Batch) span() simd.Span { return simd.Span{Low: b.Low, High: simd.Pad(b.High)} }

func (t *Tables) newBatch() *Batch {
	return &Batch{envelope: make([]float64, t.logs.Stride), likely: t.logs.Whole()}
}

// fill works out, in values, the posteriors of some lists of a table's rows. It adds
// logs, and works from each pattern's own top, so no length of test can underflow.
//
// A posterior with one peak that is negligible at both ends of a span is so beyond
// them, and then only the span near the last batch's is evaluated. Where there may
// be a second peak, every node is.
func (b *Batch) fill(t *Tables, values, table simd.Table, lists simd.Lists) {
	b.values, b.Count = values, values.Len()
	nodes, whole := t.request.Grid.Size(), values.Whole()
	low, high := b.evaluate(table, lists, b.likely)
	if low == b.likely.Low && low > 0 || high == b.likely.High && high < whole.High {
		low, high = b.evaluate(table, lists, whole)
	}
	if t.onePeak {
		const room = 2
		b.likely = simd.Span{Low: max(low-room, 0) / simd.Unit * simd.Unit, High: min(simd.Pad(high+room), whole.High)}
	}
	b.Low, b.High = low/simd.Unit*simd.Unit, min(simd.Pad(high), nodes)
	simd.Exponentiate(values, b.tops[:], b.sums[:], b.span())
}

// evaluate sums the logs over a span, and returns the nodes in it that matter.
func (b *Batch) evaluate(table simd.Table, lists simd.Lists, span simd.Span) (low, high int) {
	simd.Gather(b.values, table, lists, span)
	for n := span.Low; n < span.High; n++ {
		b.envelope[n] = negligible
	}
	simd.Peaks(b.values, b.tops[:], b.envelope, span)
	for low = span.Low; low < span.High-1 && b.envelope[low] <= negligible; {
		low++
	}
	for high = span.High; high > low+1 && b.envelope[high-1] <= negligible; {
		high--
	}
	return low, high
}
