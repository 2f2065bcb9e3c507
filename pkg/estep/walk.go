package estep

import (
	"math"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// negligible is the log of the share of a posterior's top below which nodes are
// skipped. Every node is evaluated first, so a second peak is never missed.
const negligible = -23 // 1e-10

// A Batch is the posteriors (Christov and Tsvetkov, eq. 9) of some neighbouring
// patterns. It holds only until the visit returns.
type Batch struct {
	First, Count int // the patterns
	Low, High    int // the nodes outside which all their posteriors are negligible

	values     simd.Table
	tops, sums [batchSize]float64
}

// batchSize keeps a batch in the first-level cache on usual grids.
const batchSize = 32

// Posterior returns the n-th pattern's posterior at the nodes from Low up to High,
// and the total by which to divide it.
func (b *Batch) Posterior(n int) (weights []float64, total float64) {
	return b.values.Row(n)[b.Low:b.High], b.sums[n]
}

// LogLikelihood returns the log of the n-th pattern's marginal probability (eq. 5).
func (b *Batch) LogLikelihood(n int) float64 { return b.tops[n] + math.Log(b.sums[n]) }

func (b *Batch) span() simd.Span { return simd.Span{Low: b.Low, High: simd.Pad(b.High)} }

// A workspace is the memory of one goroutine's pass over one shard.
type workspace struct {
	keys, batch, keyCounts, cellCounts simd.Table
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Sum adds up, for each pattern, the rows of its cells. The table has a row for
// each cell of the layout. visit gets the sums of a few patterns at a time, from
// pattern first on, and may change them.
func (p *Patterns) Sum(cells simd.Table, visit func(first int, sums simd.Table)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	p.sum(w, cells, visit)
}

func (p *Patterns) sum(w *workspace, cells simd.Table, visit func(first int, sums simd.Table)) {
	w.keys.Reshape(p.keys.Len(), cells.Stride)
	w.batch.Reshape(batchSize, cells.Stride)
	simd.Gather(w.keys, cells, p.keys, cells.Whole())
	for first := 0; first < p.Len(); first += batchSize {
		count := min(batchSize, p.Len()-first)
		simd.Gather(w.batch, w.keys, p.rows.Slice(first, first+count), cells.Whole())
		visit(first, w.batch.Rows(0, count))
	}
}

// Walk visits the posterior of every pattern, in order.
func (t *Tables) Walk(patterns *Patterns, visit func(*Batch)) {
	patterns.Sum(t.logs, t.posteriors(visit))
}

// WalkOne visits the posterior of one list of cells, a group's among them.
func (t *Tables) WalkOne(cells []uint16, visit func(*Batch)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.batch.Reshape(1, t.logs.Stride)
	simd.Gather(w.batch, t.logs, simd.NewLists(cells, []uint32{0, uint32(len(cells))}), t.logs.Whole())
	t.posteriors(visit)(0, w.batch)
}

// posteriors turns sums of logs into posteriors. Working in logs, and from each
// pattern's own top, no length of test can underflow.
func (t *Tables) posteriors(visit func(*Batch)) func(int, simd.Table) {
	batch, envelope := new(Batch), make([]float64, t.logs.Stride)
	floor := slices.Repeat([]float64{negligible}, len(envelope))
	return func(first int, sums simd.Table) {
		copy(envelope, floor)
		simd.Peaks(sums, batch.tops[:], envelope)
		low, high := 0, t.request.Grid.Size()
		for low < high-1 && envelope[low] <= negligible {
			low++
		}
		for high > low+1 && envelope[high-1] <= negligible {
			high--
		}
		batch.First, batch.Count, batch.values = first, sums.Len(), sums
		batch.Low, batch.High = low/simd.Unit*simd.Unit, min(simd.Pad(high), t.request.Grid.Size())
		simd.Exponentiate(sums, batch.tops[:], batch.sums[:], batch.span())
		visit(batch)
	}
}
