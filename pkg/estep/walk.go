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

// walk tabulates the shard's keys in w.keys. Then it visits the posteriors of a few
// patterns at a time, with their lists of those keys.
func (t *Tables) walk(w *workspace, patterns *Patterns, visit func(*Batch, simd.Lists)) {
	w.keys.Reshape(patterns.keys.Len(), t.logs.Stride)
	w.batch.Reshape(batchSize, t.logs.Stride)
	simd.Gather(w.keys, t.logs, patterns.keys, t.logs.Whole())
	batch := t.newBatch()
	for batch.First = 0; batch.First < patterns.Len(); batch.First += batchSize {
		lists := patterns.rows.Slice(batch.First, min(batch.First+batchSize, patterns.Len()))
		batch.fill(t, w.batch.Rows(0, lists.Len()), w.keys, lists)
		visit(batch, lists)
	}
}
