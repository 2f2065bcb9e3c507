package diagnose

import (
	"math"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// A walk visits every answer of a shard with its posterior. It takes examinees a
// chunk at a time, in the order of their patterns, so that a chunk's posteriors
// are alike and stay in the cache; and a chunk's answers option by option.
type walk struct {
	shard    *answer.Shard // with options
	patterns *estep.Patterns
	size     int // of a chunk

	order  []int32  // the examinees, by pattern
	places []int32  // each examinee's place in that order
	seats  []uint16 // for each answer, by chunk and option: its examinee's seat in the chunk
	starts []int32  // where each chunk's options begin in seats

	chunk
	rows    [batchSize]uint32 // a batch's seats
	dots    []float64
	factors simd.Table
}

// A chunk is some examinees, by seat.
type chunk struct {
	examinees  []int32
	posteriors simd.Table
	span       simd.Span // outside which they are all negligible
	people     []person
	shown      simd.Table // room for the posteriors at the shown abilities
}

// A person is an examinee in a chunk.
type person struct {
	mass, weight float64
	rootMass     float64
	perTotal     float64 // what scales the posterior to a sum of 1
	mean, perSD  float64 // of the posterior
}

// A batch is some of a chunk's answers with one option.
type batch struct {
	item, option int
	seats        []uint16
	dots         []float64 // the products of each answer
}

// batchSize keeps a batch in the first-level cache on usual grids.
const batchSize = 64

// A visitor is told of each chunk, of its batches by rising item, and of its end.
type visitor interface {
	begin(*chunk)
	visit(*chunk, *batch)
	end(*chunk)
}

var walks = sync.Pool{New: func() any { return new(walk) }}

// newWalk sorts a shard's answers. The caller must release the walk.
func (m *model) newWalk(options *answer.Shard, patterns *estep.Patterns) *walk {
	const fewest, most, perOption, cached, mostValues = 256, 8192, 16, 1 << 17, 1 << 20
	w := walks.Get().(*walk)
	w.shard, w.patterns = options, patterns
	answers := 0
	for _, column := range options.Columns {
		answers += len(column.Categories)
	}
	// On a large grid fewer stay in the cache, but each chunk also reads all of a lens's curves.
	least := min(max(cached/m.grid.Size(), fewest/2), fewest)
	w.size = max(least, min(most, mostValues/m.grid.Size(), perOption*m.options()*options.Examinees/(answers+1)))
	w.sortExaminees()
	w.sortAnswers(m, answers)
	return w
}

func (w *walk) release() {
	w.shard, w.patterns = nil, nil
	walks.Put(w)
}

// resized returns n arbitrary values, in the slice's memory if that is enough.
func resized[T any](slice []T, n int) []T { return slices.Grow(slice[:0], n)[:n] }

func (w *walk) sortExaminees() {
	next := make([]int32, w.patterns.Len()+1)
	for _, pattern := range w.patterns.Of {
		next[pattern+1]++
	}
	accumulate(next)
	w.order, w.places = resized(w.order, w.shard.Examinees), resized(w.places, w.shard.Examinees)
	for j, pattern := range w.patterns.Of {
		w.order[next[pattern]], w.places[j] = int32(j), next[pattern]
		next[pattern]++
	}
}

func accumulate(counts []int32) {
	for n := 1; n < len(counts); n++ {
		counts[n] += counts[n-1]
	}
}

// sortAnswers is a counting sort by chunk and option.
func (w *walk) sortAnswers(m *model, answers int) {
	type place struct {
		chunk int32 // its first key
		seat  uint16
	}
	places := make([]place, len(w.places))
	for j, at := range w.places {
		places[j] = place{at / int32(w.size) * int32(m.options()), uint16(at % int32(w.size))}
	}
	// Counts stand two places on, so that the cursors end as the starts.
	w.starts, w.seats = resized(w.starts, (len(places)/w.size+1)*m.options()+2), resized(w.seats, answers)
	clear(w.starts)
	for c := range w.shard.Columns {
		column := &w.shard.Columns[c]
		counts := w.starts[m.firstOption[column.Item]+2:]
		for n, option := range column.Categories {
			counts[places[column.Row(n)].chunk+int32(option)]++
		}
	}
	accumulate(w.starts)
	for c := range w.shard.Columns {
		column := &w.shard.Columns[c]
		cursors, seats := w.starts[m.firstOption[column.Item]+1:], w.seats
		for n, option := range column.Categories {
			at := places[column.Row(n)]
			cursor := &cursors[at.chunk+int32(option)]
			seats[*cursor] = at.seat
			*cursor++
		}
	}
}

// through makes the walk, with the posteriors of a lens.
func (w *walk) through(l *lens, v visitor) {
	w.posteriors.Reshape(min(w.size, len(w.order)), l.grid.Size())
	w.dots = resized(w.dots, w.size*products)
	place := 0
	l.tables.Walk(w.patterns, func(b *estep.Batch) {
		for ; place < len(w.order); place++ {
			n, seat := int(w.patterns.Of[w.order[place]])-b.First, place%w.size
			if n >= b.Count {
				return
			}
			weights, _ := b.Posterior(n)
			row, own := w.posteriors.Row(seat), simd.Span{Low: b.Low, High: b.High}.InUnits()
			clear(row)
			copy(row[b.Low:], weights)
			if seat == 0 {
				w.span = own
			}
			w.span = simd.Span{Low: min(w.span.Low, own.Low), High: max(w.span.High, own.High)}
			if seat == w.size-1 || place == len(w.order)-1 {
				w.examinees = w.order[place-seat : place+1]
				w.describe(l)
				w.visitChunk(l, v, w.starts[place/w.size*l.options():][:l.options()+1])
			}
		}
	})
}

// describe fills in the chunk's people.
func (w *walk) describe(l *lens) {
	const leastVariance = 1e-12
	simd.AllDots(w.dots, w.posteriors.Rows(0, len(w.examinees)), l.powers, w.span)
	w.people = resized(w.people, len(w.examinees))
	for seat, j := range w.examinees {
		sums := w.dots[seat*products:]
		perTotal := 1 / sums[0]
		mean := sums[1] * perTotal
		w.people[seat] = person{mass: w.shard.Mass(int(j)), weight: weightOf(w.shard, int(j)),
			rootMass: math.Sqrt(w.shard.Mass(int(j))), perTotal: perTotal, mean: mean, perSD: 1 / math.Sqrt(max(sums[2]*perTotal-mean*mean, leastVariance))}
	}
}

func (w *walk) visitChunk(l *lens, v visitor, starts []int32) {
	seats := w.seats[starts[0]:starts[len(starts)-1]]
	v.begin(&w.chunk)
	w.factors.Cover(products, w.span)
	var b batch
	for _, column := range w.shard.Columns {
		b.item = column.Item
		for b.option = 0; b.option < len(l.Items[b.item].Options); b.option++ {
			at := l.firstOption[b.item] + b.option
			if starts[at] < starts[at+1] {
				l.setFactors(w.factors, b.item, l.Items[b.item].Options[b.option].Category)
			}
			for from, end := int(starts[at]-starts[0]), int(starts[at+1]-starts[0]); from < end; from += batchSize {
				size := min(batchSize, end-from)
				b.seats, b.dots = seats[from:][:size], w.dots[:size*products]
				for n, seat := range b.seats {
					w.rows[n] = uint32(seat)
				}
				simd.Dots(b.dots, w.posteriors, w.rows[:size], w.factors, w.span)
				v.visit(&w.chunk, &b)
			}
		}
	}
	v.end(&w.chunk)
}
