package response

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// connections say which items are tied together by examinees who answered both.
type connections struct {
	Parent    []int32 // a forest over the items, in which the lowest of each set is its root
	GroupItem []int32 // the lowest item that each group answered, or none
}

const none = math.MaxInt32

func newConnections(items, groups int) connections {
	c := connections{Parent: make([]int32, items), GroupItem: slices.Repeat([]int32{none}, groups)}
	for i := range c.Parent {
		c.Parent[i] = int32(i)
	}
	return c
}

func (c connections) root(i int32) int32 {
	for c.Parent[i] != i {
		c.Parent[i] = c.Parent[c.Parent[i]]
		i = c.Parent[i]
	}
	return i
}

func (c connections) join(a, b int32) {
	a, b = c.root(a), c.root(b)
	c.Parent[max(a, b)] = min(a, b)
}

func (c *connections) merge(other connections) {
	if c.Parent == nil && other.Parent != nil {
		*c = newConnections(len(other.Parent), len(other.GroupItem))
	}
	for i, parent := range other.Parent {
		c.join(int32(i), parent)
	}
	for g, i := range other.GroupItem {
		c.GroupItem[g] = min(c.GroupItem[g], i)
	}
}

// connect returns the connections that the shard's first examinees make.
func (r *Raw) connect(coding *Coding, examinees int) connections {
	held, index := &r.held, coding.positions()
	c := newConnections(len(coding.Items), max(len(coding.Groups), 1))
	lowest := slices.Repeat([]int32{none}, min(examinees, held.Examinees)) // item of each examinee
	var room []int32
	for n := range held.Columns {
		column := &held.Columns[n]
		i, ok := index[column.Item]
		if !ok {
			continue
		}
		room = room[:0]
		rows, joined := column.Rows.List(&room, len(lowest)), int32(none)
		for at := 0; at < column.Cells.Len && (rows == nil || at < len(rows)) && rowOf(rows, at) < len(lowest); at++ {
			j := rowOf(rows, at)
			if !held.counts(j) {
				continue
			}
			if lowest[j] != none && lowest[j] != joined {
				joined = lowest[j]
				c.join(joined, int32(i))
			}
			lowest[j] = min(lowest[j], int32(i))
		}
	}
	groups := r.Labels(coding.GroupColumn, coding.Groups)
	for j, i := range lowest {
		g := 0
		if groups != nil {
			g = int(groups[j])
		}
		c.GroupItem[g] = min(c.GroupItem[g], i)
	}
	return c
}

// checkDesign refuses data that do not put all items and groups on one scale.
func (b *Codebook) checkDesign(ctx context.Context, pass Pass) error {
	items := b.InPlay()
	if slices.ContainsFunc(items, func(it Item) bool { return it.Answered == b.Examinees }) &&
		!slices.ContainsFunc(b.Groups, func(g Group) bool { return g.Mass == 0 }) {
		return nil // an item that everyone answered connects all
	}
	step := Step{Kind: connectStep, Coding: b.Coding(items)}
	var fault error
	// A sample is nearly always enough to show that everything is connected.
	for _, step.Examinees = range []int{512, math.MaxInt32} {
		found, err := clean(pass(ctx, step))
		if err != nil {
			return err
		}
		if fault = b.judgeDesign(items, found.Connections); fault == nil {
			break
		}
	}
	return fault
}

func (b *Codebook) judgeDesign(items []Item, c connections) error {
	// Anchors are on one scale already.
	anchor := int32(slices.IndexFunc(items, func(it Item) bool { return it.Anchor }))
	for i := range items {
		if items[i].Anchor {
			c.join(anchor, int32(i))
		}
	}
	var problems problem.List
	itemsOf, groupsOf := make([][]string, len(items)), make([][]string, len(items)) // by the root of their set
	for i := range items {
		root := c.root(int32(i))
		itemsOf[root] = append(itemsOf[root], items[i].Name)
	}
	for g, i := range c.GroupItem {
		if i != none {
			groupsOf[c.root(i)] = append(groupsOf[c.root(i)], b.Groups[g].Name)
			continue
		}
		problems.Add(problem.Problem{Value: b.Groups[g].Name,
			Cause:  fmt.Sprintf("nobody who counts in group %q answered an item that can be calibrated, so nothing puts the group on the scale", b.Groups[g].Name),
			Remedy: "remove its rows, or join it to another group"})
	}
	var sets []string
	for root, names := range itemsOf {
		if names == nil {
			continue
		}
		set := list(quoted(names))
		if len(b.Groups) > 1 && groupsOf[root] != nil {
			set += ", answered in " + list(quoted(groupsOf[root]))
		}
		if anchor >= 0 && c.root(anchor) == int32(root) {
			set += ", with the anchors"
		}
		sets = append(sets, "("+set+")")
	}
	if len(sets) > 1 {
		problems.Add(problem.Problem{
			Cause: fmt.Sprintf("the items fall into %d sets that no examinee and no anchor connects, so they have no common scale: %s",
				len(sets), strings.Join(sets[:min(len(sets), 5)], ", ")),
			Remedy: "calibrate the sets apart, give them common items, or fix an anchor in each"})
	}
	return problems.Err()
}
