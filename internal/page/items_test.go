package page

import (
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/item"
)

func TestEveryModelsOwnParameterHasAColumn(t *testing.T) {
	for _, model := range item.Models() {
		shape := model.Traits().Shape
		if shape != nil && !slices.ContainsFunc(parameterColumns(), func(c itemColumn) bool { return c.Name == shape.Name && c.Help != "" }) {
			t.Errorf("the table of items does not explain %s of %s", shape.Name, model.Traits().Name)
		}
	}
}
