package estep

import (
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// A workspace is the memory of one goroutine's pass over one shard.
type workspace struct {
	keys, batch, keyCounts, cellCounts simd.Table
	allOnes                            []float64
}

func (w *workspace) ones(n int) []float64 {
	for len(w.allOnes) < n {
		w.allOnes = append(w.allOnes, 1)
	}
	return w.allOnes
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// eachBatch tabulates the shard's keys in w.keys. Then it visits a few patterns at
// a time, with room for their sums and their lists of those keys.
func (p *Patterns) eachBatch(w *workspace, cells simd.Table, visit func(first int, sums simd.Table, lists simd.Lists)) {
	w.keys.Reshape(p.keys.Len(), cells.Stride)
	w.batch.Reshape(batchSize, cells.Stride)
	simd.Gather(w.keys, cells, p.keys, cells.Whole())
	for first := 0; first < p.Len(); first += batchSize {
		count := min(batchSize, p.Len()-first)
		visit(first, w.batch.Rows(0, count), p.rows.Slice(first, first+count))
	}
}

// Walk visits the posterior of every pattern, in order.
func (t *Tables) Walk(patterns *Patterns, visit func(*Batch)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	t.walk(w, patterns, func(b *Batch, _ simd.Lists) { visit(b) })
}

// WalkOne visits the posterior of one list of cells, a group's among them.
func (t *Tables) WalkOne(cells []uint16, visit func(*Batch)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.batch.Reshape(1, t.logs.Stride)
	batch := t.newBatch()
	batch.fill(t, w.batch, t.logs, simd.NewLists(cells, []uint32{0, uint32(len(cells))}))
	visit(batch)
}

func (t *Tables) walk(w *workspace, patterns *Patterns, visit func(*Batch, simd.Lists)) {
	batch := t.newBatch()
	patterns.eachBatch(w, t.logs, func(first int, sums simd.Table, lists simd.Lists) {
		batch.First = first
		batch.fill(t, sums, w.keys, lists)
		visit(batch, lists)
	})
}
