package diagnose

import (
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// The sums over those who answered both items of a pair, each times the mass.
const (
	pairProduct   = iota // of their residuals
	pairNoise            // the product of the residuals' squares, times the weight: the variance of the first
	laterSquare          // of the later item's residual
	earlierSquare        // of the earlier item's
	pairSums
)

// A pairer adds each chunk's residuals, which come by rising item, to the sums of the pairs.
type pairer interface {
	begin(*chunk)
	add(c *chunk, item int, seats []uint16, residuals []residual)
	end(*chunk)
}

// newPairer picks the quicker way for examinees who gave so many answers.
func newPairer(pairs *pairing, sums []float64, answered []int32) pairer {
	// vectorGain is how many pairs a matrix product does in the time of a single one.
	const vectorGain = 8
	items, work := float64(len(pairs.Starts)-1), 0.0
	for _, count := range answered {
		work += float64(count) * float64(count)
	}
	if vectorGain*work > items*items*float64(len(answered)) {
		return &densePairer{pairing: pairs, sums: sums}
	}
	return &sparsePairer{pairing: pairs, sums: sums, answered: answered, item: -1}
}

// A densePairer multiplies matrices of examinees by items.
type densePairer struct {
	*pairing
	sums    []float64
	answers int // in the chunk so far
	*denseRoom
}

type denseRoom struct {
	residuals       simd.Table // two rows an examinee, mean and spread, times the root of the mass
	massed, weighed simd.Table // their squares, times the mass and times the weight
	present         simd.Table
	totals          simd.Table // of massed
	products        [pairSums]simd.Table
}

var denseRooms = sync.Pool{New: func() any { return new(denseRoom) }}

func (d *densePairer) begin(c *chunk) {
	d.denseRoom, d.answers = denseRooms.Get().(*denseRoom), 0
	width := simd.Pad(len(d.Starts)-1) | simd.Unit // an odd number of units, so that a column is spread over a cache's sets
	d.residuals.Blank(2*len(c.people), width)
	for _, table := range []*simd.Table{&d.massed, &d.weighed, &d.present} {
		table.Blank(len(c.people), width)
	}
}

func (d *densePairer) add(c *chunk, item int, seats []uint16, residuals []residual) {
	d.answers += len(seats)
	stride := d.present.Stride
	both, massed, weighed, present := d.residuals.Values[item:], d.massed.Values[item:], d.weighed.Values[item:], d.present.Values[item:]
	for n, seat := range seats {
		p, r, at := &c.people[seat], residuals[n], int(seat)*stride
		both[2*at], both[2*at+stride] = p.rootMass*r.mean, p.rootMass*r.spread
		massed[at], weighed[at], present[at] = p.mass*r.square(), p.weight*r.square(), 1
	}
}

// end multiplies a panel of later items at a time, which keeps to the triangle.
func (d *densePairer) end(*chunk) {
	const panelItems = 3 * simd.Unit
	items, massed, present := len(d.Starts)-1, d.massed, d.present
	if d.answers == present.Len()*items { // everyone has the same row of ones
		d.totals.Blank(1, massed.Stride)
		for seat := range massed.Len() {
			floats.Add(d.totals.Values, massed.Row(seat))
		}
		massed, present = d.totals, present.Rows(0, 1)
	}
	factors := [pairSums]struct{ later, earlier simd.Table }{pairProduct: {d.residuals, d.residuals}, pairNoise: {d.weighed, d.massed},
		laterSquare: {massed, present}, earlierSquare: {present, massed}}
	for first := 0; first < items; first += panelItems {
		panel := simd.Span{Low: first, High: min(first+panelItems, simd.Pad(items))}
		for s, factor := range factors {
			d.products[s].Blank(panel.Len(), panel.High)
			simd.MulAdd(d.products[s], factor.later, factor.earlier, panel, d.products[s].Whole())
		}
		for i := first; i < min(panel.High, items); i++ {
			d.addProducts(i, i-first)
		}
	}
	denseRooms.Put(d.denseRoom)
}

// addProducts adds one row of the products to the pairs in which item i is the later.
func (d *densePairer) addProducts(i, row int) {
	products, noises := d.products[pairProduct].Row(row), d.products[pairNoise].Row(row)
	laters, earliers := d.products[laterSquare].Row(row), d.products[earlierSquare].Row(row)
	for pair, earlier := range d.pairsOf(i) {
		sums := (*[pairSums]float64)(d.sums[pair*pairSums:])
		sums[pairProduct] += products[earlier]
		sums[pairNoise] += noises[earlier]
		sums[laterSquare] += laters[earlier]
		sums[earlierSquare] += earliers[earlier]
	}
}

// A sparsePairer meets each answer with the examinee's earlier ones. One item's
// pairs are summed at a time, in a row that stays in the cache.
type sparsePairer struct {
	*pairing
	sums     []float64
	answered []int32 // by examinee

	entries    []entry
	from, next []int32 // by seat: its entries so far
	item       int     // whose pairs are in row; −1: none
	row        [][pairSums]float64
}

type entry struct {
	residual
	squared float64
	item    int
}

func (s *sparsePairer) begin(c *chunk) {
	s.from, s.next, s.row = resized(s.from, len(c.examinees)), resized(s.next, len(c.examinees)), resized(s.row, len(s.Starts)-1)
	var total int32
	for seat, j := range c.examinees {
		s.from[seat], s.next[seat] = total, total
		total += s.answered[j]
	}
	s.entries = resized(s.entries, int(total))
}

func (s *sparsePairer) add(c *chunk, item int, seats []uint16, residuals []residual) {
	if item != s.item {
		s.turnTo(item)
	}
	row := s.row
	for n, seat := range seats {
		p, r := &c.people[seat], residuals[n]
		mass, mean, spread, square := p.mass, p.mass*r.mean, p.mass*r.spread, p.mass*r.square()
		noise, earlier := square*p.weight, s.entries[s.from[seat]:s.next[seat]]
		for e := range earlier {
			other := &earlier[e]
			sums := &row[other.item]
			sums[pairProduct] += mean*other.mean + spread*other.spread
			sums[pairNoise] += noise * other.squared
			sums[laterSquare] += square
			sums[earlierSquare] += mass * other.squared
		}
		s.entries[s.next[seat]] = entry{r, r.square(), item}
		s.next[seat]++
	}
}

func (s *sparsePairer) end(*chunk) { s.turnTo(-1) }

// turnTo stores the row, and loads another item's. Pairs that are not examined
// gather sums there too, which nothing reads.
func (s *sparsePairer) turnTo(item int) {
	if s.item >= 0 {
		for pair, earlier := range s.pairsOf(s.item) {
			*(*[pairSums]float64)(s.sums[pair*pairSums:]) = s.row[earlier]
		}
	}
	if s.item = item; item >= 0 {
		for pair, earlier := range s.pairsOf(item) {
			s.row[earlier] = [pairSums]float64(s.sums[pair*pairSums:])
		}
	}
}
