package estep

import (
	"math/bits"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
)

// distinct counts equal examinees once, sorts them by rank, and gives the sections their lists.
func (p *packer) distinct(shard *answer.Shard, sections []section) *Patterns {
	of := p.firstAlike(shard.Examinees)
	patterns := &Patterns{Of: of, layout: p.layout, sections: sections}
	var places [ranks + 1]int32 // where each rank's patterns begin
	for j, first := range of {
		if int(first) == j {
			places[p.tallies[j].rank()+1]++
			patterns.mostAnswers = max(patterns.mostAnswers, p.tallies[j].answers())
		}
	}
	for rank := range ranks {
		places[rank+1] += places[rank]
	}
	patterns.mass = make([]float64, places[ranks])
	if shard.Weight != nil {
		patterns.squares = make([]float64, places[ranks])
	}
	examinees := p.seen[:places[ranks]] // the first of each pattern
	for j, first := range of {
		if int(first) == j {
			rank := p.tallies[j].rank()
			of[j], examinees[places[rank]] = places[rank], first
			places[rank]++
		} else {
			of[j] = of[first]
		}
		patterns.mass[of[j]] += shard.Mass(j)
		if shard.Weight != nil {
			patterns.squares[of[j]] += shard.Mass(j) * shard.Weight[j]
		}
	}
	for n := range sections {
		sections[n].rows = p.drafts[n].pick(examinees)
	}
	return patterns
}

// pick returns some of the lists, in this order.
func (l *lists) pick(which []int32) simd.Lists {
	starts := make([]uint32, len(which)+1)
	for n, j := range which {
		starts[n+1] = starts[n] + l.starts[j+1] - l.starts[j]
	}
	rows := make([]uint16, starts[len(which)])
	for n, j := range which {
		copy(rows[starts[n]:], l.at(j))
	}
	return simd.NewLists(rows, starts)
}

// firstAlike returns, for each examinee, the first one with the same lists. A
// collision in the hash table may leave two equal examinees apart, which is harmless.
func (p *packer) firstAlike(examinees int) []int32 {
	width := bits.Len(uint(examinees))
	p.seen = zeros(p.seen, 1<<width)
	first := make([]int32, examinees)
	for j := range int32(examinees) {
		hash := uint64(p.tallies[j])
		for _, row := range p.drafts[0].at(j) {
			hash = hash<<9 + hash>>55 + uint64(row)
		}
		slot := &p.seen[hash*0x9E3779B97F4A7C15>>(64-width)]
		if other := *slot - 1; other >= 0 && p.tallies[other] == p.tallies[j] && p.alike(other, j) {
			first[j] = other
		} else {
			first[j], *slot = j, j+1
		}
	}
	return first
}

func (p *packer) alike(j, other int32) bool {
	return !slices.ContainsFunc(p.drafts, func(l lists) bool { return !slices.Equal(l.at(j), l.at(other)) })
}
