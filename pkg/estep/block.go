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
}

// findBlocks sorts a shard's columns into blocks. Its cost follows the answers given.
func findBlocks(shard *answer.Shard, layout Layout) []*block {
	var merged []*block
	member := make([]int32, shard.Examinees) // the last merged block that holds each examinee, from 1
	for _, next := range exactBlocks(shard) {
		if last := len(merged); last == 0 || !merged[last-1].absorb(next, member, int32(last), layout) {
			merged = append(merged, next)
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
func exactBlocks(shard *answer.Shard) []*block {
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
		alike[key][at].columns = append(alike[key][at].columns, column)
	}
	return blocks
}

// sameRows is quick where columns share their list.
func sameRows(a, b []int32) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// absorb takes in another block's columns if that saves work, although a column
// then needs a further digit for "missing". Those with member == id are in b.
func (b *block) absorb(other *block, member []int32, id int32, layout Layout) bool {
	size := len(member)
	if b.rows != nil && other.rows != nil {
		size = b.size
		for _, j := range other.rows {
			if member[j] != id {
				size++
			}
		}
	}
	own, others := b.cost(b.size, 0, layout), other.cost(other.size, 0, layout)
	if b.cost(size, other.bits(size, layout), layout) > own+others-min(own, others)/4 {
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
	return true
}

// cost returns about how many table rows a pass adds up for the block, if it had
// so many examinees and further bits.
func (b *block) cost(size int, moreBits float64, layout Layout) float64 {
	return float64(size) * max(1, (b.bits(size, layout)+moreBits)/maxBundleBits)
}

func (b *block) bits(size int, layout Layout) float64 {
	product, exponent := 1.0, 0
	for _, column := range b.columns {
		if product *= float64(radix(column, size, layout)); product > 0x1p512 {
			product, exponent = product/0x1p512, exponent+512
		}
	}
	return math.Log2(product) + float64(exponent)
}

// radix returns how many digits a column takes in a block of so many examinees.
// Where some of them did not answer, digit 0 says so.
func radix(column *answer.Column, size int, layout Layout) int {
	if len(column.Categories) < size {
		return layout.categories(column.Item) + 1
	}
	return layout.categories(column.Item)
}
