package score

import (
	"encoding/binary"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// headroom multiplies the prior, which doubles the range of chances that the
// recursion can hold: no correct guess in 5,000 items is still a number.
const headroom = 1e290

// tabulateChances returns the prior of each group and the chance of each category,
// at every node.
func (g *integrator) tabulateChances(on grid.Grid) simd.Table {
	chances := simd.NewTable(g.layout.Cells(), on.Size())
	for group, population := range g.test.Populations {
		weights, row := on.Weights(population), chances.Row(group)[:on.Size()]
		for n := range row {
			row[n] = weights[n/on.Levels] * headroom
		}
		if on.Guessing != nil {
			floats.Mul(row, on.GuessingWeights)
		}
	}
	var room item.Room
	for i, it := range g.test.Items {
		curves := room.Curves(it, on.Nodes)
		for x, p := range curves.P {
			row, repeats := chances.Row(g.layout.Cell(i, x))[:on.Size()], on.Levels/curves.Levels()
			for n := range row {
				row[n] = p[n/repeats]
			}
		}
	}
	return chances
}

// A recursion is the memory for Lord and Wingersky's recursion.
type recursion struct {
	*integrator
	states    simd.Table
	posterior posterior
}

// highest returns the highest raw score on some items.
func (g *integrator) highest(items []uint16) (most int) {
	for _, i := range items {
		most += g.test.Items[i].Categories - 1
	}
	return most
}

// convert sets out[n] to the estimate for the raw score low + n on the items.
func (r *recursion) convert(out []Estimate, items []uint16, group, low, widenings int) {
	q := r.grids[r.classOf(len(items))][widenings]()
	r.joint(q.chances(), items, group, low, low+len(out)-1)
	r.posterior.quadrature = q
	from, to := len(out), 0 // the scores that need a wider grid lie within these
	for n := range out {
		row := r.states.Row(low + n)[:q.Size()]
		top := floats.Max(row)
		floats.Scale(1/top, row)
		r.posterior.set(0, row)
		if out[n] = r.posterior.mean(); top < vanishing {
			out[n] = noEstimate
		} else if r.posterior.isCutOff() {
			out[n], from, to = noEstimate, min(from, n), n+1
		}
	}
	if from < to {
		wider := make([]Estimate, to-from)
		r.convert(wider, items, group, low+from, widenings+1)
		for n, estimate := range wider {
			if !signed(out[from+n].SE) {
				out[from+n] = estimate
			}
		}
	}
}

// joint sets the rows low…high of states to the joint chance of that raw score and
// each node. It adds item by item, and keeps only the scores that can still end there.
func (r *recursion) joint(chances simd.Table, items []uint16, group, low, high int) {
	r.states.Reshape(high+1, chances.Stride)
	clear(r.states.Values)
	copy(r.states.Row(0), chances.Row(group))
	reached, remaining := 0, r.highest(items)
	for _, i := range items {
		first, steps := r.layout.Cell(int(i), 0), r.test.Items[i].Categories-1
		reached, remaining = reached+steps, remaining-steps
		convolve(r.states, chances.Rows(first, first+steps+1), max(low-remaining, 0), min(reached, high)+1)
	}
}

func convolve(states, weights simd.Table, from, to int) {
	for s := to - 1; s >= from; s-- {
		row := states.Row(s)
		floats.Mul(row, weights.Row(0))
		for x := 1; x < weights.Len() && x <= s; x++ {
			below, weight := states.Row(s - x)[:len(row)], weights.Row(x)[:len(row)]
			for k := range row {
				row[k] += below[k] * weight[k]
			}
		}
	}
}

// conversions keeps the whole tables of forms, which every shard would need again.
type conversions struct {
	mutex  sync.Mutex
	tables map[string]func() []Estimate
}

const (
	// A set of items is a form if a shard has so many patterns on it.
	formPatterns = 8
	maxForms     = 4096
)

func (c *conversions) of(key string, work func() []Estimate) []Estimate {
	c.mutex.Lock()
	table, known := c.tables[key]
	if !known {
		if c.tables == nil || len(c.tables) == maxForms {
			c.tables = map[string]func() []Estimate{}
		}
		table = sync.OnceValue(work)
		c.tables[key] = table
	}
	c.mutex.Unlock()
	return table()
}

// An itemSet is the examinees of one group who answered the same items.
type itemSet struct {
	key       string // the group and then the items, two bytes each
	examinees []int32
}

// summed returns each examinee's raw score, and the estimate that it gives on the
// items that the examinee answered.
func (s *Scorer) summed(sat sitting) (raws []float64, estimates []Estimate) {
	raws, estimates = slices.Repeat([]float64{noEstimate.Ability}, sat.Examinees), slices.Repeat([]Estimate{noEstimate}, sat.Examinees)
	r := recursion{integrator: s.priors}
	var list []uint16
	for _, set := range itemSets(sat, raws) {
		list = list[:0]
		for n := 0; n < len(set.key); n += 2 {
			list = append(list, uint16(set.key[n])|uint16(set.key[n+1])<<8)
		}
		group, items := int(list[0]), list[1:]
		if len(set.examinees) < formPatterns {
			for _, j := range set.examinees {
				r.convert(estimates[j:j+1], items, group, int(raws[j]), 0)
			}
			continue
		}
		table := s.conversions.of(set.key, func() []Estimate { return r.whole(items, group) })
		for _, j := range set.examinees {
			estimates[j] = table[int(raws[j])]
		}
	}
	return raws, estimates
}

func (r *recursion) whole(items []uint16, group int) []Estimate {
	table := make([]Estimate, r.highest(items)+1)
	r.convert(table, items, group, 0, 0)
	return table
}

// itemSets sorts the examinees by group and items, and fills in their raw scores.
func itemSets(sat sitting, raws []float64) []itemSet {
	var sets []itemSet
	var key []byte
	places, answers := map[string]int{}, sat.ByExaminee()
	for _, j := range sat.present() {
		key = binary.LittleEndian.AppendUint16(key[:0], uint16(sat.GroupOf(int(j))))
		raw := 0
		for _, given := range answers.Of(int(j)) {
			key, raw = binary.LittleEndian.AppendUint16(key, given.Item), raw+int(given.Category)
		}
		place, known := places[string(key)]
		if !known {
			place, sets = len(sets), append(sets, itemSet{key: string(key)})
			places[sets[place].key] = place
		}
		raws[j], sets[place].examinees = float64(raw), append(sets[place].examinees, j)
	}
	return sets
}
