package work

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func TestCountsTravelWhole(t *testing.T) {
	items := itemtest.Mixed(rand.New(rand.NewPCG(4, 1)), 9, item.Graded)
	request := estep.Request{Items: items, Populations: []grid.Normal{grid.Standard}, Grid: grid.Even(-4, 4, 9), Mass: 50, Sampling: []float64{1}}
	want := estep.NewTables(request).Count(estep.Pack(simulate.Design{Items: items, Missing: 0.1, Seed: 4}.Draw(50).Shard, request.Layout()))
	data, err := appendEncoded(nil, &want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := decode[estep.Counts](data); err != nil || len(got.Forms) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("other counts arrived, or %v", err)
	}
	if _, err := decode[estep.Counts](data[:len(data)-1]); err == nil {
		t.Error("counts that were cut short are accepted")
	}
}
