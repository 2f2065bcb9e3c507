package response

import (
	"slices"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

// pick returns the values at some indices, or nil if there are no values.
func pick[T any](values []T, at []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(at))
	for n, index := range at {
		picked[n] = values[index]
	}
	return picked
}

// A picker takes rows from columns of labels, at a cost that follows the rows taken.
type picker struct {
	renumbered []int32 // one more than each text's new number; all zero between calls
	used       []int32
	picked     arrowio.Labels
}

// pick returns some rows with only the texts that they use, in memory that the next call reuses.
func (p *picker) pick(labels arrowio.Labels, rows []int32) arrowio.Labels {
	if len(p.renumbered) < labels.Texts.Len() {
		p.renumbered = make([]int32, labels.Texts.Len())
	}
	cells, renumbered := slices.Grow(p.picked.Cells[:0], len(rows))[:len(rows)], p.renumbered
	used, count := slices.Grow(p.used[:0], len(rows))[:len(rows)], int32(0)
	for n, row := range rows {
		v := labels.Cells[row]
		if renumbered[v] == 0 {
			used[count] = v
			count++
			renumbered[v] = count
		}
		cells[n] = renumbered[v] - 1
	}
	texts := arrowio.Text{Offsets: p.picked.Texts.Offsets[:0], Bytes: p.picked.Texts.Bytes[:0]}
	for _, v := range used[:count] {
		texts.Append(labels.Texts.At(int(v)))
		renumbered[v] = 0
	}
	p.used, p.picked = used, arrowio.Labels{Texts: texts, Cells: cells}
	return p.picked
}

// A grouping is a list of indices, sorted by a key.
type grouping struct {
	order []int32
	ends  []int32 // of each key's stretch of order
}

// groupBy sorts indices by their keys, which are below limit, and keeps the
// order of those with equal keys. Nil stands for all indices, rising.
func groupBy(indices, keys []int32, limit int) grouping {
	next := make([]int32, limit+1)
	for _, key := range keys {
		next[key+1]++
	}
	for key := range limit {
		next[key+1] += next[key]
	}
	order := make([]int32, len(keys))
	for n := range keys {
		index := rowOf(indices, n)
		key := keys[index]
		order[next[key]] = int32(index)
		next[key]++
	}
	return grouping{order, next[:limit]}
}

func (g grouping) lists() [][]int32 {
	lists := make([][]int32, len(g.ends))
	var start int32
	for key, end := range g.ends {
		lists[key], start = g.order[start:end:end], end
	}
	return lists
}
