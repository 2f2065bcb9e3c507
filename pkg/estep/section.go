package estep

import "github.com/thetagrid/thetagrid/internal/simd"

// The rows of a section's table.
const (
	loneSectionRows = 4096    // a shard with no more has one section
	usualRows       = 1024    // so that a strip of them stays in the second-level cache
	mostRows        = 1 << 14 // so that their numbers have 16 bits
)

// shortestLists is the mean length below which lists do not repay a section of their own.
const shortestLists = 8

// A section is some of a shard's bundles. Its table has a row for each of their keys.
type section struct {
	parts simd.Lists // for each of the table's first rows, the cells that it sums
	pairs simd.Lists // for each later row, the two of those that it sums
	rows  simd.Lists // for each pattern, its rows of the table
}

// planSections cuts the blocks into bundles, and deals those into one section or more.
func planSections(blocks []*block, examinees int, layout Layout) [][]bundle {
	var bundles []bundle
	rows, entries := 0, 0
	for _, b := range blocks {
		bundles = append(bundles, b.cut(layout)...)
	}
	for _, b := range bundles {
		rows, entries = rows+b.span, entries+b.size
	}
	count := 1
	if rows > loneSectionRows {
		count = max(min(rows/usualRows, entries/(shortestLists*examinees)), rows/mostRows+1)
	}
	sections, before := make([][]bundle, count), 0
	for _, b := range bundles {
		n := before * count / rows
		sections[n], before = append(sections[n], b), before+b.span
	}
	return sections
}

func (s *section) size() int { return s.parts.Len() + s.pairs.Len() }

// cover gives a table the section's rows over a span. Rows whose length is a power of two
// would compete for a few of a cache's sets, so their length is odd.
func (s *section) cover(table *simd.Table, span simd.Span) {
	table.Cover(s.size(), simd.Span{Low: span.Low, High: span.Low + (span.Len() | simd.Unit)})
}

// tabulate makes table the section's, over some columns of the cells' logs.
func (s *section) tabulate(table *simd.Table, logs simd.Table, span simd.Span) {
	s.cover(table, span)
	simd.Gather(*table, logs, s.parts, span)
	simd.Gather(table.Rows(s.parts.Len(), s.size()), *table, s.pairs, span)
}

// unfold is the transpose of tabulate: it adds the counts of the keys to those of the cells.
func (s *section) unfold(cells, keys simd.Table, ones []float64) {
	simd.Scatter(keys, keys.Rows(s.parts.Len(), s.size()), ones, s.pairs, cells.Whole())
	simd.Scatter(cells, keys, ones, s.parts, cells.Whole())
}

func (s *section) appendCells(cells []uint16, pattern int) []uint16 {
	for _, row := range s.rows.At(pattern) {
		if pair := int(row) - s.parts.Len(); pair >= 0 {
			halves := s.pairs.At(pair)
			cells, row = append(cells, s.parts.At(int(halves[0]))...), halves[1]
		}
		cells = append(cells, s.parts.At(int(row))...)
	}
	return cells
}
