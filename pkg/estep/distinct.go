package estep

import (
	"math/bits"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
)

func (p *packer) list(j int32) []uint16 { return p.rows[p.starts[j]:p.starts[j+1]] }

// distinct counts equal lists once, and sorts them by rank.
func (p *packer) distinct(shard *answer.Shard) *Patterns {
	of := p.firstAlike(shard.Examinees)
	var places, offsets [ranks + 1]uint32 // where each rank's patterns and their rows begin
	for j, first := range of {
		if int(first) == j {
			rank := p.tallies[j].rank()
			places[rank+1]++
			offsets[rank+1] += p.starts[j+1] - p.starts[j]
		}
	}
	for rank := range ranks {
		places[rank+1] += places[rank]
		offsets[rank+1] += offsets[rank]
	}
	rows, starts := make([]uint16, offsets[ranks]), make([]uint32, places[ranks]+1)
	patterns := &Patterns{Of: of, layout: p.layout, mass: make([]float64, places[ranks])}
	if shard.Weight != nil {
		patterns.squares = make([]float64, places[ranks])
	}
	for j, first := range of {
		if int(first) == j {
			rank := p.tallies[j].rank()
			offsets[rank] += uint32(copy(rows[offsets[rank]:], p.list(first)))
			of[j] = int32(places[rank])
			places[rank]++
			starts[places[rank]] = offsets[rank]
		} else {
			of[j] = of[first]
		}
		patterns.mass[of[j]] += shard.Mass(j)
		if shard.Weight != nil {
			patterns.squares[of[j]] += shard.Mass(j) * shard.Weight[j]
		}
	}
	patterns.keys, patterns.rows = simd.NewLists(p.cells, p.cellStart), simd.NewLists(rows, starts)
	return patterns
}

// firstAlike returns, for each examinee, the first one with the same list. A
// collision in the hash table may leave two equal lists apart, which is harmless.
func (p *packer) firstAlike(examinees int) []int32 {
	width := bits.Len(uint(examinees))
	p.seen = zeros(p.seen, 1<<width)
	first := make([]int32, examinees)
	for j := range int32(examinees) {
		list, hash := p.list(j), uint64(0)
		for _, row := range list {
			hash = hash<<9 + hash>>55 + uint64(row)
		}
		slot := &p.seen[hash*0x9E3779B97F4A7C15>>(64-width)]
		if other := *slot - 1; other >= 0 && p.tallies[other] == p.tallies[j] && slices.Equal(p.list(other), list) {
			first[j] = other
		} else {
			first[j], *slot = j, j+1
		}
	}
	return first
}
