package estep

import (
	"iter"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
)

const (
	// tileValues is what the second-level cache holds of a table, beside the batches.
	tileValues = 80 << 10
	// roundValues bounds the values of the batches that share the making of the tiles,
	// unless the cells' logs take more.
	roundValues = 2 << 20
)

// inTiles walks a shard whose table would not fit the cache. It makes one tile of it at a
// time, a section over a strip of nodes, and takes many batches through each.
func (w *walker) inTiles(visit func(*Batch)) {
	screen, count := w.screen(), (w.patterns.Len()+batchSize-1)/batchSize
	spans := make([]simd.Span, 0, count)
	for round := range w.rounds(screen.logs, slices.Repeat([]simd.Span{screen.logs.Whole()}, count)) {
		for n := range round {
			round[n].peaks(w.envelope)
			spans = append(spans, screen.possible(w.envelope, w.patterns.mostAnswers))
		}
	}
	for round := range w.rounds(w.logs, spans) {
		for n := range round {
			b := &round[n]
			b.exponentiate(b.mattering(w.envelope), w.request.Grid.Size())
			visit(b)
		}
		if w.total != nil {
			w.scatter(round)
		}
	}
}

// rounds yields the batches, many at a time, with their logs summed over these spans.
func (w *walker) rounds(logs simd.Table, spans []simd.Span) iter.Seq[[]Batch] {
	return func(yield func([]Batch) bool) {
		for first := 0; first < len(spans); first += len(w.batches) {
			w.seat(first, spans[first:])
			if w.gather(w.batches, logs); !yield(w.batches) {
				return
			}
		}
	}
}

// seat makes as many batches as fit in a round, from the one with this number on.
func (w *walker) seat(first int, spans []simd.Span) {
	count, size := 0, 0
	for ; count < len(spans) && size < max(roundValues, len(w.logs.Values)); count++ {
		size += batchSize * spans[count].Len()
	}
	w.batches, w.values = zeros(w.batches, count), slices.Grow(w.values[:0], size)
	free := w.values
	for n := range w.batches {
		b := &w.batches[n]
		b.First, b.Low, b.High = (first+n)*batchSize, spans[n].Low, spans[n].High
		b.Count, b.values.Values = min(batchSize, w.patterns.Len()-b.First), free
		b.values.Cover(b.Count, spans[n])
		free = b.values.Values[len(b.values.Values):]
	}
}

// stripWidth returns the number of nodes in a tile. Without guessing levels, posteriors
// are narrow and move on slowly, so little of a wide tile is in use at a time.
func (w *walker) stripWidth() int {
	width := simd.Pad(tileValues/w.patterns.sections[0].size() + 1)
	if w.request.Grid.Levels == 1 {
		return 6 * width
	}
	return width
}

// strips yields the strips that cover the batches' spans, each with those that it meets.
func (w *walker) strips(round []Batch) iter.Seq2[simd.Span, []*Batch] {
	all, width := round[0].span(), w.stripWidth()
	for n := range round {
		all = simd.Span{Low: min(all.Low, round[n].Low), High: max(all.High, round[n].span().High)}
	}
	return func(yield func(simd.Span, []*Batch) bool) {
		var met []*Batch
		for low := all.Low; low < all.High; low += width {
			strip := all.Within(simd.Span{Low: low, High: low + width})
			met = met[:0]
			for n := range round {
				if round[n].span().Within(strip).Len() > 0 {
					met = append(met, &round[n])
				}
			}
			if len(met) > 0 && !yield(strip, met) {
				return
			}
		}
	}
}

func (w *walker) gather(round []Batch, logs simd.Table) {
	for strip, batches := range w.strips(round) {
		gather := simd.Gather
		for n := range w.patterns.sections {
			s := &w.patterns.sections[n]
			s.tabulate(&w.keys, logs, strip)
			for _, b := range batches {
				gather(b.values, w.keys, b.lists(s), b.span().Within(strip))
			}
			gather = simd.GatherMore
		}
	}
}

func (w *walker) scatter(round []Batch) {
	for strip, batches := range w.strips(round) {
		w.clearCellCounts(strip)
		for n := range w.patterns.sections {
			s := &w.patterns.sections[n]
			s.cover(&w.keys, strip)
			clear(w.keys.Values)
			for _, b := range batches {
				simd.Scatter(w.keys, b.values, b.scales[:], b.lists(s), b.span().Within(strip))
			}
			w.unfold(s, w.keys)
		}
		w.addCellCounts()
	}
}
