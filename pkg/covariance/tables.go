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

// A Request is an E-step's, on all guessing levels, with the rules that say what is free.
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

// needsExactScale reports whether polynomials miss too much of the scores along the scale. Where
// it, or a part of it, rests on little of the data, nearly all information along it is missing,
// and the little that they leave out would swamp the rest. Where guessing rises with ability,
// the ablest have posteriors that they fit badly.
func (r Request) needsExactScale() bool {
	least := 0.15
	if r.Grid.Levels > 1 { // they leave out more
		least = 0.75
	}
	return r.Footing < least || r.Slowness > slowFit || r.guessingSlopes()
}

func (r Request) guessingSlopes() bool { return r.Grid.Levels > 1 && r.Guessing.Slope != 0 }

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
	// scale has such tables, in the form [byNode], for the scale's shift and stretch, if the request needs them.
	scale []simd.Table

	accumulators sync.Pool // empty ones, which can be large
}

// NewTables works out the tables of a pass.
func NewTables(request Request) *Tables {
	t := &Tables{request: request, estep: estep.NewTables(request.Request), scores: newScoreTables(request)}
	var along [][]float64
	if request.needsExactScale() {
		shift, stretch := request.Rules.ScaleDirections(request.estimates())
		along = [][]float64{shift, stretch}
	}
	cells := request.Layout().Cells()
	for range request.Rules.Guessing.Free {
		t.shared = append(t.shared, simd.NewTable(cells, request.Grid.Size()))
	}
	for range along {
		t.scale = append(t.scale, simd.NewTable(cells, t.scores.tables[byNode].Stride))
	}
	offsets := request.Rules.Offsets()
	t.space = newSpace(request, func(cell, place int, values []float64) {
		if n := place - offsets[len(offsets)-2]; n >= 0 {
			copy(t.shared[n].Row(cell), values)
			return
		}
		t.scores.add(cell, place, values)
		for n, direction := range along {
			picked := request.Scores.Counted().Pick(request.Grid, values)
			floats.AddScaled(t.scale[n].Row(cell)[:len(picked)], direction[place], picked)
		}
	})
	t.accumulators.New = func() any { return t.newAccumulator() }
	t.scores.finish(t.units, request.Scores)
	for n, table := range t.shared {
		floats.Scale(1/t.units[t.guessing+n], table.Values)
	}
	for n := 0; n < len(t.scale) && request.Scores != nil; n++ {
		t.scale[n] = request.Scores.ToTerms(t.scale[n])
	}
	return t
}

// exact returns how many of an examinee's totals take the place of polynomials.
func (t *Tables) exact() int { return len(t.shared) + len(t.scale) }
