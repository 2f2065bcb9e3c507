package diagnose

import (
	"cmp"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

const (
	// allPairsUpTo is the size of the largest bank in which every pair is examined.
	// In a larger one each item keeps the partners that it met most often.
	allPairsUpTo = 1000
	mostPairs    = allPairsUpTo * allPairsUpTo / 2
	// censusWork is about how many of its examinees' answers an item looks at, in
	// one shard, to find its partners.
	censusWork = 10_000
)

// A partner is an item that was answered together with another.
type partner struct {
	Item  uint16
	Times uint32 // in the shard where they met most often
}

// findPartners lists each item's best partners in a shard; nil in a small bank.
func findPartners(shard *answer.Shard, items int) [][]partner {
	if items <= allPairsUpTo {
		return nil
	}
	partners, byExaminee, times := make([][]partner, items), shard.ByExaminee(), make([]uint32, items)
	for _, column := range shard.Columns {
		size := len(column.Categories)
		stride := max(1, min(size/8, size*len(byExaminee.Of(column.Row(0)))/censusWork))
		for n := 0; n < size; n += stride {
			for _, other := range byExaminee.Of(column.Row(n)) {
				times[other.Item]++
			}
		}
		best := mostMet(times, column.Item, mostPairs/items)
		partners[column.Item] = make([]partner, len(best))
		for n, l := range best {
			partners[column.Item][n] = partner{uint16(l), times[l] * uint32(stride)}
		}
		clear(times)
	}
	return partners
}

// mostMet returns so many of the items that item i met most often, in the order
// of [keepBest], by a counting sort.
func mostMet(times []uint32, i, keep int) []int {
	places := make([]int, times[i]+1)
	once := 0
	for _, count := range times {
		if count > 1 { // rare in a large bank
			places[count]++
		} else {
			once += int(count)
		}
	}
	places[0], places[1] = keep, once
	places[times[i]]--
	total := 0
	for count := times[i]; count > 0; count-- {
		places[count], total = total, total+places[count]
	}
	best := make([]int, min(total, keep))
	for distance, found := 1, 0; found < len(best); distance++ {
		for _, l := range [...]int{i - distance, i + distance} {
			if l >= 0 && l < len(times) && places[times[l]] < keep {
				best[places[times[l]]] = l
				places[times[l]]++
				found++
			}
		}
	}
	return best
}

func mergePartners(total, part [][]partner) [][]partner {
	if total == nil {
		return part
	}
	taken := make([]bool, len(part))
	for i := range part {
		total[i] = keepBest(total[i], part[i], i, taken)
	}
	return total
}

// keepBest merges two lists of item i's partners. The most often met come first,
// and among equals the nearest in the table. taken is false for every item, and is left so.
func keepBest(a, b []partner, i int, taken []bool) []partner {
	distance := func(p partner) int { return max(int(p.Item)-i, i-int(p.Item)) }
	best := make([]partner, 0, min(len(a)+len(b), mostPairs/len(taken)))
	for len(best) < cap(best) && len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && cmp.Or(cmp.Compare(a[0].Times, b[0].Times), distance(b[0])-distance(a[0]), cmp.Compare(b[0].Item, a[0].Item)) < 0 {
			a, b = b, a
		}
		if !taken[a[0].Item] {
			best, taken[a[0].Item] = append(best, a[0]), true
		}
		a = a[1:]
	}
	for _, p := range best {
		taken[p.Item] = false
	}
	return best
}

// A pairing numbers the pairs that are examined: by their later item, then by the earlier.
type pairing struct {
	Starts  []int32  // each item's first pair, and at the end the number of pairs
	Earlier []uint16 // by pair; nil where every pair is examined
}

func newPairing(items int, partners [][]partner) pairing {
	p := pairing{Starts: make([]int32, items+1)}
	if partners == nil {
		for i := range items {
			p.Starts[i+1] = p.Starts[i] + int32(i)
		}
		return p
	}
	earlier := make([][]uint16, items)
	for i, own := range partners {
		for _, other := range own {
			later := max(i, int(other.Item))
			earlier[later] = append(earlier[later], min(uint16(i), other.Item))
		}
	}
	for i, list := range earlier {
		slices.Sort(list)
		p.Earlier = append(p.Earlier, slices.Compact(list)...)
		p.Starts[i+1] = int32(len(p.Earlier))
	}
	return p
}

func (p *pairing) len() int { return int(p.Starts[len(p.Starts)-1]) }

// pairsOf yields the pairs whose later item is i: their numbers and their earlier items.
func (p *pairing) pairsOf(i int) func(yield func(pair, earlier int) bool) {
	return func(yield func(pair, earlier int) bool) {
		first := int(p.Starts[i])
		for pair := first; pair < int(p.Starts[i+1]); pair++ {
			earlier := pair - first
			if p.Earlier != nil {
				earlier = int(p.Earlier[pair])
			}
			if !yield(pair, earlier) {
				return
			}
		}
	}
}
