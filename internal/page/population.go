package page

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/link"
	"github.com/thetagrid/thetagrid/pkg/score"
)

func (c *calibration) abilityAxis() axis { return abilityAxis.between(c.from, c.to) }

// shares returns counts as shares of their total.
func shares(counts []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(counts)), 1/floats.Sum(counts), counts)
}

// testSection describes the scored items as one test.
func (c *calibration) testSection() section {
	var items []item.Item
	slopes := newScatter("flagged")
	for _, e := range c.fitted {
		slopes.add(e.Name, min(max(difficulty(e.curves), c.from-1), c.to+1), link.LogitSlope(e.curves), len(e.Flags) > 0)
		if e.Use == bank.Score {
			items = append(items, e.curves)
		}
	}
	s := section{Heading: "The test", Charts: []chart{c.abilityMap(items), {
		Title: "Slope against difficulty", x: axis{label: "Difficulty b"}, y: axis{label: "Slope in logits", zero: true}, series: slopes.over(),
		Note: "Each dot is an item. The higher it lies, the more it tells about abilities near its difficulty. Extreme difficulties are drawn at the edge.",
	}}}
	if len(items) == 0 {
		return s
	}
	abilities := floats.Span(make([]float64, 61), c.from, c.to)
	precision := make([]score.Precision, len(abilities))
	for k, theta := range abilities {
		precision[k] = score.PrecisionAt(items, theta, c.Fit.Guessing.MeanAt(theta))
	}
	s.Charts = append(s.Charts, precisionCharts(abilities, precision)...)
	if !c.Diagnosis.FixedForm {
		s.Text = []string{"Information and bias are those of all scored items together. Examinees answered only some of them, so their scores are less precise."}
	}
	return s
}

// abilityMap sets the examinees above the items, on one scale.
func (c *calibration) abilityMap(items []item.Item) chart {
	middles := c.Diagnosis.Examinees.Abilities
	first, width, counts := middles[0], middles[1]-middles[0], make([]float64, len(middles))
	for _, it := range items {
		for _, b := range link.Difficulties(it) {
			counts[int(math.Round((min(max(b, first), middles[len(middles)-1])-first)/width))]++
		}
	}
	below := shares(counts)
	floats.Scale(-1, below)
	return chart{Title: "Abilities against difficulties", x: abilityAxis,
		y:    axis{label: "Share", ticks: func(share float64) string { return percent(math.Abs(share)) }},
		Note: "The test measures best where the items lie under the examinees. Each threshold counts as a difficulty, and the outer bars take all that lies beyond.",
		series: []series{{name: "examinees' scores", shape: bars, color: blue, x: middles, y: shares(c.Diagnosis.Examinees.Mass)},
			{name: "items' difficulties", shape: bars, color: nthColor(4), x: middles, y: below}}}
}

func (c *calibration) guessingSection() section {
	histogram, guessing := c.Diagnosis.Examinees, c.Fit.Guessing
	if histogram.Joint == nil {
		return section{}
	}
	levels, most := make([]float64, len(histogram.Guessing)), 0.0
	for _, row := range histogram.Joint {
		floats.Add(levels, row)
		most = max(most, floats.Max(row))
	}
	cloud := series{name: "examinees", shape: dots, color: blue}
	for k, row := range histogram.Joint {
		for l, mass := range row {
			if mass > most/200 {
				cloud.point(histogram.Abilities[k], histogram.Guessing[l])
				cloud.sizes = append(cloud.sizes, mass/most)
			}
		}
	}
	population, top := guessingShares(guessing, c.Fit.Pooled, histogram.Guessing), 0.0
	for l, share := range population {
		if share > 0.001 {
			top = min(1, math.Ceil(10*histogram.Guessing[l])/10)
		}
	}
	abilities, level := floats.Span(make([]float64, 31), c.from, c.to), axis{label: "Guessing level ϑ", to: top}
	return section{Heading: "Guessing", Text: []string{"An examinee's guessing level is their chance of getting an item right that they do not know."}, Charts: []chart{
		{Title: "Guessing levels", x: level, y: axis{label: "Share", zero: true, ticks: percent},
			Note: "One test says little about one person's level, so the estimates lie closer together than the levels themselves.",
			series: []series{{name: "estimates", shape: bars, color: blue, x: histogram.Guessing, y: shares(levels)},
				{name: "population", shape: line, color: vermilion, x: histogram.Guessing, y: population}}},
		{Title: "Guessing against ability", x: c.abilityAxis(), y: axis{label: level.label},
			Note:   "A dot's area is the number of examinees with those estimates. Right answers raise both estimates, so the dots climb even where the levels themselves do not: the line says whether they do.",
			series: []series{cloud, {name: "population mean", shape: line, color: vermilion, x: abilities, y: each(abilities, guessing.MeanAt)}}},
	}}
}

// guessingShares returns the population's share in each of some equal bins of ϑ.
func guessingShares(guessing grid.Guessing, population grid.Normal, middles []float64) []float64 {
	nodes, half := grid.Hermite(population, 11), (middles[1]-middles[0])/2
	result := make([]float64, len(middles))
	for k, weight := range nodes.Weights(population) {
		mean := min(max(guessing.MeanAt(nodes.Abilities[k]), 1e-9), 1-1e-9)
		beta := distuv.Beta{Alpha: mean * guessing.Concentration, Beta: (1 - mean) * guessing.Concentration}
		for l, middle := range middles {
			result[l] += weight * (beta.CDF(middle+half) - beta.CDF(middle-half))
		}
	}
	return result
}

func (c *calibration) groupsSection() section {
	groups := slices.DeleteFunc(slices.Clone(c.Groups.Rows), func(g bank.Group) bool { return g.Name == bank.Pooled })
	if len(groups) < 2 {
		return section{}
	}
	t := &table{Columns: []column{{Name: "Group", Text: true}, {Name: "Examinees"}, {Name: "Mean"}, {Name: "SD"}}}
	for _, g := range c.Groups.Rows {
		t.add(text(g.Name), number(g.Examinees, 0), estimate(g.Mean.Value, g.Mean.SE, 3), estimate(g.SD.Value, g.SD.SE, 3))
	}
	ranked := slices.SortedStableFunc(slices.Values(groups), func(a, b bank.Group) int { return cmp.Compare(a.Mean.Value, b.Mean.Value) })
	means := series{shape: dots, color: blue}
	for rank, g := range ranked {
		means.point(float64(rank+1), g.Mean.Value)
		means.errors, means.labels = append(means.errors, 1.96*g.Mean.SE), append(means.labels, g.Name)
	}
	densities := chart{Title: "Distributions of ability", x: c.abilityAxis(), y: axis{label: "Density", zero: true}}
	if len(groups) > len(palette) {
		groups = []bank.Group{ranked[0], ranked[len(ranked)/2], ranked[len(ranked)-1]}
		densities.Note = "The groups with the lowest, the middle and the highest mean."
	}
	abilities := floats.Span(make([]float64, 81), c.from, c.to)
	for n, g := range groups {
		curve := nthLine(n, g.Name)
		curve.x, curve.y = abilities, each(abilities, distuv.Normal{Mu: g.Mean.Value, Sigma: g.SD.Value}.Prob)
		densities.series = append(densities.series, curve)
	}
	return section{Heading: "Groups", Tables: []*table{t}, Charts: []chart{densities, {
		Title: "Means", x: axis{label: "Groups, by mean", whole: true, from: 0.5, to: float64(len(ranked)) + 0.7}, y: axis{label: "Mean ability"},
		series: []series{means}, Note: "With 95% intervals. A group whose mean is held has none."}}}
}
