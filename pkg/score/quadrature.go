package score

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

const (
	// An examinee's grid follows from the number of answers, rounded up to
	// 2^shortestClass or a higher power of two, and never from anyone else's.
	shortestClass, lengthClasses = 5, 12
	// A posterior that touches the edge of its grid is taken again on one twice
	// as wide, so many times at most.
	maxWidenings = 12
	// In logits of the steepest step. On a short test it is not the posterior's
	// width that limits the sixth decimal, but the poles of a few steep curves.
	widestSpacing = 0.65
)

// An integrator holds the grids for one set of priors, each made when first needed.
type integrator struct {
	test     grid.Test
	settings grid.Settings
	layout   estep.Layout
	grids    [lengthClasses][maxWidenings + 1]func() *quadrature
}

// A quadrature is a grid with the items tabulated on it.
type quadrature struct {
	grid.Grid
	final   bool // no wider grid is to be tried
	logs    func() *estep.Tables
	chances func() simd.Table // for summed scores
}

func newIntegrator(test grid.Test, settings grid.Settings) *integrator {
	g := &integrator{test: test, settings: settings, layout: estep.LayoutOf(len(test.Populations), test.Items)}
	for class := range classOf(len(test.Items)) + 1 {
		for widenings := range g.grids[class] {
			g.grids[class][widenings] = sync.OnceValue(func() *quadrature { return g.newQuadrature(class, widenings) })
		}
	}
	return g
}

func classOf(answers int) int {
	return min(max(bits.Len(uint(max(answers, 1)-1))-shortestClass, 0), lengthClasses-1)
}

func (g *integrator) newQuadrature(class, widenings int) *quadrature {
	test := g.test
	test.MostAnswers = 1 << (shortestClass + class)
	test.Populations = slices.Clone(test.Populations)
	if widenings > 0 {
		// Further populations stretch the range, and leave the spacing as fine as it must be.
		for _, p := range g.test.Populations {
			shift := 8 * p.SD * float64(int(1)<<widenings-1)
			test.Populations = append(test.Populations, p.Rescaled(1, -shift), p.Rescaled(1, shift))
		}
	}
	set := g.settings.Rule == grid.GaussHermite || g.settings.Abilities > 0
	plan := grid.Scoring.Plan(test)
	for _, s := range stepsOf(test.Items) {
		plan.Spacing = min(plan.Spacing, widestSpacing/s.slope)
	}
	q := &quadrature{Grid: plan.Grid(g.settings, test.Guessing), final: set || widenings == maxWidenings}
	q.logs = sync.OnceValue(func() *estep.Tables {
		return estep.NewTables(estep.Request{Items: test.Items, Populations: g.test.Populations, Grid: q.Grid})
	})
	q.chances = sync.OnceValue(func() simd.Table { return g.tabulateChances(q.Grid) })
	return q
}

// walk visits the posterior of every pattern, with the examinees who gave it.
func (g *integrator) walk(s sitting, visit func(examinees []int32, p *posterior)) {
	var classes [lengthClasses][]int32
	for _, j := range s.present() {
		class := classOf(int(s.answered[j]))
		classes[class] = append(classes[class], j)
	}
	for class, examinees := range classes {
		if len(examinees) == 0 {
			continue
		}
		patterns, p := pack(s.Shard, examinees, g.layout), &posterior{quadrature: g.grids[class][0]()}
		p.logs().Walk(patterns.Patterns, func(batch *estep.Batch) {
			for n := range batch.Count {
				weights, _ := batch.Posterior(n)
				if p.set(batch.Low, weights); !p.isCutOff() {
					visit(patterns.examinees(batch.First+n), p)
					continue
				}
				g.walkOne(patterns.AppendCells(nil, batch.First+n), 1, func(p *posterior) { visit(patterns.examinees(batch.First+n), p) })
			}
		})
	}
}

// walkOne visits the posterior of a group's cell and some answers' cells, on the
// first grid from so many widenings on that holds it.
func (g *integrator) walkOne(cells []uint16, widenings int, visit func(*posterior)) {
	p := posterior{quadrature: g.grids[classOf(len(cells)-1)][widenings]()}
	p.logs().WalkOne(cells, func(batch *estep.Batch) {
		weights, _ := batch.Posterior(0)
		if p.set(batch.Low, weights); p.isCutOff() {
			g.walkOne(cells, widenings+1, visit)
		} else {
			visit(&p)
		}
	})
}
