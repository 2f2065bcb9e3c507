package covariance_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/covariance"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/mstep"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// A study is simulated answers, and the information pass that their calibration asked for.
type study struct {
	calibrate.Data
	covariance.Request

	shard    *answer.Shard
	patterns *estep.Patterns
}

func (s *study) Inform(ctx context.Context, request covariance.Request) (covariance.Sums, error) {
	s.Request, s.patterns = request, estep.Pack(s.shard, request.Layout())
	return s.Data.Inform(ctx, request)
}

type sample struct {
	simulate.Design

	examinees, groups      int
	weighted, freeGuessing bool
	grid                   grid.Settings
	slope                  float64 // of guessing; with one, a few examinees lie far out
}

func newStudy(t *testing.T, sample sample) study {
	t.Helper()
	sample.Guessing = grid.Guessing{Mean: 0.2, Concentration: 8, Slope: sample.slope}
	sample.Populations = slices.Repeat([]grid.Normal{grid.Standard, {Mean: 0.5, SD: 1.2}}, max(sample.groups/2, 1))
	if sample.slope != 0 {
		sample.Populations = append(slices.Repeat([]grid.Normal{grid.Standard}, 50), grid.Normal{Mean: 6, SD: 1})
	}
	s, random := study{shard: sample.Draw(sample.examinees).Shard}, rand.New(rand.NewPCG(2, 2))
	if sample.slope != 0 {
		s.shard.Group = nil
	}
	for sample.weighted && len(s.shard.Weight) < sample.examinees {
		s.shard.Weight = append(s.shard.Weight, 0.1+1.8*random.Float64())
	}
	var models []item.Model
	for _, it := range sample.Items {
		models = append(models, it.Model)
	}
	var design calibrate.Design
	s.Data, design = calibrate.InMemory(models, s.shard)
	design.Guessing, design.Priors.C = sample.Guessing, mstep.Density{Family: mstep.Beta, First: 4, Second: 16}
	design.Grid = sample.grid
	design.EstimateGuessing = calibrate.GuessingParts{Mean: sample.freeGuessing, Concentration: sample.freeGuessing, Slope: sample.freeGuessing}
	if _, err := calibrate.Fit(t.Context(), &s, design, calibrate.Options{StandardErrors: true}); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s study) estimates() mstep.Estimates {
	return mstep.Estimates{Items: s.Items, Populations: s.Populations, Guessing: s.Guessing}
}

func (s study) gradient(patterns *estep.Patterns, vector []float64) []float64 {
	e := s.Rules.With(s.estimates(), vector)
	request := estep.Request{Items: e.Items, Populations: e.Populations, Grid: s.Grid, Mass: s.Mass}
	if s.Grid.Levels > 1 {
		request.Grid = s.Grid.WithGuessing(e.Guessing, s.Grid.Levels)
	}
	objective := mstep.Objective{Rules: s.Rules, Grid: request.Grid}
	objective.Groups, objective.Items = estep.NewTables(request).Count(patterns).Split(request)
	return objective.Gradient(e)
}

// exact inverts the Hessian that differences of the marginal gradient give.
func (s study) exact(t *testing.T) *mat.Dense {
	t.Helper()
	const h = 1e-5
	vector := s.Rules.Vector(s.estimates())
	information := mat.NewDense(len(vector), len(vector), nil)
	for place := range vector {
		up, down := slices.Clone(vector), slices.Clone(vector)
		up[place], down[place] = up[place]+h, down[place]-h
		row := floats.SubTo(information.RawRowView(place), s.gradient(s.patterns, down), s.gradient(s.patterns, up))
		floats.Scale(1/(2*h), row)
	}
	if err := information.Inverse(information); err != nil {
		t.Fatal(err)
	}
	return information
}

func (s study) errors(t *testing.T) []float64 {
	t.Helper()
	var sums covariance.Sums
	covariance.NewTables(s.Request).Add(&sums, s.patterns)
	matrix, ok := covariance.Invert(s.Request, sums)
	if !ok {
		t.Fatal("the information is not positive definite")
	}
	errors := s.Rules.Vector(s.estimates())
	for place := range errors {
		errors[place] = matrix.Error(place, []float64{1})
	}
	return errors
}

func agree(t *testing.T, got []float64, want func(place int) float64, tolerance float64) {
	t.Helper()
	worst := 0.0
	for place, value := range got {
		worst = max(worst, math.Abs(value/want(place)-1))
	}
	if t.Logf("the worst error is off by %.2g", worst); !(worst <= tolerance) {
		t.Fail()
	}
}

func items(n int, models ...item.Model) []item.Item {
	return itemtest.Mixed(rand.New(rand.NewPCG(1, uint64(n))), n, models...)
}

func TestErrorsMatchTheNumericalHessian(t *testing.T) {
	for name, sample := range map[string]sample{
		"short":               {Items: items(5, item.TwoPL), examinees: 5000},
		"short, guessing":     {Items: items(6, item.PersonalGuessing), examinees: 20000, freeGuessing: true},
		"long 3PL":            {Items: items(28, item.ThreePL), examinees: 4000},
		"very long":           {Items: items(200, item.TwoPL), examinees: 1000},
		"very long, guessing": {Items: items(104, item.PersonalGuessing), examinees: 500},
		"a coarse grid":       {Items: items(150, item.PersonalGuessing), examinees: 1500, grid: grid.Settings{Rule: grid.GaussHermite, Abilities: 21, Levels: 5}},
		"many groups":         {Items: items(30, item.TwoPL), examinees: 6000, groups: 100},
		"groups, guessing":    {Items: items(30, item.PersonalGuessing), examinees: 3000, groups: 20},
		"long LPE":            {Items: items(26, item.LPE), examinees: 6000},
		"every model":         {Items: items(12, item.Models()...), examinees: 4000},
		"scattered":           {Items: items(50, item.TwoPL, item.Graded), Missing: 0.85, examinees: 5000},
		"guessing is free":    {Items: items(26, item.PersonalGuessing), examinees: 6000, freeGuessing: true},
		"guessing is given":   {Items: items(26, item.PersonalGuessing), examinees: 2000},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t, sample)
			exact := s.exact(t)
			agree(t, s.errors(t), func(place int) float64 { return math.Sqrt(exact.At(place, place)) }, 0.01)
		})
	}
}

func TestErrorsHoldForTheAblestWhereGuessingSlopes(t *testing.T) {
	for _, length := range []int{60, 150} { // the longer has a basis
		s := newStudy(t, sample{Items: items(length, item.PersonalGuessing), examinees: 72000 / length, slope: 0.8})
		if (s.Basis != nil) != (length > 100) {
			t.Errorf("%d items: basis %v", length, s.Basis != nil)
		}
		exact := s.exact(t)
		agree(t, s.errors(t), func(place int) float64 { return math.Sqrt(exact.At(place, place)) }, 0.002)
	}
}

func TestWeightedErrorsAreTheSandwich(t *testing.T) {
	s := newStudy(t, sample{Items: items(8, item.TwoPL, item.GPCM), examinees: 1500, weighted: true})
	vector, answers := s.Rules.Vector(s.estimates()), s.shard.ByExaminee()
	meat := mat.NewSymDense(len(vector), nil)
	for j, weight := range s.shard.Weight {
		var row []int
		for _, a := range answers.Of(j) {
			row = append(row, int(a.Category))
		}
		one := answer.FromRows([][]int{row})
		one.Group = s.shard.Group[j:][:1]
		meat.SymRankOne(meat, weight*weight, mat.NewVecDense(len(vector), s.gradient(estep.Pack(one, s.Layout()), vector)))
	}
	var sandwich mat.Dense
	bread := s.exact(t)
	sandwich.Product(bread, meat, bread)
	agree(t, s.errors(t), func(place int) float64 { return math.Sqrt(sandwich.At(place, place)) }, 0.001)
}

func TestLargeBankMethodIsCloseToTheWholeMatrix(t *testing.T) {
	var chain [][]int // each booklet shares half of its items with the next
	for first := 0; first+20 <= 160; first += 10 {
		chain = append(chain, nil)
		for i := range 20 {
			chain[len(chain)-1] = append(chain[len(chain)-1], first+i)
		}
	}
	for name, sample := range map[string]sample{
		"scattered": {Items: items(150, item.TwoPL, item.Graded), Missing: 0.8, examinees: 6000},
		"chain":     {Items: items(160, item.TwoPL), Booklets: chain, examinees: 9000},
		"weighted":  {Items: items(150, item.TwoPL), Missing: 0.8, examinees: 6000, weighted: true},
		"groups":    {Items: items(100, item.TwoPL), Missing: 0.6, examinees: 6000, groups: 60},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t, sample)
			whole, usual := s.errors(t), *covariance.MostForWholeMatrix
			*covariance.MostForWholeMatrix = 0
			defer func() { *covariance.MostForWholeMatrix = usual }()
			agree(t, s.errors(t), func(place int) float64 { return whole[place] }, 0.02)
		})
	}
}
