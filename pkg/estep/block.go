package estep

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

// A block is items that the same examinees answered, or nearly the same: a
// booklet's part, or the whole of a fixed test.
type block struct {
	rows    []int32 // who answered any of them; nil: everyone. Clipped, so that appending leaves the column's alone
	size    int     // how many that is
	columns []*answer.Column

	// The bits in one examinee's answers: as the block is, and if it had more examinees.
	ownBits, widerBits float64
}

// findBlocks sorts a shard's columns into blocks. Its cost follows the answers given.
func findBlocks(shard *answer.Shard, layout Layout) []*block {
	var merged []*block
	member := make([]int32, shard.Examinees) // the last merged block that holds each examinee, from 1
	for _, next := range exactBlocks(shard, layout) {
		if last := len(merged); last == 0 || !merged[last-1].absorb(next, member, int32(last)) {
			merged = append(merged, next)
		}
		if merged[len(merged)-1].rows == nil {
			continue
		}
		for _, j := range next.rows {
			member[j] = int32(len(merged))
		}
	}
	for _, b := range merged {
		if !slices.IsSorted(b.rows) {
			slices.Sort(b.rows)
		}
	}
	return merged
}

// exactBlocks joins the columns that exactly the same examinees answered.
func exactBlocks(shard *answer.Shard, layout Layout) []*block {
	type outline struct{ size, first, middle, last int }
	var blocks []*block
	alike := map[outline][]*block{}
	for c := range shard.Columns {
		column := &shard.Columns[c]
		size := len(column.Categories)
		if size == 0 {
			continue
		}
		key := outline{size, column.Row(0), column.Row(size / 2), column.Row(size - 1)}
		at := slices.IndexFunc(alike[key], func(b *block) bool { return sameRows(b.rows, column.Rows) })
		if at < 0 {
			at = len(alike[key])
			blocks = append(blocks, &block{rows: slices.Clip(column.Rows), size: size})
			alike[key] = append(alike[key], blocks[len(blocks)-1])
		}
		b, categories := alike[key][at], float64(layout.categories(column.Item))
		b.columns, b.ownBits, b.widerBits = append(b.columns, column), b.ownBits+math.Log2(categories), b.widerBits+math.Log2(categories+1)
	}
	return blocks
}

// sameRows is quick where columns share their list.
func sameRows(a, b []int32) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// absorb takes in another block's columns if that saves work, although a column
// then needs a further digit for "missing". Those with member == id are in b.
func (b *block) absorb(other *block, member []int32, id int32) bool {
	size := len(member)
	if b.rows != nil && other.rows != nil {
		size = b.size
		for _, j := range other.rows {
			if member[j] != id {
				size++
			}
		}
	}
	own, others, bits := cost(b.size, b.ownBits), cost(other.size, other.ownBits), b.bits(size)+other.bits(size)
	if cost(size, bits) > own+others-min(own, others)/4 {
		return false
	}
	if size == len(member) {
		b.rows = nil
	} else if size > b.size {
		for _, j := range other.rows {
			if member[j] != id {
				b.rows = append(b.rows, j)
			}
		}
	}
	b.size, b.columns = size, append(b.columns, other.columns...)
	b.ownBits, b.widerBits = bits, b.widerBits+other.widerBits
	return true
}

// cost returns about how many table rows a pass adds up for a block.
func cost(examinees int, bits float64) float64 {
	return float64(examinees) * max(1, bits/maxBundleBits)
}

// bits returns the bits in an examinee's answers, if the block had so many examinees.
func (b *block) bits(size int) float64 {
	if size > b.size {
		return b.widerBits
	}
	return b.ownBits
}

// radix returns how many digits a column takes in a block of so many examinees.
// Where some of them did not answer, digit 0 says so.
func radix(column *answer.Column, size int, layout Layout) int {
	if len(column.Categories) < size {
		return layout.categories(column.Item) + 1
	}
	return layout.categories(column.Item)
}
