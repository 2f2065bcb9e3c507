package covariance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// A score is the derivative of one cell's log in one place of the vector.
type score struct {
	place int32
	form  form
	row   uint32 // of that form's table
}

// A form is a way to tabulate scores.
type form int32

const (
	byNode    form = iota // or by term, where the request has a basis for the scores
	byAbility             // for those that are the same at all guessing levels, as a wrong answer's are
	forms
)

// scoreTables hold the scores of items and groups.
type scoreTables struct {
	grid    grid.Grid
	counted *grid.Subset
	byCell  [][]score
	tables  [forms]simd.Table
	probes  probes
}

func newScoreTables(r Request) *scoreTables {
	s := &scoreTables{grid: r.Grid, counted: r.Scores.Counted(), byCell: make([][]score, r.Layout().Cells()), probes: newProbes(r.Grid.Size())}
	s.tables = [forms]simd.Table{byNode: simd.NewTable(0, s.counted.Of(r.Grid).Size()), byAbility: simd.NewTable(0, len(r.Grid.Abilities))}
	return s
}

func (s *scoreTables) add(cell, place int, values []float64) {
	s.probes.add(values)
	own := score{place: int32(place), form: s.formOf(values)}
	own.row = uint32(s.tables[own.form].Len())
	s.byCell[cell] = append(s.byCell[cell], own)
	row := s.tables[own.form].Extend(1).Values
	if own.form == byNode {
		copy(row, s.counted.Pick(s.grid, values))
		return
	}
	for k := range s.grid.Abilities {
		row[k] = values[k*s.grid.Levels]
	}
}

func (s *scoreTables) formOf(values []float64) form {
	const rounding = 1e-13
	for levels := range slices.Chunk(values, s.grid.Levels) {
		if len(levels) == 1 || slices.ContainsFunc(levels, func(value float64) bool { return math.Abs(value-levels[0]) > rounding }) {
			return byNode
		}
	}
	return byAbility
}

// finish puts each score in its place's unit, and in the terms of a basis if there is one.
func (s *scoreTables) finish(units []float64, basis *knots.Basis) {
	for _, own := range slices.Concat(s.byCell...) {
		floats.Scale(1/units[own.place], s.tables[own.form].Row(int(own.row)))
	}
	if basis != nil {
		s.tables[byNode] = basis.ToTerms(s.tables[byNode])
	}
}
