package run

import (
	"context"
	"slices"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/link"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// tie keeps the items table on one scale. A fit that holds nothing has a scale of its
// own, while rows that pass through have the bank's. So the fit is linked to the bank,
// through the banked items that it has estimated again.
func (c *calibration) tie(context.Context) error {
	var passing []string
	banked := false
	for _, it := range c.book.Items {
		if _, calibrated := it.Row.Item(); calibrated && !it.InPlay {
			passing, banked = append(passing, it.Name), banked || it.Row.Banked()
		}
	}
	if passing == nil || slices.ContainsFunc(c.design.Items, holdsScale) {
		return nil
	}
	if !banked {
		c.warn("%s keep their given parameters, but nothing ties this run to their scale; mark some items fixed, or set model.fix to given", report.Names(passing))
		return nil
	}
	common := c.estimatedAgain()
	t, err := common.Solve(link.StockingLord)
	if err != nil {
		return problem.New("these answers share too few items with the bank to be put on its scale; it also holds "+report.Names(passing),
			"add answers to some of the bank's items, or calibrate these without the bank")
	}
	rescale(c.result, t)
	c.tied = len(common.Pairs)
	return nil
}

// holdsScale reports whether a slope or a difficulty of the item is held.
func holdsScale(it calibrate.Item) bool {
	shape := it.Model.Traits().Shape
	return slices.ContainsFunc(it.Held, func(name string) bool { return shape == nil || name != shape.Name })
}

// estimatedAgain pairs the estimates with what the bank had for the same items.
func (c *calibration) estimatedAgain() link.Common {
	common := link.Common{Guessing: c.result.Guessing.Mean}
	for i, it := range c.items {
		estimate := c.result.Items[i]
		common.UnitSlope = common.UnitSlope || estimate.Model.Traits().UnitSlope
		if given, _ := it.Row.Item(); it.Row.Banked() && !recoded(it) {
			common.Pairs = append(common.Pairs, link.Pair{Source: estimate, Target: given})
		}
	}
	return common
}

// rescale moves a fit to another scale. Its errors take the transformation as exact.
func rescale(fit *calibrate.Result, t link.Transformation) {
	if errors := fit.Errors; errors != nil {
		for i, it := range fit.Items {
			var row bank.Row
			row.SetItem(it, errors.Items[i])
			row.Rescale(t.Slope, t.Intercept)
			errors.Items[i] = mapped(row.Parameters, func(p bank.Parameter) float64 { return p.SE })
		}
		for g, population := range errors.Populations {
			errors.Populations[g] = population.Rescaled(t.Slope, 0)
		}
		errors.Pooled = errors.Pooled.Rescaled(t.Slope, 0)
		if fit.Guessing.Slope != 0 { // the mean level is that at θ = 0, which moves
			errors.Guessing.Mean, errors.Guessing.Slope = 0, errors.Guessing.Slope/t.Slope
		}
	}
	fit.Estimates, fit.Pooled = fit.Rescaled(t.Slope, t.Intercept), fit.Pooled.Rescaled(t.Slope, t.Intercept)
}
