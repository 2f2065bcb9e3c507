package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

const itemsTable = "item-table"

// An itemColumn is a column of the table of items.
type itemColumn struct {
	column
	of func(*entry) cell
}

func (c *calibration) itemColumns() []itemColumn {
	limits := c.Diagnosis.Limits
	mixed := slices.ContainsFunc(c.entries, func(e *entry) bool { return e.Model != c.entries[0].Model })
	statistic := func(name, help string, of func(*diagnose.ItemResult) cell) itemColumn {
		return itemColumn{column{Name: name, Help: help}, func(e *entry) cell {
			if e.statistics == nil {
				return cell{}
			}
			return of(e.statistics)
		}}
	}
	distractors := statistic("Distractors", "informative: the wrong options draw examinees of different ability",
		func(s *diagnose.ItemResult) cell { return text(string(s.Distractors)) })
	distractors.Text = true
	return slices.Concat([]itemColumn{
		{column{Name: "Item", Text: true}, (*entry).nameWithRole},
		{column{Name: "Model", Text: true}, func(e *entry) cell { return text(e.Model).onlyIf(mixed) }},
		statistic("Answers", "", func(s *diagnose.ItemResult) cell { return number(s.Answered, 0) }),
		statistic("Mean", "the mean score", func(s *diagnose.ItemResult) cell {
			return number(s.Mean, 2).markedIf(s.Has(diagnose.TooEasy) || s.Has(diagnose.TooHard))
		}),
		statistic("Item-rest", "the correlation with the other items", func(s *diagnose.ItemResult) cell {
			return number(s.ItemRest, 2).markedIf(s.Has(diagnose.Weak))
		}),
	}, parameterColumns(), []itemColumn{
		statistic("Infit", "1 is a perfect fit", func(s *diagnose.ItemResult) cell {
			return number(s.Infit, 2).markedIf(s.Has(diagnose.Misfit) && (s.Infit < limits.InfitLow || s.Infit > limits.InfitHigh))
		}),
		statistic("Outfit", "like infit, but more sensitive to surprising answers", func(s *diagnose.ItemResult) cell { return number(s.Outfit, 2) }),
		statistic("RMSD", "the gap between observed and fitted curve", func(s *diagnose.ItemResult) cell {
			return number(s.RMSD, 3).markedIf(s.Has(diagnose.Misfit) && s.RMSD > limits.RMSD)
		}),
		statistic("θg", "the critical ability below which a right answer misleads, and the share of examinees there", func(s *diagnose.ItemResult) cell {
			return cell{text: format(s.ThetaG, 2), note: percent(s.BelowThetaG)}.onlyIf(!math.IsNaN(s.ThetaG))
		}),
		distractors,
		{column{Name: "Flags", Text: true}, func(e *entry) cell { return cell{flags: e.Flags} }},
	})
}

func parameterColumns() []itemColumn {
	given := func(name, help string) itemColumn {
		return itemColumn{column{Name: name, Help: help}, func(e *entry) cell {
			p, has := e.Parameter(name)
			return estimate(p.Value, p.SE, 2).onlyIf(has)
		}}
	}
	b := itemColumn{column{Name: "b", Help: "the difficulty, or the mean of the thresholds"}, func(e *entry) cell {
		b, _ := e.Parameter("b")
		return estimate(e.difficulty(), b.SE, 2)
	}}
	return []itemColumn{given("a", "the slope"), b, given("c", "the lower asymptote"), given("xi", "the exponent")}
}

func (e *entry) nameWithRole() cell {
	name := e.name()
	if e.isAnchor() {
		name.note = "anchor"
	} else if e.Use == bank.Pretest {
		name.note = "pretest"
	}
	return name
}

func (c *calibration) itemsSection() section {
	t, columns := &table{ID: itemsTable}, c.itemColumns()
	for _, column := range columns {
		t.Columns = append(t.Columns, column.column)
	}
	for _, e := range c.entries {
		row := make([]cell, len(columns))
		for at, column := range columns {
			row[at] = column.of(e)
		}
		t.add(row...)
	}
	return section{Heading: "Items", Tables: []*table{t.withoutEmptyColumns()},
		Text: []string{"Estimates stand with their standard errors. A heading sorts the table, and an item's name leads to its curves."}}
}

// parameters lists the item's parameters in a line.
func (e *entry) parameters() string {
	values := make([]string, len(e.Parameters))
	for n, p := range e.Parameters {
		values[n] = p.Name + "\u00a0=\u00a0" + format(p.Value, 2)
	}
	return strings.Join(values, ", ")
}

// galleryBytes bounds the cards' markup, so that any bank's report can be mailed and opened.
const galleryBytes = 14 << 20

func (c *calibration) curvesSection() section {
	g := newGallery(itemsTable, c.from, c.to)
	size, left := 0, 0
	for _, flagged := range []bool{true, false} { // flagged items have the first claim on the room
		for n, e := range c.entries {
			if e.statistics == nil || len(e.Flags) > 0 != flagged {
				continue
			}
			if size > galleryBytes {
				left++
				continue
			}
			e.card = n + 1
			g.Cards = append(g.Cards, c.card(g, e))
			size += g.Cards[len(g.Cards)-1].size()
		}
	}
	slices.SortFunc(g.Cards, func(a, b card) int { return a.Number - b.Number })
	s := section{Heading: "Item curves", Gallery: g, Text: []string{
		"Probability against ability θ, for the items that the table above shows, in its order. Lines are the fitted model, and dots the observed shares."}}
	if slices.ContainsFunc(g.Cards, func(c card) bool { return len(c.Panels) > 1 }) {
		s.Text[0] += " The options' curves assume no model: they rest on the ability that the other items show. The key should rise, and the distractors fall."
	}
	if left > 0 {
		s.Text = append(s.Text, fmt.Sprintf("To keep this file small, %s items are not drawn; curves.csv has them all.", format(float64(left), 0)))
	}
	return s
}

func (c *calibration) card(g *gallery, e *entry) card {
	abilities, s := c.Diagnosis.Abilities, e.statistics
	var fit []series
	for x := range s.Fitted {
		if len(s.Fitted) == 2 && x == 0 {
			continue
		}
		curve := series{shape: line, color: blue, x: abilities, y: s.Fitted[x]}
		if len(s.Fitted) > 2 {
			curve.name, curve.color = e.categoryName(x), nthColor(x)
		}
		fit = append(fit, curve, series{shape: dots, color: curve.color, x: abilities, y: s.Observed[x]})
	}
	drawn := card{Number: e.card, Name: e.Name, About: e.Model + ": " + e.parameters(), Flags: cell{flags: e.Flags}, Panels: []panel{g.panel("", fit)}}
	if options := optionCurves(abilities, s.Options); len(options) > len(s.Fitted) {
		drawn.Panels[0].Title = "Fit"
		drawn.Panels = append(drawn.Panels, g.panel("Options", options))
	}
	return drawn
}

func (e *entry) categoryName(x int) string {
	if len(e.Codes) == len(e.statistics.Fitted) {
		return strings.Join(e.Codes[x], "+")
	}
	return strconv.Itoa(x)
}

// optionCurves draws the keys and the most chosen other options, a colour each.
func optionCurves(abilities []float64, options []diagnose.OptionResult) []series {
	least := 0.0
	if len(options) > len(palette) {
		shares := each(options, func(o diagnose.OptionResult) float64 { return o.Share })
		least = slices.Sorted(slices.Values(shares))[len(shares)-len(palette)]
	}
	var curves []series
	for n, option := range options {
		name := cmp.Or(shortened(option.Code), "blank")
		curve := series{shape: line, color: palette[1+n%(len(palette)-1)], x: abilities, y: option.Plausibility}
		switch {
		case option.Key:
			curve.color, name = blue, name+" (key)"
		case option.Share <= least:
			continue
		case option.Omitted:
			curve.shape, curve.color, name = dashed, grey, "omitted"
		}
		curve.name = name + ": " + percent(option.Share)
		curves = append(curves, curve)
	}
	return curves
}
