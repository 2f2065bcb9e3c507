package covariance

import (
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// A Request is an E-step's, with the rules that say what is free.
type Request struct {
	estep.Request

	Rules    mstep.Rules
	Guessing grid.Guessing
	Slowness float64 // 1/(1 − the rate of plain EM), as far as it is known
	Footing  float64 // the share of the data that fixes the scale
	Weighted bool    // the shards hold sampling weights, so the errors are a sandwich
	// Scores, if not nil, spans the scores of items and groups in fewer terms than a posterior has nodes.
	Scores *knots.Basis
}

func (r Request) estimates() mstep.Estimates {
	return mstep.Estimates{Items: r.Items, Populations: r.Populations, Guessing: r.Guessing}
}

// looseScale reports whether the scale, or a part of it, rests on little of the data. Nearly all
// information along it is then missing, and the little that polynomials leave out would swamp the rest.
func (r Request) looseScale() bool {
	least := 0.15
	if r.Grid.Levels > 1 { // they leave out more
		least = 0.75
	}
	return r.Footing < least || r.Slowness > slowFit
}

// A space is the vector of free estimates. All sums are in units in which no
// examinee's score passes 1, so that one fixed point suits them all.
type space struct {
	offsets          []int
	size             int
	groups, guessing int       // where the groups start, and the guessing block
	units            []float64 // by place: the largest score
	block            []int32   // by place: where its block starts
	coarse           *coarse   // nil where the whole matrix is kept
}

// mostForWholeMatrix is the most estimates whose whole matrix is summed and inverted.
var mostForWholeMatrix = 1600

func newSpace(r Request, visit func(cell, place int, values []float64)) space {
	s := space{offsets: r.Rules.Offsets()}
	s.size, s.guessing = s.offsets[len(s.offsets)-1], s.offsets[len(s.offsets)-2]
	s.groups = s.offsets[len(r.Items)]
	for block, high := range s.offsets[1:] {
		for len(s.block) < high {
			s.block = append(s.block, int32(s.offsets[block]))
		}
	}
	s.units = make([]float64, s.size)
	r.Rules.Scores(r.estimates(), r.Grid, func(cell, place int, values []float64) {
		if largest := max(floats.Max(values), -floats.Min(values)); place < s.guessing {
			s.units[place] = max(s.units[place], largest)
		} else { // every answer adds to it
			s.units[place] += largest
		}
		visit(cell, place, values)
	})
	for place, unit := range s.units {
		s.units[place] = max(unit, 1e-3)
	}
	if s.size > mostForWholeMatrix {
		s.coarse = newCoarse(r, s)
	}
	return s
}

// Tables hold the complete-data scores of every cell. They serve many goroutines.
type Tables struct {
	space

	request Request
	estep   *estep.Tables
	scores  *scoreTables
	// Every answer adds to the scores of the guessing distribution, so each of its
	// places has a table by cell, to be summed before it is projected.
	shared []simd.Table
	// exact holds those and, where the scale is loose, the scores along its shift and stretch.
	exact []simd.Table

	accumulators sync.Pool // empty ones, which can be large
}

// NewTables works out the tables of a pass.
func NewTables(request Request) *Tables {
	t := &Tables{request: request, estep: estep.NewTables(request.Request), scores: newScoreTables(request)}
	var along [][]float64
	if request.looseScale() {
		shift, stretch := request.Rules.ScaleDirections(request.estimates())
		along = [][]float64{shift, stretch}
	}
	for range len(request.Rules.Guessing.Free) + len(along) {
		t.exact = append(t.exact, simd.NewTable(request.Layout().Cells(), request.Grid.Size()))
	}
	t.shared = t.exact[:len(request.Rules.Guessing.Free)]
	offsets := request.Rules.Offsets()
	t.space = newSpace(request, func(cell, place int, values []float64) {
		for n, direction := range along {
			floats.AddScaled(t.exact[len(t.shared)+n].Row(cell)[:len(values)], direction[place], values)
		}
		if n := place - offsets[len(offsets)-2]; n >= 0 {
			copy(t.shared[n].Row(cell), values)
		} else {
			t.scores.add(cell, place, values)
		}
	})
	t.accumulators.New = func() any { return t.newAccumulator() }
	t.scores.finish(t.units, request.Scores)
	for n, table := range t.shared {
		floats.Scale(1/t.units[t.guessing+n], table.Values)
	}
	return t
}
