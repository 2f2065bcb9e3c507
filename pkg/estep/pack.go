package estep

import (
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
)

// A packer holds the memory that packing needs for a while.
type packer struct {
	layout  Layout
	tallies []tally // by examinee
	drafts  []lists // for each section, each examinee's rows
	seen    []int32

	// Of the section in hand:
	parts, pairs lists
	worth        []tally // by row of its table
	keys, spread []uint8 // keys are those of every bundle, one after another
}

// lists are [simd.Lists] in the making.
type lists struct {
	rows   []uint16
	starts []uint32
}

func (l *lists) at(n int32) []uint16 { return l.rows[l.starts[n]:l.starts[n+1]] }

func (l *lists) reset() { l.rows, l.starts = l.rows[:0], append(l.starts[:0], 0) }

func (l *lists) endList() { l.starts = append(l.starts, uint32(len(l.rows))) }

func (l *lists) finished() simd.Lists {
	return simd.NewLists(slices.Clone(l.rows), slices.Clone(l.starts))
}

// A tally sums up an examinee in one addition per bundle: 16 bits each for the number
// of rows in a section, that of answers, the score and the highest possible score.
type tally uint64

func answerTally(score, most int) tally { return 1<<16 | tally(score)<<32 | tally(most)<<48 }

func (t tally) rows() uint16 { return uint16(t) }

func (t tally) answers() int { return int(uint16(t >> 16)) }

// rank orders examinees by their share of the highest possible score.
func (t tally) rank() int { return int(uint32(uint16(t>>32)) * (ranks - 1) / max(uint32(t>>48), 1)) }

const ranks = 256

var packers = sync.Pool{New: func() any { return new(packer) }}

// Pack packs a shard whose items and groups the layout numbers.
func Pack(shard *answer.Shard, layout Layout) *Patterns {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	plan := planSections(findBlocks(shard, layout), shard.Examinees, layout)
	p.layout, p.tallies, p.spread = layout, zeros(p.tallies, shard.Examinees), zeros(p.spread, shard.Examinees)
	p.drafts = slices.Grow(p.drafts[:0], len(plan))[:len(plan)]
	sections := make([]section, len(plan))
	for n, bundles := range plan {
		p.parts.reset()
		p.pairs.reset()
		p.worth = p.worth[:0]
		var groupRows []uint16
		if n == 0 {
			groupRows = p.listGroups(shard)
		}
		firstRows := p.listKeys(bundles)
		p.tallyKeys(bundles, firstRows)
		p.listRows(&p.drafts[n], bundles, firstRows, shard, groupRows)
		sections[n] = section{parts: p.parts.finished(), pairs: p.pairs.finished()}
	}
	return p.distinct(shard, sections)
}

// zeros returns n zeros, in the slice's memory if that is enough.
func zeros[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}

// listGroups gives a table row to each group that is here.
func (p *packer) listGroups(shard *answer.Shard) []uint16 {
	const noRow = 1<<16 - 1
	rows := slices.Repeat([]uint16{noRow}, p.layout.Groups())
	for j := range max(len(shard.Group), min(shard.Examinees, 1)) {
		if g := shard.GroupOf(j); rows[g] == noRow {
			rows[g], p.worth, p.parts.rows = uint16(len(p.worth)), append(p.worth, 0), append(p.parts.rows, uint16(g))
			p.parts.endList()
		}
	}
	return rows
}

// listKeys gives a table row to each key, and returns that of each bundle's first.
func (p *packer) listKeys(bundles []bundle) (firstRows []int) {
	firstRows, lowKeys := make([]int, len(bundles)), make([]int, len(bundles))
	for n, b := range bundles {
		parts := b.parts(p.layout)
		firstRows[n], lowKeys[n] = len(p.worth), parts[0].span
		for _, part := range parts {
			for key := range part.span {
				var worth tally
				p.parts.rows, worth = part.cells(p.parts.rows, key, p.layout)
				p.parts.endList()
				p.worth = append(p.worth, worth)
			}
		}
	}
	for n, b := range bundles {
		if low, lows := firstRows[n], lowKeys[n]; lows < b.span {
			firstRows[n] = len(p.worth)
			for high := range b.span / lows {
				for first, second := low, low+lows+high; first < low+lows; first++ {
					p.pairs.rows, p.worth = append(p.pairs.rows, uint16(first), uint16(second)), append(p.worth, p.worth[first]+p.worth[second])
					p.pairs.endList()
				}
			}
		}
	}
	for row, worth := range p.worth {
		p.worth[row] += min(worth, 1) // a key without an answer is in nobody's list
	}
	return firstRows
}

// tallyKeys works out everyone's keys, and adds them to the tallies.
func (p *packer) tallyKeys(bundles []bundle, firstRows []int) {
	total := 0
	for _, b := range bundles {
		total += b.size
	}
	p.keys = zeros(p.keys, total)
	rest, sums := p.keys, p.tallies
	for n, b := range bundles {
		keys, worth := rest[:b.size], p.worth[firstRows[n]:]
		rest = rest[b.size:]
		b.fillKeys(keys, p.spread, p.layout)
		if b.rows == nil {
			for j, key := range keys {
				sums[j] += worth[key]
			}
		}
		for n, j := range b.rows {
			sums[j] += worth[keys[n]]
		}
	}
}

// listRows writes each examinee's list of table rows, with the group's if those are given.
// It fills them from the end, so that each cursor finishes at its list's start.
func (p *packer) listRows(draft *lists, bundles []bundle, firstRows []int, shard *answer.Shard, groupRows []uint16) {
	starts, end := zeros(draft.starts, shard.Examinees+1), uint32(0)
	for j, t := range p.tallies {
		end += uint32(t.rows()) + uint32(min(len(groupRows), 1))
		starts[j], p.tallies[j] = end, t-tally(t.rows())
	}
	starts[shard.Examinees] = end
	rows, rest := slices.Grow(draft.rows[:0], int(end))[:end], p.keys
	*draft = lists{rows, starts}
	for n, b := range bundles {
		keys, first, empty := rest[:b.size], uint16(firstRows[n]), p.worth[firstRows[n]] == 0
		rest = rest[b.size:]
		for n, key := range keys {
			if !empty || key > 0 {
				j := n
				if b.rows != nil {
					j = int(b.rows[n])
				}
				starts[j]--
				rows[starts[j]] = first + uint16(key)
			}
		}
	}
	for j := range shard.Examinees * min(len(groupRows), 1) {
		starts[j]--
		rows[starts[j]] = groupRows[shard.GroupOf(j)]
	}
}
