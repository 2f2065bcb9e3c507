package estep_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
)

// A design says whether examinee j is shown item i.
type design func(random *rand.Rand, j, i int) bool

var designs = map[string]design{
	"complete":  func(*rand.Rand, int, int) bool { return true },
	"holes":     func(random *rand.Rand, _, i int) bool { return i%7 == 0 || random.Float64() > 0.1 },
	"scattered": func(random *rand.Rand, _, _ int) bool { return random.Float64() < 0.1 },
	"booklets":  func(_ *rand.Rand, j, i int) bool { return (i+j)%4 < 2 },
	"booklets with holes": func(random *rand.Rand, j, i int) bool {
		return (i/6+j)%4 < 2 && random.Float64() > 0.05
	},
}

func draw(random *rand.Rand, items []item.Item, examinees int, shown design) [][]int {
	rows := make([][]int, examinees)
	for j := range rows {
		theta := random.NormFloat64()
		rows[j] = slices.Repeat([]int{answer.Missing}, len(items))
		for i, it := range items {
			if shown(random, j, i) {
				p, u := it.Probabilities(theta, 0.2), random.Float64()
				for rows[j][i] = 0; u > p[rows[j][i]] && rows[j][i] < len(p)-1; rows[j][i]++ {
					u -= p[rows[j][i]]
				}
			}
		}
	}
	return rows
}

// literal transcribes eq. 11–12 of Christov and Tsvetkov, for any categories.
func literal(request estep.Request, shard *answer.Shard, rows [][]int) (cells []float64, logLikelihood float64) {
	g, layout := request.Grid, request.Layout()
	if g.Guessing == nil {
		g = g.WithGuessing(grid.ChanceGuessing(2), 1)
	}
	p := make([][][]float64, g.Size())
	for n := range p {
		for _, it := range request.Items {
			p[n] = append(p[n], it.Probabilities(g.Abilities[n/g.Levels], g.Guessing[n]))
		}
	}
	cells = make([]float64, layout.Cells()*g.Size())
	for j, row := range rows {
		w := g.Weights(request.Populations[shard.GroupOf(j)])
		joint, marginal := make([]float64, g.Size()), 0.0
		for n := range joint {
			joint[n] = w[n/g.Levels] * g.GuessingWeights[n]
			for i, u := range row {
				if u != answer.Missing {
					joint[n] *= p[n][i][u]
				}
			}
			marginal += joint[n]
		}
		logLikelihood += shard.Mass(j) * math.Log(marginal)
		for n := range joint {
			cells[shard.GroupOf(j)*g.Size()+n] += shard.Mass(j) * joint[n] / marginal
			for i, u := range row {
				if u != answer.Missing {
					cells[layout.Cell(i, u)*g.Size()+n] += shard.Mass(j) * joint[n] / marginal
				}
			}
		}
	}
	return cells, logLikelihood
}

func TestCountsMatchTheLiteralEquations(t *testing.T) {
	for name, shown := range designs {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(10) {
				random := rand.New(rand.NewPCG(seed, 1))
				models := [][]item.Model{{item.PersonalGuessing}, item.Models(), {item.Graded}}[seed%3]
				request := estep.Request{
					Items:       itemtest.Mixed(random, 1+random.IntN(40), models...),
					Populations: []grid.Normal{grid.Standard, {Mean: 0.5, SD: 1.3}, {Mean: -1, SD: 0.7}},
					Grid:        grid.Hermite(grid.Standard, 2+random.IntN(20)).WithGuessing(grid.Guessing{Mean: 0.2, Concentration: 20, Slope: -0.3}, 1+random.IntN(5)),
					Mass:        1e5,
				}
				if seed%3 == 2 { // one peak on an even grid, where not every node is evaluated
					request.Grid = grid.Even(-7, 7, 90)
				}
				rows := draw(random, request.Items, []int{1, 37, 700, 4000}[seed%4], shown)
				shard := answer.FromRows(rows)
				for range len(rows) * int(seed%2) {
					shard.Group = append(shard.Group, uint16(random.IntN(3)))
					shard.Frequency = append(shard.Frequency, float64(random.IntN(4)))
					shard.Weight = append(shard.Weight, 2*random.Float64())
				}
				matchLiteral(t, request, shard, rows)
			}
		})
	}
}

func matchLiteral(t *testing.T, request estep.Request, shard *answer.Shard, rows [][]int) {
	t.Helper()
	got := estep.NewTables(request).Count(estep.Pack(shard, request.Layout()))
	cells, logLikelihood := literal(request, shard, rows)
	tolerance := 1e-9 * float64(len(rows)+10)
	if !(math.Abs(got.LogLikelihood()-logLikelihood) <= tolerance) {
		t.Fatalf("%d examinees: log-likelihood %.12g, want %.12g", len(rows), got.LogLikelihood(), logLikelihood)
	}
	for n, want := range cells {
		if !(math.Abs(got.Cells.At(n)-want) <= tolerance) {
			t.Fatalf("%d examinees: count %d is %.12g, want %.12g", len(rows), n, got.Cells.At(n), want)
		}
	}
}

func TestLargeTablesMatchTheLiteralEquations(t *testing.T) {
	guessing := grid.Guessing{Mean: 0.2, Concentration: 20, Slope: -0.3}
	for name, c := range map[string]struct {
		models           []item.Model
		items, examinees int
		grid             grid.Grid
		design           string
	}{
		"sections":        {[]item.Model{item.TwoPL, item.ThreePL}, 800, 900, grid.Even(-6, 6, 99), "complete"},
		"sparse sections": {item.Models(), 700, 1500, grid.Even(-6, 6, 30).WithGuessing(guessing, 2), "booklets with holes"},
		"strips and runs": {[]item.Model{item.PersonalGuessing}, 200, 150, grid.Even(-6, 6, 45).WithGuessing(guessing, 35), "holes"},
		"rounds":          {[]item.Model{item.PersonalGuessing, item.Graded}, 14, 3000, grid.Hermite(grid.Standard, 60).WithGuessing(guessing, 40), "complete"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 1))
			request := estep.Request{
				Items: itemtest.Mixed(random, c.items, c.models...), Populations: []grid.Normal{grid.Standard, {Mean: 1, SD: 0.3}}, Grid: c.grid, Mass: 1e4,
			}
			rows := draw(random, request.Items, c.examinees, designs[c.design])
			shard := answer.FromRows(rows)
			for j := range rows {
				shard.Group = append(shard.Group, uint16(j%2))
			}
			matchLiteral(t, request, shard, rows)
		})
	}
}

// Steep items of both signs, all answered right, give a narrow peak far from where the
// other answers point. It is the highest, and lies between the abilities of the screen.
func TestNoPeakSlipsThroughTheScreen(t *testing.T) {
	for seed := range uint64(10) {
		peak := 1.5 + rand.New(rand.NewPCG(seed, 2)).Float64()
		threePL := func(a, b float64) item.Item {
			return item.Item{Model: item.ThreePL, D: 1, Categories: 2, Coefficients: []float64{a, -a * b, -3}}
		}
		request := estep.Request{Populations: []grid.Normal{grid.Standard}, Grid: grid.Even(-4, 4, 3000), Mass: 1}
		request.Items = slices.Repeat([]item.Item{threePL(900, peak-0.005), threePL(-900, peak+0.005), threePL(1, 0), threePL(-1, 0)}, 50)
		row, cells := slices.Repeat([]int{1}, len(request.Items)), []uint16{0}
		for i := range row {
			cells = append(cells, uint16(request.Layout().Cell(i, 1)))
		}
		got, want, tables := make([]float64, 3000), make([]float64, 3000), estep.NewTables(request)
		into := func(shares []float64) func(*estep.Batch) {
			return func(b *estep.Batch) {
				weights, total := b.Posterior(0)
				floats.ScaleTo(shares[b.Low:b.High], 1/total, weights)
			}
		}
		tables.Walk(estep.Pack(answer.FromRows([][]int{row}), request.Layout()), into(got))
		tables.WalkOne(cells, into(want))
		if gap := floats.Distance(got, want, math.Inf(1)); !(gap < 1e-9) {
			t.Errorf("seed %d: the posterior is off by %g", seed, gap)
		}
	}
}

func TestEveryExamineeFindsTheirPattern(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	items := itemtest.Mixed(random, 7, item.TwoPL, item.Graded)
	for name, shown := range designs {
		rows, layout := draw(random, items, 3000, shown), estep.LayoutOf(1, items)
		patterns := estep.Pack(answer.FromRows(rows), layout)
		for j, row := range rows {
			want := []uint16{0}
			for i, u := range row {
				if u != answer.Missing {
					want = append(want, uint16(layout.Cell(i, u)))
				}
			}
			if got := patterns.AppendCells(nil, int(patterns.Of[j])); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Fatalf("%s, examinee %d: cells %v, want %v", name, j, got, want)
			}
		}
		if patterns.Len() > len(rows)*9/10 {
			t.Errorf("%s: %d patterns; equal ones must count once", name, patterns.Len())
		}
	}
}

// Half of a long test says "very able" and half "very weak": the posterior lies
// where either half alone would have underflowed.
func TestLongContradictoryPatternDoesNotUnderflow(t *testing.T) {
	it := item.Item{Model: item.TwoPL, D: 1, Categories: 2, Coefficients: []float64{2, 0}}
	request := estep.Request{Items: slices.Repeat([]item.Item{it}, 4000), Populations: []grid.Normal{grid.Standard}, Grid: grid.Even(-4, 4, 801), Mass: 1}
	row := append(slices.Repeat([]int{1}, 2000), make([]int, 2000)...)
	got := estep.NewTables(request).Count(estep.Pack(answer.FromRows([][]int{row}), request.Layout()))
	laplace := 4000*math.Log(0.5) - math.Log(4001)/2
	if !(math.Abs(got.LogLikelihood()-laplace) < 1e-3) {
		t.Errorf("log-likelihood %g, want %g", got.LogLikelihood(), laplace)
	}
}

func ExampleTables_Count() {
	request := estep.Request{
		Items:       []item.Item{{Model: item.TwoPL, D: 1, Categories: 2, Coefficients: []float64{math.Log(3), 0}}},
		Populations: []grid.Normal{grid.Standard},
		Grid:        grid.Hermite(grid.Standard, 2),
		Mass:        3,
	}
	patterns := estep.Pack(answer.FromRows([][]int{{1}, {1}, {0}}), request.Layout())
	_, items := estep.NewTables(request).Count(patterns).Split(request)
	fmt.Printf("wrong %.2f, right %.2f\n", items[0][0], items[0][1])
	// Output: wrong [0.75 0.25], right [0.50 1.50]
}

func BenchmarkShard(b *testing.B) {
	const examinees = 12500
	even := grid.Even(-6, 6, 48)
	for _, c := range []struct {
		model  item.Model
		items  int
		grid   grid.Grid
		design string
	}{
		{item.TwoPL, 60, even, "complete"},
		{item.TwoPL, 60, even, "holes"},
		{item.TwoPL, 300, even, "scattered"},
		{item.Graded, 30, even, "complete"},
		{item.TwoPL, 1000, grid.Even(-6, 6, 224), "complete"},
		{item.PersonalGuessing, 60, grid.Hermite(grid.Standard, 21).WithGuessing(grid.ChanceGuessing(5), 11), "complete"},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		request := estep.Request{Items: itemtest.Mixed(random, c.items, c.model), Populations: []grid.Normal{grid.Standard}, Grid: c.grid, Mass: examinees}
		shard := answer.FromRows(draw(random, request.Items, examinees, designs[c.design]))
		tables, patterns := estep.NewTables(request), estep.Pack(shard, request.Layout())
		measure := func(step string, work func()) {
			b.Run(fmt.Sprint(c.model.Traits().Name, "/", c.design, "/", step), func(b *testing.B) {
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*examinees), "ns/examinee")
			})
		}
		measure("pack", func() { estep.Pack(shard, request.Layout()) })
		measure("tables", func() { estep.NewTables(request) })
		measure("count", func() { tables.Count(patterns) })
	}
}
