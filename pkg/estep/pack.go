package estep

import (
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/answer"
)

// Patterns are a shard's distinct patterns of group and answers, packed for many
// passes and sorted by score, so that neighbours have similar posteriors.
type Patterns struct {
	// Of gives each examinee's pattern.
	Of []int32

	layout  Layout
	keys    simd.Lists // for each row of the shard's table, the cells that it sums
	rows    simd.Lists // for each pattern, its rows of that table; the group's is first
	mass    []float64  // for each pattern, the sum of frequency × weight
	squares []float64  // and of frequency × weight²; nil without weights
}

// Len returns the number of patterns.
func (p *Patterns) Len() int { return len(p.mass) }

// Mass returns how many examinees a pattern stands for, weights included.
func (p *Patterns) Mass(pattern int) float64 { return p.mass[pattern] }

// SquaredMass returns a pattern's sum of frequency × weight², for sandwich errors.
func (p *Patterns) SquaredMass(pattern int) float64 {
	if p.squares == nil {
		return p.mass[pattern]
	}
	return p.squares[pattern]
}

// Bytes returns the memory that the patterns hold.
func (p *Patterns) Bytes() int {
	return 4*len(p.Of) + p.keys.Bytes() + p.rows.Bytes() + 8*(len(p.mass)+len(p.squares))
}

// AppendCells appends a pattern's cells: its group's, then one for each answer.
func (p *Patterns) AppendCells(cells []uint16, pattern int) []uint16 {
	for _, row := range p.rows.At(pattern) {
		cells = append(cells, p.keys.At(int(row))...)
	}
	return cells
}

// A packer holds the memory that packing needs for a while.
type packer struct {
	layout    Layout
	cells     []uint16 // with cellStarts, what becomes Patterns.keys
	cellStart []uint32
	keys      []uint8  // every bundle's keys, one after another
	rowOf     []uint16 // for each bundle and key, its table row; noRow if it has no answer
	tallies   []tally  // by examinee
	spread    []uint8
	rows      []uint16 // by examinee, from starts[j]
	starts    []uint32
	seen      []int32
}

const noRow = 1<<16 - 1

// A tally sums up an examinee in one addition per bundle: 21 bits each for the
// number of table rows, the score and the highest possible score.
type tally uint64

func newTally(score, most int) tally { return tally(1 | score<<21 | most<<42) }

func (t tally) rows() uint32 { return uint32(t & (1<<21 - 1)) }

// rank orders examinees by their share of the highest possible score.
func (t tally) rank() int { return int(uint32(t>>21&(1<<21-1)) * (ranks - 1) / max(uint32(t>>42), 1)) }

const ranks = 256

var packers = sync.Pool{New: func() any { return new(packer) }}

// Pack packs a shard whose items and groups the layout numbers.
func Pack(shard *answer.Shard, layout Layout) *Patterns {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	p.layout, p.cells, p.cellStart = layout, nil, []uint32{0}
	bundles := planBundles(findBlocks(shard, layout), layout)
	groupRows := p.listGroups(shard)
	p.listKeys(bundles, shard.Examinees)
	p.listRows(bundles, shard, groupRows)
	return p.distinct(shard)
}

// zeros returns n zeros, in the slice's memory if that is enough.
func zeros[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}

// closeRow ends the list of cells of a table row, and returns that row.
func (p *packer) closeRow() uint16 {
	p.cellStart = append(p.cellStart, uint32(len(p.cells)))
	return uint16(len(p.cellStart) - 2)
}

// listGroups gives a table row to each group that is here.
func (p *packer) listGroups(shard *answer.Shard) []uint16 {
	rows := slices.Repeat([]uint16{noRow}, p.layout.Groups())
	for j := range max(len(shard.Group), min(shard.Examinees, 1)) {
		if g := shard.GroupOf(j); rows[g] == noRow {
			p.cells = append(p.cells, uint16(g))
			rows[g] = p.closeRow()
		}
	}
	return rows
}

// listKeys works out the keys, gives a table row to each that occurs, and tallies them.
func (p *packer) listKeys(bundles []bundle, examinees int) {
	total := 0
	for _, b := range bundles {
		total += b.size
	}
	p.keys, p.spread, p.tallies, p.rowOf = zeros(p.keys, total), zeros(p.spread, examinees), zeros(p.tallies, examinees), p.rowOf[:0]
	rest, sums := p.keys, p.tallies
	for _, b := range bundles {
		keys := rest[:b.size]
		rest = rest[b.size:]
		b.fillKeys(keys, p.spread, p.layout)
		var occurs [1 << maxBundleBits]bool
		var worth [1 << maxBundleBits]tally
		for _, key := range keys {
			occurs[key] = true
		}
		for key := range b.span {
			row, score, most := uint16(noRow), 0, 0
			if occurs[key] {
				p.cells, score, most = b.cells(p.cells, key, p.layout)
			}
			if most > 0 {
				row, worth[key] = p.closeRow(), newTally(score, most)
			}
			p.rowOf = append(p.rowOf, row)
		}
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

// listRows writes each examinee's list of table rows. It fills them from the end,
// so that each cursor finishes at its list's start.
func (p *packer) listRows(bundles []bundle, shard *answer.Shard, groupRows []uint16) {
	p.starts = zeros(p.starts, shard.Examinees+1)
	starts, end := p.starts, uint32(0)
	for j, t := range p.tallies {
		end += 1 + t.rows()
		starts[j] = end
	}
	starts[shard.Examinees] = end
	p.rows = slices.Grow(p.rows[:0], int(end))[:end]
	rows, allKeys, allRows := p.rows, p.keys, p.rowOf
	for _, b := range bundles {
		keys, rowOf := allKeys[:b.size], allRows[:b.span]
		allKeys, allRows = allKeys[b.size:], allRows[b.span:]
		for n, key := range keys {
			if row := rowOf[key]; row != noRow {
				j := n
				if b.rows != nil {
					j = int(b.rows[n])
				}
				starts[j]--
				rows[starts[j]] = row
			}
		}
	}
	for j := range shard.Examinees {
		starts[j]--
		rows[starts[j]] = groupRows[shard.GroupOf(j)]
	}
}
