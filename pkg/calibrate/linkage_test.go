package calibrate_test

import (
	"testing"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// vertical returns the answers of some grades, each of which shares half of its items with the next.
func vertical(model item.Model, grades, half int) *answer.Shard {
	design := simulate.Design{Items: randomItems(1, (grades+1)*half, model), Seed: 1}
	for grade := range grades {
		design.Populations = append(design.Populations, grid.Normal{Mean: 0.15 * float64(grade), SD: 1})
	}
	shard := design.Draw(1500 * grades).Shard
	for i, all := range shard.Columns {
		taken := answer.Column{Item: i}
		for j, category := range all.Categories {
			if grade := shard.GroupOf(j); i/half == grade || i/half == grade+1 {
				taken.Rows, taken.Categories = append(taken.Rows, int32(j)), append(taken.Categories, category)
			}
		}
		shard.Columns[i] = taken
	}
	return shard
}

// Without the linkage these take from 15 to 80 passes.
func TestLooselyLinkedDesignsTakeFewPasses(t *testing.T) {
	for name, c := range map[string]struct {
		model                 item.Model
		grades, half, anchors int
		passes                int
	}{
		"vertical scale":       {item.TwoPL, 12, 15, 0, 14},
		"vertical Rasch scale": {item.Rasch, 12, 15, 0, 10},
		"anchored at one end":  {item.GPCM, 6, 10, 5, 14},
		"a few anchors":        {item.TwoPL, 1, 30, 5, 9},
	} {
		t.Run(name, func(t *testing.T) {
			data, design := prepare(vertical(c.model, c.grades, c.half), c.model)
			for i, anchor := range randomItems(1, (c.grades+1)*c.half, c.model)[:c.anchors] {
				for _, p := range anchor.Parameters() {
					design.Items[i].Given, design.Items[i].Held = append(design.Items[i].Given, p), append(design.Items[i].Held, p.Name)
				}
			}
			result := fit(t, data, design, calibrate.Options{})
			if passes := len(result.Iterations); passes > c.passes {
				t.Errorf("%d passes, want at most %d", passes, c.passes)
			}
			sameItems(t, result.Items, fit(t, data, design, calibrate.Options{Tolerance: 1e-7}).Items, 1e-5)
		})
	}
}
