package estep_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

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
				got := estep.NewTables(request).Count(estep.Pack(shard, request.Layout()))
				cells, logLikelihood := literal(request, shard, rows)
				tolerance := 1e-9 * float64(len(rows)+10)
				if !(math.Abs(got.LogLikelihood()-logLikelihood) <= tolerance) {
					t.Fatalf("seed %d: log-likelihood %.12g, want %.12g", seed, got.LogLikelihood(), logLikelihood)
				}
				for n, want := range cells {
					if !(math.Abs(got.Cells.At(n)-want) <= tolerance) {
						t.Fatalf("seed %d: count %d is %.12g, want %.12g", seed, n, got.Cells.At(n), want)
					}
				}
			}
		})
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
