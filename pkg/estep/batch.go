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

	values             simd.Table // sums of logs, and then their exponentials
	posteriors         simd.Table // those, unless the values are a basis's
	tops, sums, scales [batchSize]float64
}

// batchSize keeps a batch in the first-level cache on usual grids.
const batchSize = simd.Wide

// Posterior returns the n-th pattern's posterior at the nodes from Low up to High,
// and the total by which to divide it.
func (b *Batch) Posterior(n int) (weights []float64, total float64) {
	return b.posteriors.Part(n, simd.Span{Low: b.Low, High: b.High}), b.sums[n]
}

func (b *Batch) span() simd.Span { return simd.Span{Low: b.Low, High: simd.Pad(b.High)} }

func (b *Batch) lists(s *section) simd.Lists { return s.rows.Slice(b.First, b.First+b.Count) }

// peaks finds the tops, and sets the envelope: by node, the highest log of a share of a top.
func (b *Batch) peaks(envelope []float64) {
	simd.Peaks(b.values, b.tops[:], envelope, b.values.Whole())
}

// mattering returns the span that matters, of the nodes that have been evaluated.
func (b *Batch) mattering(envelope []float64) simd.Span {
	b.peaks(envelope)
	span := b.values.Whole()
	for span.Len() > 1 && envelope[span.Low] <= negligible {
		span.Low++
	}
	for span.Len() > 1 && envelope[span.High-1] <= negligible {
		span.High--
	}
	return span
}

// exponentiate turns the logs into posteriors, on a grid of so many nodes. It works
// from each pattern's own top, so no length of test can underflow.
func (b *Batch) exponentiate(mattering simd.Span, nodes int) {
	span := mattering.InUnits()
	b.posteriors, b.Low, b.High = b.values, span.Low, min(span.High, nodes)
	simd.Exponentiate(b.values, b.tops[:], b.sums[:], span)
}
