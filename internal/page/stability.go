package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// rowsListed bounds the tables whose rows grow with items × groups, or with pairs.
const rowsListed = 1000

var itemAxis = axis{label: "Items, in the order of the fit", whole: true}

// A contrast is one item in one group.
type contrast struct {
	item *entry
	diagnose.DIF
	size float64 // in units of the limit of class C
}

func (c *calibration) difSection() section {
	limits := c.Diagnosis.Limits
	deltas, differences := newScatter("class C"), newScatter("class C")
	var listed []contrast
	for i, e := range c.fitted {
		var worst contrast
		for _, dif := range e.statistics.DIF {
			own := contrast{e, dif, math.Abs(dif.Delta) / limits.DeltaC}
			if math.IsNaN(own.size) {
				own.size = math.Abs(dif.SMD) / limits.SMDC
			}
			if dif.Class > "A" {
				listed = append(listed, own)
			}
			if byConcern(own, worst) < 0 {
				worst = own
			}
		}
		if worst.Class != "" {
			deltas.add(e.Name, float64(i+1), worst.Delta, worst.Class == "C")
			differences.add(e.Name, float64(i+1), worst.SMD, worst.Class == "C")
		}
	}
	s := section{Heading: "DIF", Text: []string{"Differential item functioning compares each group with equally able examinees of the reference group. " +
		"Class A is negligible, B moderate and C large; both size and significance count. No estimate or score depends on it."}}
	const note = "Each item in the group where it differs most. Below zero it is harder for that group. The outer lines mark class C."
	if !deltas.empty() {
		s.Charts = append(s.Charts, chart{Title: "Binary items", Note: note, x: itemAxis, y: axis{label: "Mantel-Haenszel delta"},
			series: deltas.withLevels(0, limits.DeltaC, -limits.DeltaC)})
	}
	if !differences.empty() {
		s.Charts = append(s.Charts, chart{Title: "Polytomous items", Note: note, x: itemAxis, y: axis{label: "Standardised mean difference"},
			series: differences.withLevels(0, limits.SMDC, -limits.SMDC)})
	}
	switch {
	case s.Charts == nil:
		return section{}
	case listed == nil:
		s.Text = append(s.Text, "Every item is in class A for every group.")
	default:
		s.Tables = []*table{difTable(listed)}
	}
	return s
}

// byConcern puts class C first, and within a class the larger difference.
func byConcern(a, b contrast) int {
	return cmp.Or(cmp.Compare(b.Class, a.Class), cmp.Compare(b.size, a.size))
}

func difTable(listed []contrast) *table {
	slices.SortStableFunc(listed, byConcern)
	t := &table{Caption: "Classes B and C", Columns: []column{
		{Name: "Item", Text: true}, {Name: "By", Text: true}, {Name: "Group", Text: true}, {Name: "Reference", Text: true}, {Name: "Answers"},
		{Name: "Delta", Help: "negative: harder for the group"}, {Name: "SMD", Help: "standardised mean difference"}, {Name: "RMSD"}, {Name: "Class", Text: true},
	}}
	if len(listed) > rowsListed {
		t.Caption += fmt.Sprintf(": the largest %s of %s; dif.csv has all", format(rowsListed, 0), format(float64(len(listed)), 0))
	}
	for _, row := range listed[:min(len(listed), rowsListed)] {
		t.add(row.item.name(), text(row.By), text(row.Group), text(row.Reference), number(row.Answered, 0),
			estimate(row.Delta, row.SE, 2), estimate(row.SMD, row.SE, 2), number(row.RMSD, 3), text(row.Class).markedIf(row.Class == "C"))
	}
	return t.withoutEmptyColumns()
}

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

func (c *calibration) dimensionsSection() section {
	all := c.Diagnosis.Dimensions
	if all == nil {
		return section{}
	}
	describe := func(subject string, d *diagnose.Dimensions) string {
		verdict := "measure one ability"
		if !d.Unidimensional {
			verdict = "seem to measure more than one ability"
		}
		return fmt.Sprintf("The %s %s: the leading eigenvalue of their residual correlations is %s, of which chance may explain %s. The limit for the rest is %s.",
			report.Count(d.Items, subject), verdict, format(d.Eigenvalue, 2), format(d.Noise, 2), format(c.Diagnosis.Limits.Eigenvalue, 1))
	}
	s := section{Heading: "Dimensions", Text: []string{describe("item", all)}}
	if core := c.Diagnosis.CoreDimensions; core != nil {
		s.Text = append(s.Text, describe("anchor", core))
	}
	if !all.Unidimensional {
		loadings := newScatter("")
		for i, e := range c.fitted {
			loadings.add(e.Name, float64(i+1), all.Loadings[i], false)
		}
		s.Charts = []chart{{Title: "The second dimension", x: itemAxis, y: axis{label: "Loading"}, series: loadings.withLevels(0),
			Note: "Items on opposite sides of zero lean towards different abilities. If their content differs too, calibrate them apart."}}
		s.Tables = append(s.Tables, c.loadingsTable(all.Loadings))
	}
	if pairs := c.Diagnosis.Pairs; len(pairs) > 0 {
		t := &table{Caption: "Pairs that depend on each other", Columns: []column{{Name: "Item", Text: true}, {Name: "Other item", Text: true},
			{Name: "Q3", Help: "the correlation of their residuals, less the mean over all pairs"}}}
		for _, pair := range pairs[:min(len(pairs), rowsListed)] {
			t.add(c.fitted[pair.First].name(), c.fitted[pair.Second].name(), number(pair.Q3, 2))
		}
		s.Tables = append(s.Tables, t)
	}
	return s
}

// loadingsTable names the items at the two ends of the second dimension.
func (c *calibration) loadingsTable(loadings []float64) *table {
	var order []int
	for i, loading := range loadings {
		if drawable(loading) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(loadings[b], loadings[a]) })
	t := &table{Caption: "The items at its two ends", Columns: []column{{Name: "One end", Text: true}, {Name: "Loading"}, {Name: "The other", Text: true}, {Name: "Loading"}}}
	for n, high := range order[:min(8, len(order)/2)] {
		low := order[len(order)-1-n]
		t.add(c.fitted[high].name(), number(loadings[high], 2), c.fitted[low].name(), number(loadings[low], 2))
	}
	return t
}
