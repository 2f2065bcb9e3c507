package page

import (
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/item"
)

const itemsTable = "item-table"

// An itemColumn is a column of the table of items.
type itemColumn struct {
	column
	of func(*entry) cell
}

func (c *calibration) itemColumns() []itemColumn {
	limits := c.Diagnosis.Limits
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
		{column{Name: "Model", Text: true}, func(e *entry) cell { return text(e.Model).onlyIf(c.mixed) }},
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
		b, single := e.Parameter("b")
		if mean := e.difficulty(); !single && !math.IsNaN(mean) {
			return cell{text: format(mean, 2), note: "mean"}
		}
		return estimate(b.Value, b.SE, 2).onlyIf(single)
	}}
	columns := []itemColumn{given("a", "the slope"), b}
	for _, shape := range item.Shapes() {
		columns = append(columns, given(shape.Name, shape.Meaning))
	}
	return columns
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
		Text: []string{"Estimates stand with their standard errors. A figure past its limit is flagged only if chance cannot explain it. " +
			"A heading sorts the table, and an item's name leads to its curves."}}
}

// parameters lists the item's parameters in a line.
func (e *entry) parameters() string {
	values := make([]string, len(e.Parameters))
	for n, p := range e.Parameters {
		values[n] = p.Name + "\u00a0=\u00a0" + format(p.Value, 2)
	}
	return strings.Join(values, ", ")
}
