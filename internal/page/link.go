package page

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/link"
)

// A Linking is what the link command found.
type Linking struct {
	link.Common
	Names     []string // of the pairs
	Residuals []link.Residual
	Method    link.Method                         // the one applied
	Found     map[link.Method]link.Transformation // by those that have an answer
}

// Link returns the page of the link command.
func Link(l Linking) *Page {
	applied := l.Found[l.Method]
	linked := make([]link.Pair, len(l.Pairs))
	for n, pair := range l.Pairs {
		linked[n] = link.Pair{Source: pair.Source.Rescaled(applied.Slope, applied.Intercept), Target: pair.Target}
	}
	methods := &table{Columns: []column{{Name: "Method", Text: true}, {Name: "Slope"}, {Name: "Intercept"}}}
	for _, method := range link.Methods() {
		t, found := l.Found[method]
		name := text(string(method))
		if method == l.Method {
			name.note = "applied"
		} else if !found {
			t, name.note = link.Transformation{Slope: math.NaN(), Intercept: math.NaN()}, "not defined for these items"
		}
		methods.add(name, number(t.Slope, 4), number(t.Intercept, 4))
	}
	p := &Page{title: "Linking report"}
	p.add(section{Heading: "Methods", Tables: []*table{methods},
		Text: []string{"An ability θ becomes slope·θ + intercept on the target scale. Methods that disagree point to common items that have changed."}},
		section{Heading: "Agreement", Charts: l.charts(linked)},
		section{Heading: "Common items", Tables: []*table{l.table(linked)}, Text: []string{fmt.Sprintf(
			"The gap is the distance between an item's two curves after linking, as a share of its maximum score. "+
				"An item with a gap above %.2f has changed: consider listing it under link.exclude.", link.NotableResidual)}})
	return p
}

// difficulty returns an item's b, the mean of its thresholds, or NaN.
func difficulty(it item.Item) float64 { return stat.Mean(link.Difficulties(it), nil) }

func (l Linking) table(linked []link.Pair) *table {
	t := &table{Columns: []column{
		{Name: "Item", Text: true}, {Name: "Target slope", Help: "in logits"}, {Name: "Linked slope", Help: "in logits"},
		{Name: "Target b"}, {Name: "Linked b"}, {Name: "Difference", Help: "linked b less target b"},
		{Name: "Mean gap", Help: "positive: easier in the linked table"}, {Name: "Gap", Help: "root mean square"}, {Name: "Flags", Text: true},
	}}
	for n, pair := range linked {
		residual, target, source := l.Residuals[n], difficulty(pair.Target), difficulty(pair.Source)
		var flags cell
		if residual.Notable() {
			flags.flags = []string{"changed"}
		}
		t.add(text(l.Names[n]), number(link.LogitSlope(pair.Target), 3), number(link.LogitSlope(pair.Source), 3), number(target, 3),
			number(source, 3), number(source-target, 3), number(residual.Mean, 3), number(residual.RMS, 3).markedIf(residual.Notable()), flags)
	}
	return t.withoutEmptyColumns()
}

func (l Linking) charts(linked []link.Pair) []chart {
	agreement := func(title, quantity string, of func(item.Item) float64) chart {
		points := newScatter("changed")
		for n, pair := range linked {
			points.add(l.Names[n], of(pair.Target), of(pair.Source), l.Residuals[n].Notable())
		}
		return chart{Title: title, x: axis{label: "Target " + quantity}, y: axis{label: "Linked " + quantity},
			Note: "Each dot is a common item. One that has not changed lies near the line.", series: points.withDiagonal()}
	}
	abilities := floats.Span(make([]float64, 41), -4, 4)
	total := func(of func(link.Pair) item.Item) []float64 {
		return each(abilities, func(theta float64) float64 {
			return floats.Sum(each(linked, func(pair link.Pair) float64 { return expectedScore(of(pair), theta, l.Guessing) }))
		})
	}
	gaps := newScatter("changed")
	for n, pair := range linked {
		gaps.add(l.Names[n], difficulty(pair.Target), l.Residuals[n].Mean, l.Residuals[n].Notable())
	}
	return []chart{
		agreement("Difficulties", "b", difficulty), agreement("Slopes", "slope", link.LogitSlope),
		{Title: "Expected score on the common items", x: abilityAxis.between(-4, 4), y: axis{label: "Expected score", zero: true},
			Note: "After a good linking the two curves lie on each other.", series: []series{
				{name: "target", shape: line, color: blue, x: abilities, y: total(func(p link.Pair) item.Item { return p.Target })},
				{name: "linked", shape: dashed, color: vermilion, x: abilities, y: total(func(p link.Pair) item.Item { return p.Source })}}},
		{Title: "Residuals", x: axis{label: "Target b"}, y: axis{label: "Mean gap"}, series: gaps.withLevels(0, link.NotableResidual, -link.NotableResidual),
			Note: "Above zero, the item is easier in the linked table than in the target."},
	}
}

func expectedScore(it item.Item, theta, guessing float64) float64 {
	score := 0.0
	for x, p := range it.Probabilities(theta, guessing) {
		score += float64(x) * p
	}
	return score
}
