package response

import (
	"cmp"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/response/internal/packed"
)

// A Coding tells a worker which items to take from a [Raw], how to number
// them and their answers, and how to number groups and scale weights. It
// travels by gob.
type Coding struct {
	Items       []itemCoding
	GroupColumn string
	Groups      []string // the names of the groups, as a shard numbers them; nil without a GroupColumn
	MeanWeight  float64
}

type itemCoding struct {
	Name   string
	Codes  []string // canonical
	Values []uint8  // what each of them becomes
}

// Coding returns the coding of some of the book's items into categories.
// A shard numbers them as they are given here, and leaves all others out.
func (b *Codebook) Coding(items []Item) *Coding {
	return b.coding(items, func(_ int, o *Option) int { return o.Category })
}

// OptionCoding is like Coding, but gives the index into each item's Options
// in place of the category.
func (b *Codebook) OptionCoding(items []Item) *Coding {
	return b.coding(items, func(n int, _ *Option) int { return n })
}

func (b *Codebook) coding(items []Item, value func(n int, o *Option) int) *Coding {
	coding := &Coding{Items: make([]itemCoding, len(items)), GroupColumn: b.groupColumn, MeanWeight: b.meanWeight}
	if b.groupColumn != "" {
		coding.Groups = Names(b.Groups)
	}
	for i := range items {
		c := &coding.Items[i]
		c.Name = items[i].Name
		for n := range items[i].Options {
			o := &items[i].Options[n]
			c.Codes, c.Values = append(c.Codes, o.canonical), append(c.Values, uint8(value(n, o)))
		}
	}
	return coding
}

func (c *Coding) positions() map[string]int {
	index := make(map[string]int, len(c.Items))
	for i := range c.Items {
		index[c.Items[i].Name] = i
	}
	return index
}

// Code returns the shard's answers under a coding. The result shares memory
// with the Raw, and must not be changed.
func (r *Raw) Code(coding *Coding) *answer.Shard { return r.CodeIn(new(Room), coding) }

// Room is memory for the answers of one shard after another. The zero Room is ready.
type Room struct {
	categories []uint8
	rows       []int32
}

// CodeIn is Code, with a result that holds until the room is used again.
func (r *Raw) CodeIn(room *Room, coding *Coding) *answer.Shard {
	held, index := &r.held, coding.positions()
	shard := &answer.Shard{Examinees: held.Examinees, Frequency: held.Frequency, Group: r.Labels(coding.GroupColumn, coding.Groups)}
	if held.Weight != nil {
		shard.Weight = make([]float64, len(held.Weight))
		for j, weight := range held.Weight {
			shard.Weight[j] = weight / coding.MeanWeight
		}
	}
	size, rows := packed.Slack, packed.Slack
	for n := range held.Columns {
		if _, ok := index[held.Columns[n].Item]; ok {
			size, rows = size+held.Columns[n].Cells.Len, rows+held.Columns[n].Rows.Len
		}
	}
	room.categories, room.rows = slices.Grow(room.categories[:0], size), slices.Grow(room.rows[:0], rows)
	free, table := room.categories[:size], make([]uint8, 0, maxOptions)
	for n := range held.Columns {
		c := &held.Columns[n]
		i, ok := index[c.Item]
		if !ok {
			continue
		}
		table = table[:len(c.Options)]
		for o := range c.Options {
			// The codebook lacks only options that no cell refers to.
			if at := slices.Index(coding.Items[i].Codes, c.Options[o].Code); at >= 0 {
				table[o] = coding.Items[i].Values[at]
			}
		}
		categories := slices.Clip(c.Cells.Translate(free, table))
		free = free[len(categories):]
		shard.Columns = append(shard.Columns, answer.Column{Item: i, Rows: c.Rows.List(&room.rows, held.Examinees), Categories: categories})
	}
	slices.SortFunc(shard.Columns, func(a, b answer.Column) int { return cmp.Compare(a.Item, b.Item) })
	return shard
}
