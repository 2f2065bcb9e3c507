package estep

import (
	"iter"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
)

const (
	// tileValues is the size of a tile, which should fit the second-level cache even where two threads share it.
	tileValues = 64 << 10
	// roundValues bounds the values of the batches that share the making of the tiles,
	// unless a quarter of the cells' logs is more.
	roundValues = 2048 << 10
)

// A seat is a batch in a round, with the nodes to be worked on. On θ × ϑ a posterior is a
// slanting ridge, which takes only some of the levels at each ability.
type seat struct {
	Batch
	nodes simd.Runs
}

// inTiles walks a shard whose table would not fit the cache. It makes one tile of it at a
// time, a section over a strip of nodes, and takes a round of batches through each.
func (w *walker) inTiles(visit func(*Batch)) {
	var possible []simd.Runs
	screen, bounds := w.screen(), make([]float64, w.request.Grid.Size())
	for round := range w.rounds(screen.logs, w.everywhere(screen.logs)) {
		for n := range round {
			round[n].peaks(w.envelope)
			possible = append(possible, screen.possible(w.envelope, w.patterns.mostAnswers, bounds))
		}
	}
	for round := range w.rounds(w.logs, possible) {
		for n := range round {
			s := &round[n]
			s.exponentiate(s.mattering(w.envelope), w.request.Grid.Size())
			s.nodes = simd.AppendRuns(nil, w.envelope[s.Low:s.High], s.Low, negligible)
			visit(&s.Batch)
		}
		if w.total != nil {
			w.scatter(round)
		}
	}
}

// inBasis walks a shard whose logs are the coefficients of a basis. All of those matter.
func (w *walker) inBasis(reads bool, visit func(*Batch)) {
	var posteriors *simd.Table
	if reads || !w.request.countsTerms() {
		posteriors = &w.posteriors
	}
	for round := range w.rounds(w.logs, w.everywhere(w.logs)) {
		for n := range round {
			s := &round[n]
			nodes := w.integrator.Integrate(&w.room, s.values, s.tops[:], negligible, posteriors)
			s.posteriors, s.Low, s.High = w.posteriors, nodes.Low, min(nodes.High, w.nodes)
			for pattern := range s.Count {
				s.sums[pattern] = s.values.Row(pattern)[0] // the first term is 1
			}
			visit(&s.Batch)
			if w.total != nil && !w.request.countsTerms() {
				s.nodes = simd.Runs{nodes}
				s.values.Cover(s.Count, nodes)
				for pattern := range s.Count {
					copy(s.values.Row(pattern), s.posteriors.Part(pattern, nodes))
				}
			}
		}
		if w.total != nil {
			w.scatter(round)
		}
	}
}

// everywhere gives every batch all of a table's columns.
func (w *walker) everywhere(logs simd.Table) []simd.Runs {
	return slices.Repeat([]simd.Runs{{logs.Whole()}}, (w.patterns.Len()+batchSize-1)/batchSize)
}

// rounds yields the batches, many at a time, each with its logs summed over its nodes.
func (w *walker) rounds(logs simd.Table, nodes []simd.Runs) iter.Seq[[]seat] {
	return func(yield func([]seat) bool) {
		for first := 0; first < len(nodes); first += len(w.round) {
			w.fillRound(first, nodes[first:])
			if w.gather(w.round, logs); !yield(w.round) {
				return
			}
		}
	}
}

// fillRound seats as many batches as fit, from the one with this number on.
func (w *walker) fillRound(first int, nodes []simd.Runs) {
	least := 0
	if w.integrator != nil { // what is counted takes the place of the terms
		least = simd.Pad(w.width)
	}
	room := func(n int) int { return batchSize * max(nodes[n].Hull().Len(), least) }
	count, size := 0, 0
	for ; count < len(nodes) && size < max(roundValues, len(w.logs.Values)/4); count++ {
		size += room(count)
	}
	w.round = zeros(w.round, count)
	w.values.Reshape(size/simd.Unit, simd.Unit)
	free := w.values.Values
	for n := range w.round {
		s := &w.round[n]
		s.First, s.nodes, s.values.Values = (first+n)*batchSize, nodes[n], free
		s.Count = min(batchSize, w.patterns.Len()-s.First)
		s.values.Cover(s.Count, s.nodes.Hull())
		if len(s.nodes) > 1 {
			fill(s.values.Values, never) // for the gaps
		}
		free = free[room(n):]
	}
}

func fill(values []float64, value float64) {
	for n := range values {
		values[n] = value
	}
}

// A piece is some nodes of a batch.
type piece struct {
	*Batch
	nodes simd.Span
}

// strips yields the strips that cover a round's nodes, each with the pieces in it.
func (w *walker) strips(round []seat) iter.Seq2[simd.Span, []piece] {
	all, width := round[0].nodes.Hull(), simd.Pad(tileValues/w.patterns.sections[0].size()+1)
	for n := range round {
		hull := round[n].nodes.Hull()
		all = simd.Span{Low: min(all.Low, hull.Low), High: max(all.High, hull.High)}
	}
	return func(yield func(simd.Span, []piece) bool) {
		var pieces []piece
		for low := all.Low; low < all.High; low += width {
			strip := all.Within(simd.Span{Low: low, High: low + width})
			pieces = pieces[:0]
			for n := range round {
				for _, run := range round[n].nodes {
					if run = run.Within(strip); run.Len() > 0 {
						pieces = append(pieces, piece{&round[n].Batch, run})
					}
				}
			}
			if len(pieces) > 0 && !yield(strip, pieces) {
				return
			}
		}
	}
}

func (w *walker) gather(round []seat, logs simd.Table) {
	for strip, pieces := range w.strips(round) {
		gather := simd.Gather
		for n := range w.patterns.sections {
			s := &w.patterns.sections[n]
			s.tabulate(&w.keys, logs, strip)
			for _, p := range pieces {
				gather(p.values, w.keys, p.lists(s), p.nodes)
			}
			gather = simd.GatherMore
		}
	}
}

func (w *walker) scatter(round []seat) {
	for strip, pieces := range w.strips(round) {
		w.clearCellCounts(strip)
		for n := range w.patterns.sections {
			s := &w.patterns.sections[n]
			s.cover(&w.keys, strip)
			clear(w.keys.Values)
			for _, p := range pieces {
				simd.Scatter(w.keys, p.values, p.scales[:], p.lists(s), p.nodes)
			}
			w.unfold(s, w.keys)
		}
		w.addCellCounts()
	}
}
