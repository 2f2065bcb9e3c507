package calibrate_test

import (
	"context"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// watchedData counts the passes that are made at knots.
type watchedData struct {
	calibrate.Data
	atKnots int
}

func (w *watchedData) Count(ctx context.Context, request estep.Request) (estep.Counts, error) {
	if request.Basis != nil {
		w.atKnots++
	}
	return w.Data.Count(ctx, request)
}

func TestLongTestsEndAsOnTheWholeGrid(t *testing.T) {
	for _, c := range []struct {
		name     string
		model    item.Model
		length   int
		guessing calibrate.GuessingParts
	}{
		{name: "personal guessing", model: item.PersonalGuessing, length: 160},
		{name: "its distribution too", model: item.PersonalGuessing, length: 120, guessing: calibrate.GuessingParts{Mean: true, Concentration: true}},
		{name: "graded", model: item.Graded, length: 500},
	} {
		t.Run(c.name, func(t *testing.T) {
			items := randomItems(4, c.length, c.model)
			for n := range items[0].Coefficients { // one item unlike the rest
				items[0].Coefficients[n] *= 2.5
			}
			data, design := prepare(draw(items, 1500), c.model)
			design.EstimateGuessing = c.guessing
			watched, options := &watchedData{Data: data}, calibrate.Options{StandardErrors: c.model == item.PersonalGuessing}
			got := fit(t, watched, design, options)
			if watched.atKnots == 0 {
				t.Fatal("no pass was made at knots")
			}
			design.Grid = grid.Settings{Rule: grid.EvenSpacing, Abilities: len(got.Grid.Abilities), Levels: got.Grid.Levels}
			options.Tolerance = 1e-7
			want := fit(t, data, design, options)
			sameItems(t, got.Items, want.Items, 1e-5)
			near(t, "log-likelihood", got.LogLikelihood, want.LogLikelihood, 2e-3)
			near(t, "guessing concentration", got.Guessing.Concentration, want.Guessing.Concentration, 1e-4)
			for i := 0; options.StandardErrors && i < len(items); i++ {
				for p, e := range want.Errors.Items[i] {
					near(t, "standard error", got.Errors.Items[i][p], e, 1e-4*e)
				}
			}
		})
	}
}
