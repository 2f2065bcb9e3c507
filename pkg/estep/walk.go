package estep

import (
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// wholeTable is the number of values up to which a shard's table is made whole.
// Neighbouring batches use a small part of it, which the second-level cache holds.
const wholeTable = 512 << 10

// A walker is the memory of one goroutine's pass over one shard.
type walker struct {
	*Tables
	patterns *Patterns
	total    *fixed.Sums // by cell and node; nil where nothing is counted

	keys, keyCounts, cellCounts, values, posteriors simd.Table
	room                                            knots.Room
	batch                                           Batch
	round                                           []seat
	envelope, ones                                  []float64
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func (t *Tables) borrowWalker() *walker {
	w := walkers.Get().(*walker)
	w.Tables, w.envelope = t, slices.Grow(w.envelope[:0], t.logs.Stride)[:t.logs.Stride]
	return w
}

func (w *walker) release() {
	w.Tables, w.patterns, w.total = nil, nil, nil
	walkers.Put(w)
}

// Walk visits the posterior of every pattern, in order.
func (t *Tables) Walk(patterns *Patterns, visit func(*Batch)) { t.walk(patterns, nil, true, visit) }

// WalkOne visits the posterior of one list of cells, a group's among them.
func (t *Tables) WalkOne(cells []uint16, visit func(*Batch)) {
	w := t.borrowWalker()
	defer w.release()
	b := &w.batch
	b.First, b.Count = 0, 1
	b.values.Cover(1, t.logs.Whole())
	simd.Gather(b.values, t.logs, simd.NewLists(cells, []uint32{0, uint32(len(cells))}), t.logs.Whole())
	b.exponentiate(b.mattering(w.envelope), t.request.Grid.Size())
	visit(b)
}

// walk is Walk. If there is a total, it adds the posteriors, times the scales that the visit gave them.
// A visit that reads no posterior saves a basis some work.
func (t *Tables) walk(patterns *Patterns, total *fixed.Sums, reads bool, visit func(*Batch)) {
	w := t.borrowWalker()
	defer w.release()
	w.patterns, w.total = patterns, total
	if t.integrator != nil {
		w.inBasis(reads, visit)
	} else if sections := patterns.sections; len(sections) == 1 && sections[0].size()*t.logs.Stride <= wholeTable {
		w.inTurn(&sections[0], visit)
	} else {
		w.inTiles(visit)
	}
}

// inTurn makes the whole table, and finishes each batch before the next.
//
// A posterior with one peak that is negligible at both ends of a span is so beyond
// them, and then only the span near the last batch's is evaluated. Where there may
// be a second peak, every node is.
func (w *walker) inTurn(s *section, visit func(*Batch)) {
	whole := w.logs.Whole()
	s.tabulate(&w.keys, w.logs, whole)
	if w.total != nil {
		s.cover(&w.keyCounts, whole)
		clear(w.keyCounts.Values)
	}
	b, likely := &w.batch, whole
	evaluate := func(span simd.Span) simd.Span {
		b.values.Cover(b.Count, span)
		simd.Gather(b.values, w.keys, b.lists(s), span)
		return b.mattering(w.envelope)
	}
	for b.First = 0; b.First < w.patterns.Len(); b.First += batchSize {
		b.Count = min(batchSize, w.patterns.Len()-b.First)
		span := evaluate(likely)
		if span.Low == likely.Low && span.Low > 0 || span.High == likely.High && span.High < whole.High {
			span = evaluate(whole)
		}
		if w.onePeak {
			const room = 2
			likely = simd.Span{Low: span.Low - room, High: span.High + room}.Within(whole).InUnits()
		}
		b.exponentiate(span, w.request.Grid.Size())
		visit(b)
		if w.total != nil {
			simd.Scatter(w.keyCounts, b.values, b.scales[:], b.lists(s), b.span())
		}
	}
	if w.total != nil {
		w.clearCellCounts(whole)
		w.unfold(s, w.keyCounts)
		w.addCellCounts()
	}
}

func (w *walker) clearCellCounts(span simd.Span) {
	w.cellCounts.Cover(w.layout.Cells(), span)
	clear(w.cellCounts.Values)
}

func (w *walker) unfold(s *section, keyCounts simd.Table) {
	for len(w.ones) < s.size() {
		w.ones = append(w.ones, 1)
	}
	s.unfold(w.cellCounts, keyCounts, w.ones)
}

func (w *walker) addCellCounts() {
	span := w.cellCounts.Whole().Within(simd.Span{High: w.width})
	for cell := range w.layout.Cells() {
		w.total.Add(cell*w.width+span.Low, w.cellCounts.Part(cell, span)...)
	}
}
