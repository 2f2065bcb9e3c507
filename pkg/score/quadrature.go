package score

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

const (
	shortestLength = 32
	// A posterior that touches the edge of its grid is taken again on one twice
	// as wide, so many times at most.
	maxWidenings = 12
	// In logits of the steepest step. On a short test it is not the posterior's
	// width that limits accuracy, but the poles of a few steep curves.
	widestSpacing = 0.65
)

// A gridKey names an examinee's grid. It follows from that examinee's answers, and
// never from anyone else's.
type gridKey struct {
	length    int // the number of answers, rounded up to a power of two
	widenings int
}

func gridFor(answers int) gridKey {
	return gridKey{length: max(1<<bits.Len(uint(max(answers, 1)-1)), shortestLength)}
}

// wider returns the grid to try when a posterior is cut off on this one.
func (k gridKey) wider() gridKey {
	return gridKey{length: k.length, widenings: k.widenings + 1}
}

// An integrator holds the grids for one set of priors, each made when first needed.
type integrator struct {
	test     grid.Test
	settings grid.Settings
	layout   estep.Layout
	grids    sync.Map // gridKey → func() *quadrature
}

// A quadrature is a grid with the items tabulated on it.
type quadrature struct {
	grid.Grid
	final   bool // no wider grid is to be tried
	logs    func() *estep.Tables
	chances func() simd.Table // for summed scores
}

func newIntegrator(test grid.Test, settings grid.Settings) *integrator {
	return &integrator{test: test, settings: settings, layout: estep.LayoutOf(len(test.Populations), test.Items)}
}

func (g *integrator) quadrature(key gridKey) *quadrature {
	made, known := g.grids.Load(key)
	if !known {
		made, _ = g.grids.LoadOrStore(key, sync.OnceValue(func() *quadrature { return g.newQuadrature(key) }))
	}
	return made.(func() *quadrature)()
}

func (g *integrator) newQuadrature(key gridKey) *quadrature {
	set := g.settings.Rule == grid.GaussHermite || g.settings.Abilities > 0
	q := &quadrature{Grid: g.plan(key).Grid(g.settings, g.test.Guessing), final: set || key.widenings == maxWidenings}
	q.logs = sync.OnceValue(func() *estep.Tables {
		return estep.NewTables(estep.Request{Items: g.test.Items, Populations: g.test.Populations, Grid: q.Grid})
	})
	q.chances = sync.OnceValue(func() simd.Table { return g.tabulateChances(q.Grid) })
	return q
}

// plan asks package grid, which sets the range at 8 sds of the populations it is told of.
func (g *integrator) plan(key gridKey) grid.Plan {
	const reach = 8
	test := g.test
	test.MostAnswers, test.Populations = key.length, slices.Clone(test.Populations)
	for _, p := range g.test.Populations {
		if shift := reach * p.SD * (math.Exp2(float64(key.widenings)) - 1); shift > 0 {
			test.Populations = append(test.Populations, p.Rescaled(1, -shift), p.Rescaled(1, shift))
		}
	}
	plan := grid.Scoring.Plan(test)
	for _, s := range stepsOf(test.Items) {
		plan.Spacing = min(plan.Spacing, widestSpacing/s.slope)
	}
	return plan
}
