package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// isAnchor reports whether the item was examined as an anchor.
func (e *entry) isAnchor() bool { return e.statistics != nil && !math.IsNaN(e.statistics.Displacement) }

func (c *calibration) anchors() []*entry {
	return slices.DeleteFunc(slices.Clone(c.fitted), func(e *entry) bool { return !e.isAnchor() })
}

func (c *calibration) driftSection() section {
	anchors := c.anchors()
	if len(anchors) == 0 {
		return section{}
	}
	slices.SortStableFunc(anchors, func(a, b *entry) int {
		return cmp.Compare(math.Abs(b.statistics.Displacement), math.Abs(a.statistics.Displacement))
	})
	moves, places := newScatter("drifted"), newScatter("drifted")
	t := &table{Caption: "The anchors that moved most", Columns: []column{{Name: "Anchor", Text: true}, {Name: "Answers"}, {Name: "b in the bank"},
		{Name: "Displacement", Help: "positive: harder now"}, {Name: "Robust z", Help: "among the anchors"}, {Name: "Flags", Text: true}}}
	for n, e := range anchors {
		s, b := e.statistics, e.difficulty()
		drifted := s.Has(diagnose.Drift)
		moves.add(e.Name, b, s.Displacement, drifted)
		places.add(e.Name, b, b+s.Displacement, drifted)
		if n < 10 || drifted {
			t.add(e.name(), number(s.Answered, 0), number(b, 2), number(s.Displacement, 2).markedIf(drifted), number(s.RobustZ, 1), cell{flags: e.Flags})
		}
	}
	limit, x := c.Diagnosis.Limits.Displacement, axis{label: "Difficulty in the bank"}
	return section{Heading: "Drift", Tables: []*table{t.withoutEmptyColumns()},
		Text: []string{"The anchors hold the scale. An anchor's displacement is how far its difficulty would move if it were estimated from these answers."},
		Charts: []chart{
			{Title: "Now against the bank", x: x, y: axis{label: "Difficulty now"}, series: places.withDiagonal(), Note: "An anchor that is as it was lies on the line."},
			{Title: "Displacement", x: x, y: axis{label: "Displacement"}, series: moves.withLevels(0, limit, -limit), Note: "Above zero, the item has become harder."},
		}}
}
