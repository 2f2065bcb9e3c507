package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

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
