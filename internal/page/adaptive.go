package page

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/adaptive"
)

// A Design is a design of adaptive tests, and how it did.
type Design struct {
	Name string
	adaptive.Result
}

// A measure is one of the figures by which designs are compared.
type measure struct {
	name, note string
	decimals   int
	ideal      float64 // drawn as a line; NaN: none
	of         func(adaptive.Row) adaptive.Figure
}

func measures() []measure {
	none := math.NaN()
	return []measure{
		{"Bias", "The mean of estimate less true ability.", 3, 0, func(r adaptive.Row) adaptive.Figure { return r.Bias }},
		{"RMSE", "The root mean square error: how far off the estimates really are.", 3, none, func(r adaptive.Row) adaptive.Figure { return r.RMSE }},
		{"Reported error", "The mean standard error that the tests claim. An honest design claims its RMSE.", 3, none,
			func(r adaptive.Row) adaptive.Figure { return r.MeanSE }},
		{"Coverage", "The share of 95% intervals that hold the true ability.", 3, 0.95, func(r adaptive.Row) adaptive.Figure { return r.Coverage }},
		{"Length", "The mean number of items in a test.", 1, none, func(r adaptive.Row) adaptive.Figure { return r.MeanLength }},
	}
}

// Adaptive returns the page of the adaptive command.
func Adaptive(designs []Design) *Page {
	var charts []chart
	values := &table{Columns: []column{{Name: "Design", Text: true}, {Name: "θ"}}}
	for _, m := range measures() {
		charts, values.Columns = append(charts, m.chart(designs)), append(values.Columns, column{Name: m.name, Help: m.note})
	}
	for _, design := range designs {
		for _, row := range design.Rows {
			cells := []cell{text(design.Name), number(row.Ability, 2)}
			for _, m := range measures() {
				cells = append(cells, estimate(m.of(row).Value, m.of(row).SE, m.decimals))
			}
			values.add(cells...)
		}
	}
	p := &Page{title: "Adaptive test designs"}
	p.add(section{Heading: "Designs side by side", Charts: append(charts, exposureChart(designs)),
		Text: []string{"All designs met the same simulated examinees. Bars reach two Monte Carlo errors to either side."}},
		section{Heading: "Values", Tables: []*table{values}, Text: []string{"Each figure stands with its Monte Carlo error."}})
	return p
}

// nthLine returns an empty line that differs from those before it.
func nthLine(n int, name string) series {
	s := series{name: name, shape: line, color: nthColor(n)}
	if n/len(palette)%2 == 1 {
		s.shape = dashed
	}
	return s
}

func (m measure) chart(designs []Design) chart {
	c := chart{Title: m.name, Note: m.note, x: axis{label: "True ability θ"}, y: axis{label: m.name, zero: math.IsNaN(m.ideal)}}
	for n, design := range designs {
		s := nthLine(n, design.Name)
		byAbility := func(a, b adaptive.Row) int { return cmp.Compare(a.Ability, b.Ability) }
		for _, row := range slices.SortedFunc(slices.Values(design.Rows), byAbility) {
			s.point(row.Ability, m.of(row).Value)
			s.errors = append(s.errors, 2*m.of(row).SE)
		}
		if n == 0 {
			c.series = append(c.series, level(floats.Min(s.x), floats.Max(s.x), m.ideal))
		}
		c.series = append(c.series, s)
	}
	return c
}

func exposureChart(designs []Design) chart {
	c := chart{Title: "Exposure", x: axis{label: "Items, from the most used", whole: true}, y: axis{label: "Share of tests", zero: true, ticks: percent},
		Note: "How many of the tests present each item. A steep curve wears out a few items and leaves the rest idle."}
	for n, design := range designs {
		s := nthLine(n, design.Name)
		for rank, share := range slices.Backward(slices.Sorted(slices.Values(design.Exposure))) {
			s.point(float64(len(design.Exposure)-rank), share)
		}
		c.series = append(c.series, s)
	}
	return c
}
