package run

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// releaseDrifted frees drifted anchors and fits again, until none is left. It
// returns the last fit's diagnosis, in which they keep what was found of them.
func (c *calibration) releaseDrifted(ctx context.Context, result *diagnose.Result) (_ *diagnose.Result, err error) {
	c.released = map[int]diagnose.ItemResult{}
	for drifted := worstDrifted(result); drifted != nil; drifted = worstDrifted(result) {
		if len(drifted)+len(c.released) >= c.anchors()-len(drifted) {
			c.warn("too many anchors have drifted to tell which of them hold the scale, so those that remain are not released; check the bank and the keys")
			break
		}
		for _, i := range drifted {
			c.released[i], c.design.Items[i].Held = result.Items[i], nil
		}
		if err := c.fit(ctx); err != nil {
			return nil, err
		}
		if result, err = c.examineFit(ctx); err != nil {
			return nil, err
		}
	}
	for i, before := range c.released {
		now := &result.Items[i]
		now.Displacement, now.RobustZ = before.Displacement, before.RobustZ
		now.Findings = append(now.Findings, before.Findings[slices.IndexFunc(before.Findings, func(f diagnose.Finding) bool { return f.Flag == diagnose.Drift })])
	}
	c.record.Released = c.releasedNames()
	return result, nil
}

// worstDrifted returns the drifted anchors that moved nearly as far as the
// worst. The others may only have been dragged by those.
func worstDrifted(result *diagnose.Result) (drifted []int) {
	worst := 0.0
	for i := range result.Items {
		if it := &result.Items[i]; it.Has(diagnose.Drift) {
			drifted, worst = append(drifted, i), max(worst, math.Abs(it.Displacement))
		}
	}
	return slices.DeleteFunc(drifted, func(i int) bool { return math.Abs(result.Items[i].Displacement) < 0.6*worst })
}

func (c *calibration) releasedNames() (names []string) {
	for _, i := range slices.Sorted(maps.Keys(c.released)) {
		names = append(names, c.items[i].Name)
	}
	return names
}

// scoringTable is the items table as written, but for the released anchors: to
// score with values that are known to be stale would bias every score.
func (c *calibration) scoringTable() *bank.Table {
	if len(c.released) == 0 {
		return c.table
	}
	table := *c.table
	table.Rows = slices.Clone(table.Rows)
	rows := table.Index()
	for i := range c.released {
		row := &table.Rows[rows[c.items[i].Name]]
		row.Fixed, row.Held, row.Parameters = false, nil, nil
		row.SetItem(c.result.Items[i], nil)
	}
	return &table
}
