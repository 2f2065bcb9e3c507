package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// A contrast is one item in one group.
type contrast struct {
	item *entry
	diagnose.DIF
	size float64 // in units of the limit of class C
}

func (c *calibration) contrast(e *entry, dif diagnose.DIF) contrast {
	if math.IsNaN(dif.Delta) {
		return contrast{e, dif, math.Abs(dif.SMD) / c.Diagnosis.Limits.SMDC}
	}
	return contrast{e, dif, math.Abs(dif.Delta) / c.Diagnosis.Limits.DeltaC}
}

func (c *calibration) worstContrast(e *entry) (worst contrast) {
	for _, dif := range e.statistics.DIF {
		if own := c.contrast(e, dif); byConcern(own, worst) < 0 {
			worst = own
		}
	}
	return worst
}

func (c *calibration) difSection() section {
	limits := c.Diagnosis.Limits
	deltas, differences := newScatter("class C"), newScatter("class C")
	var listed []contrast
	for i, e := range c.fitted {
		for _, dif := range e.statistics.DIF {
			if dif.Class > "A" {
				listed = append(listed, c.contrast(e, dif))
			}
		}
		if worst := c.worstContrast(e); worst.Class != "" {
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
	shown := min(len(listed), 15) // and further only while they are of class C
	for shown < min(len(listed), rowsListed) && listed[shown].Class == "C" {
		shown++
	}
	if shown < len(listed) {
		t.Caption += fmt.Sprintf(": the largest %s of %s; dif.csv has all", format(float64(shown), 0), format(float64(len(listed)), 0))
	}
	for _, row := range listed[:shown] {
		t.add(row.item.name(), text(row.By), text(row.Group), text(row.Reference), number(row.Answered, 0),
			estimate(row.Delta, row.SE, 2), estimate(row.SMD, row.SE, 2), number(row.RMSD, 3), text(row.Class).markedIf(row.Class == "C"))
	}
	return t.withoutEmptyColumns()
}
