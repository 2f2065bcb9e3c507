package estep

import (
	"encoding/binary"
	"math"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

const (
	// maxBundleBits makes a bundle's answers fit in a byte.
	maxBundleBits = 8
	// mostDirectKeys is the size from which a bundle's table is quicker to make from those of its halves.
	mostDirectKeys = 16
)

// keyCost returns how many examinees a row of the table costs as much as. It is made, cleared
// and unfolded at every node, and takes room in the cache. In a long test it is no wider than
// the part that an examinee uses.
func (b *block) keyCost() float64 {
	if len(b.columns) >= knots.LeastAnswers {
		return 8
	}
	return 24
}

// A bundle is a few items of one block. Their answers are the digits of one key,
// and a pass tabulates each key's log-likelihood once for the whole shard.
type bundle struct {
	*block
	columns []*answer.Column
	span    int // the number of possible keys
}

// cut makes the bundles with which a pass has least work.
func (b *block) cut(layout Layout) (best []bundle) {
	least := math.Inf(1)
	for bits := min(maxBundleBits, int(b.ownBits)+1); bits > 0; bits-- {
		bundles, work := b.bundles(1<<bits, layout), 0.0
		for _, one := range bundles {
			work += float64(b.size) + b.keyCost()*float64(one.span)
		}
		if work < least {
			best, least = bundles, work
		}
		if len(bundles) == len(b.columns) {
			break
		}
	}
	return best
}

// bundles fills one bundle after another, up to so many keys.
func (b *block) bundles(keys int, layout Layout) (bundles []bundle) {
	for c, column := range b.columns {
		digits := radix(column, b.size, layout)
		if len(bundles) == 0 || bundles[len(bundles)-1].span*digits > keys {
			bundles = append(bundles, bundle{block: b, columns: b.columns[c:c], span: 1})
		}
		last := &bundles[len(bundles)-1]
		last.columns, last.span = last.columns[:len(last.columns)+1], last.span*digits
	}
	return bundles
}

// parts returns the bundle itself, or its two halves: key = low key + low.span·high key.
func (b bundle) parts(layout Layout) []bundle {
	if b.span <= mostDirectKeys || len(b.columns) == 1 {
		return []bundle{b}
	}
	low := bundle{block: b.block, columns: b.columns[:len(b.columns)/2], span: 1}
	for _, column := range low.columns {
		low.span *= radix(column, b.size, layout)
	}
	return []bundle{low, {block: b.block, columns: b.columns[len(low.columns):], span: b.span / low.span}}
}

// fillKeys writes the key of each of the block's examinees into keys, which are
// zero. spread is a zero byte for each examinee of the shard, and is left so.
func (b bundle) fillKeys(keys, spread []uint8, layout Layout) {
	place, holes := 1, false
	for _, column := range b.columns {
		if len(column.Categories) == b.size {
			addMultiple(keys, column.Categories, uint8(place))
		} else {
			holes = true
			for n, j := range column.Rows {
				spread[j] += (column.Categories[n] + 1) * uint8(place)
			}
		}
		place *= radix(column, b.size, layout)
	}
	if holes && b.rows == nil {
		addMultiple(keys, spread, 1)
		clear(spread)
	} else if holes {
		for n, j := range b.rows {
			keys[n], spread[j] = keys[n]+spread[j], 0
		}
	}
}

// addMultiple adds factor·digits to keys, eight at a time: no sum leaves its byte.
func addMultiple(keys, digits []uint8, factor uint8) {
	for len(keys) >= 8 && len(digits) >= 8 {
		binary.LittleEndian.PutUint64(keys, binary.LittleEndian.Uint64(keys)+binary.LittleEndian.Uint64(digits)*uint64(factor))
		keys, digits = keys[8:], digits[8:]
	}
	for n, digit := range digits {
		keys[n] += digit * factor
	}
}

// cells appends the cells that a key stands for, and tallies them.
func (b bundle) cells(cells []uint16, key int, layout Layout) (_ []uint16, sum tally) {
	for _, column := range b.columns {
		digits, categories := radix(column, b.size, layout), layout.categories(column.Item)
		if category := key%digits - (digits - categories); category >= 0 {
			cells = append(cells, uint16(layout.Cell(column.Item, category)))
			sum += answerTally(category, categories-1)
		}
		key /= digits
	}
	return cells, sum
}
