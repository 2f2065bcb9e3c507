package bank_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestRescaleKeepsTheCurves(t *testing.T) {
	for _, it := range itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), 48, item.Models()...) {
		slope := 1.25
		if it.Model.Traits().UnitSlope {
			slope = 1
		}
		table := bank.Table{Rows: []bank.Row{bank.NewRow("q", it)}}
		table.Rescale(slope, -0.5)
		moved, ok := table.Rows[0].Item()
		if !ok || !slices.EqualFunc(moved.Probabilities(slope*0.7-0.5, 0.2), it.Probabilities(0.7, 0.2), near) {
			t.Errorf("%s: %v became %v", it.Model.Traits().Name, it, moved)
		}
	}
}

func TestRescaleMovesErrors(t *testing.T) {
	table := mustRead(t, "item,model,D,a,se_a,b,se_b,c,se_c\nq1,3pl,1,1,0.1,1,0.2,0.2,0.03", bank.Defaults{})
	table.Rescale(2, 1)
	want := []bank.Parameter{{Name: "a", Value: 0.5, SE: 0.05}, {Name: "b", Value: 3, SE: 0.4}, {Name: "c", Value: 0.2, SE: 0.03}}
	if got := table.Rows[0].Parameters; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRescaleMovesPopulations(t *testing.T) {
	groups, err := readGroups(t, sample(t, "groups.csv"))
	if err != nil {
		t.Fatal(err)
	}
	before, _ := groups.Guessing()
	groups.Rescale(2, 1)
	after, _ := groups.Guessing()
	south := groups.Rows[1]
	if south.Mean != (bank.Estimate{Value: 2.2, SE: 0.1}) || south.SD != (bank.Estimate{Value: 2.6, SE: 0.08}) ||
		south.GuessingSlope.SE != 0.01 || south.GuessingMean.SE != 0 || !near(after.MeanAt(2*0.7+1), before.MeanAt(0.7)) {
		t.Errorf("got %+v", south)
	}
}
