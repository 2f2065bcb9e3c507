package page

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/score"
)

// Information returns the page of the information command: how well a test
// measures at each of the abilities.
func Information(abilities []float64, precision []score.Precision) *Page {
	values := &table{Columns: []column{
		{Name: "θ"}, {Name: "Information I"}, {Name: "Standard error", Help: "1/√I"}, {Name: "Bias", Help: "of the maximum likelihood estimate"},
		{Name: "Υ", Help: "I, modified by the slope of the bias"}, {Name: "Ξ", Help: "1/Ξ bounds the mean squared error"},
	}}
	for k, p := range precision {
		values.add(number(abilities[k], 3), number(p.Information, 3), number(1/math.Sqrt(p.Information), 3),
			number(p.Bias, 3), number(p.Upsilon, 3), number(p.Xi, 3))
	}
	p := &Page{title: "Test information"}
	p.add(section{Heading: "Precision", Charts: precisionCharts(abilities, precision)}, section{Heading: "Values", Tables: []*table{values}})
	return p
}

func precisionCharts(abilities []float64, precision []score.Precision) []chart {
	x := abilityAxis.between(abilities[0], abilities[len(abilities)-1])
	root := func(name string, s series, of func(score.Precision) float64) series {
		s.name, s.x, s.y = name, abilities, each(precision, func(p score.Precision) float64 { return math.Sqrt(of(p)) })
		return s
	}
	information := root("√I", series{shape: line, color: blue}, func(p score.Precision) float64 { return p.Information })
	bias := each(precision, func(p score.Precision) float64 { return p.Bias })
	// Far from the items the bias grows without bound, and Υ has poles.
	highest, widest := 0.0, 0.0
	for k, y := range information.y {
		highest = max(highest, y)
		if drawable(bias[k]) {
			widest = max(widest, math.Abs(bias[k]))
		}
	}
	widest = 1.05 * min(widest, 1)
	return []chart{{
		Title: "Information", x: x, y: axis{label: "Square root of information", to: 1.15 * highest},
		Note: "One over the height is the standard error of a score. Υ and Ξ allow for the bias of the maximum likelihood estimate; " +
			"where they leave I, the usual standard error misleads.",
		series: []series{information,
			root("√Υ", series{shape: line, color: nthColor(4)}, func(p score.Precision) float64 { return p.Upsilon }),
			root("√Ξ", series{shape: dashed, color: ink}, func(p score.Precision) float64 { return p.Xi })},
	}, {
		Title: "Bias of the maximum likelihood estimate", x: x, y: axis{label: "Bias", from: -widest, to: widest},
		Note:   "Above zero, abilities are overestimated on average. The weighted likelihood estimate (wle) removes most of this.",
		series: []series{level(x.from, x.to, 0), {shape: line, color: blue, x: abilities, y: bias}},
	}}
}
