package estep

import (
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/knots"
)

// A Request is all that a pass needs besides the answers.
type Request struct {
	Items       []item.Item
	Populations []grid.Normal // by group
	Grid        grid.Grid
	Mass        float64   // the mass of all shards together, which bounds the sums
	Sampling    []float64 // for [Forms]: the draws per unit of mass, by group; nil for none
	// Basis, if there is one, has the items counted at its knots alone.
	Basis *knots.Basis
	// Levels, with a basis, has posteriors given and counted on those, at every ability.
	Levels *knots.FewLevels
}

// countsTerms reports whether the counts are those of a basis's terms.
func (r Request) countsTerms() bool { return r.Basis != nil && r.Levels == nil }

// counted returns the nodes that have counts.
func (r Request) counted() *grid.Subset {
	if r.Levels != nil {
		return &r.Levels.Nodes
	}
	return r.Basis.Counted()
}

// Layout returns the layout with which shards must be packed for this request.
func (r Request) Layout() Layout { return LayoutOf(len(r.Populations), r.Items) }

// Tables hold, for each cell and node, the log of a group's prior or of a
// category's probability. They serve many goroutines.
type Tables struct {
	request    Request
	layout     Layout
	logs       simd.Table
	nodes      int // of a posterior
	width      int // of the counts: those, or the terms of a basis
	integrator *knots.Integrator
	onePeak    bool // every log is concave in θ, and so is every log posterior
	screen     func() *screen
}

// never is the log-prior of the padding after the last node.
const never = -1e300

// NewTables works out the tables of a pass.
func NewTables(request Request) *Tables {
	tabulated := request.Basis.Counted()
	g, layout := tabulated.Of(request.Grid), request.Layout()
	t := &Tables{request: request, layout: layout, nodes: request.Levels.Of(request.Grid).Size(), logs: simd.NewTable(layout.Cells(), g.Size())}
	t.screen = sync.OnceValue(t.newScreen)
	for group, population := range request.Populations {
		row := t.logs.Row(group)
		copy(row, tabulated.Pick(request.Grid, request.Grid.LogPrior(population)))
		fill(row[g.Size():], never)
	}
	t.onePeak = g.Levels == 1 && !slices.ContainsFunc(g.LogWidths, func(log float64) bool { return log != 0 })
	var severalPeaks [lots]bool
	t.inLots(len(request.Items), func(lot, from, to int) {
		var room item.Room
		for i := from; i < to; i++ {
			curves := room.Curves(request.Items[i], g.Nodes)
			for x, p := range curves.P {
				row := t.logs.Row(layout.Cell(i, x))[:g.Size()]
				simd.Log(row, p)
				grid.AtEveryNode(row, row[:len(p)])
				// Where a probability underflows, its log is no longer concave.
				if request.Items[i].Model.Traits().Multimodal || !(min(p[0], p[len(p)-1]) > 1e-120) {
					severalPeaks[lot] = true
				}
			}
		}
	})
	t.onePeak = t.onePeak && !slices.Contains(severalPeaks[:], true)
	if b := request.Basis; b != nil {
		t.logs, t.integrator = b.ToTerms(t.logs), b.Integrator(request.Levels)
	}
	if t.width = t.nodes; request.countsTerms() {
		t.width = t.logs.Stride
	}
	return t
}

// lots is fixed, so that no sum depends on the number of cores.
const lots = 8

// inLots cuts the numbers below count into lots, and works on them at once where the tables are large.
func (t *Tables) inLots(count int, work func(lot, from, to int)) {
	const worthThreads = 1 << 17
	if len(t.logs.Values) < worthThreads {
		work(0, 0, count)
		return
	}
	var threads sync.WaitGroup
	for lot := range lots {
		threads.Go(func() { work(lot, lot*count/lots, (lot+1)*count/lots) })
	}
	threads.Wait()
}
