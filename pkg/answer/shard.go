package answer

// Missing marks, in [FromRows], an item that was not presented.
const Missing = -1

// A Shard holds the answers of some examinees, numbered from 0.
type Shard struct {
	Examinees int
	Columns   []Column  // the items that someone here answered, by rising Item
	Group     []uint16  // each examinee's population; nil: all are in the first
	Frequency []float64 // how many examinees each stands for; nil: one
	Weight    []float64 // sampling weights, with a mean of 1 over all shards; nil: 1
}

// A Column holds the answers to one item.
type Column struct {
	Item       int     // index into the test's items
	Rows       []int32 // the examinees who answered, rising; nil: all of them
	Categories []uint8 // the category that each of those gave, from 0
}

// Row returns the examinee who gave the column's n-th answer.
func (c *Column) Row(n int) int {
	if c.Rows == nil {
		return n
	}
	return int(c.Rows[n])
}

// GroupOf returns the population of examinee j.
func (s *Shard) GroupOf(j int) int {
	if s.Group == nil {
		return 0
	}
	return int(s.Group[j])
}

// Mass returns how much examinee j counts in a sum: frequency × weight.
func (s *Shard) Mass(j int) float64 {
	mass := 1.0
	if s.Frequency != nil {
		mass = s.Frequency[j]
	}
	if s.Weight != nil {
		mass *= s.Weight[j]
	}
	return mass
}

// FromRows builds a shard from a row of categories per examinee, with
// [Missing] where an item was not presented. Rows must be equally long.
func FromRows(rows [][]int) *Shard {
	shard := &Shard{Examinees: len(rows)}
	if len(rows) == 0 {
		return shard
	}
	for i := range rows[0] {
		column := Column{Item: i}
		for j, row := range rows {
			if row[i] != Missing {
				column.Rows = append(column.Rows, int32(j))
				column.Categories = append(column.Categories, uint8(row[i]))
			}
		}
		if len(column.Rows) == len(rows) {
			column.Rows = nil
		}
		if len(column.Categories) > 0 {
			shard.Columns = append(shard.Columns, column)
		}
	}
	return shard
}
