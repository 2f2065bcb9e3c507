package estep

import "github.com/thetagrid/thetagrid/pkg/item"

// A Layout numbers the cells of a test: first one for each group, then one for
// each category of each item. An examinee is a list of cells, and the tables of a
// pass have a row for each cell.
type Layout struct {
	first []int // each item's first cell, and at the end the number of cells
}

// LayoutOf returns the layout of these items, with so many groups.
func LayoutOf(groups int, items []item.Item) Layout {
	first := make([]int, len(items)+1)
	first[0] = groups
	for i, it := range items {
		first[i+1] = first[i] + it.Categories
	}
	return Layout{first: first}
}

// Groups returns the number of groups. Group g has cell g.
func (l Layout) Groups() int { return l.first[0] }

// Cell returns the cell of an item's category.
func (l Layout) Cell(item, category int) int { return l.first[item] + category }

// Cells returns the number of cells.
func (l Layout) Cells() int { return l.first[len(l.first)-1] }

// ItemsByCell returns the item of each cell that is no group's.
func (l Layout) ItemsByCell() []uint16 {
	items := make([]uint16, l.Groups(), l.Cells())
	for i, end := range l.first[1:] {
		for len(items) < end {
			items = append(items, uint16(i))
		}
	}
	return items
}

func (l Layout) categories(item int) int { return l.first[item+1] - l.first[item] }
