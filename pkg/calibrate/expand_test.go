package calibrate_test

import (
	"testing"

	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// Without the warps each of these takes more passes.
func TestLongTestsTakeFewPasses(t *testing.T) {
	for name, c := range map[string]struct {
		models          []item.Model
		groups          []grid.Normal
		anchors, passes int
	}{
		"3PL":               {models: []item.Model{item.ThreePL}, passes: 8},
		"personal guessing": {models: []item.Model{item.PersonalGuessing}, passes: 8},
		"a mix, with groups and anchors": {
			models: []item.Model{item.PersonalGuessing, item.ThreePL, item.PersonalGuessing, item.Graded},
			groups: []grid.Normal{{Mean: -0.5, SD: 1}, {Mean: 0.4, SD: 0.8}}, anchors: 5, passes: 9,
		},
	} {
		t.Run(name, func(t *testing.T) {
			items := randomItems(5, 300, c.models...)
			data, design := prepare(draw(items, 3000, c.groups...), c.models...)
			for i := range c.anchors {
				anchor(&design.Items[i], items[i])
			}
			result := fit(t, data, design, calibrate.Options{})
			if passes := len(result.Iterations); passes > c.passes {
				t.Errorf("%d passes, want at most %d", passes, c.passes)
			}
			sameItems(t, result.Items, fit(t, data, design, calibrate.Options{Tolerance: 1e-7}).Items, 1e-5)
		})
	}
}
