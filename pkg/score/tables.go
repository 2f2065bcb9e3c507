package score

import (
	"math"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// tables hold the items' functions on the mesh and within its cells. Each part is
// made when an examinee first needs it, and serves many goroutines.
type tables struct {
	items  []item.Item
	layout estep.Layout
	itemOf []uint16 // by the layout's cell
	mesh   []float64
	layers []func() *layer // one, or one for each tabulated guessing level
}

// A layer is the tables at one guessing level.
type layer struct {
	nodes func() sheet   // values at the nodes of the mesh
	cells []func() sheet // polynomials within each cell
}

// A sheet tabulates the terms of [sums].
type sheet struct {
	basic  simd.Table // A, by the layout's cell
	fisher simd.Table // I and then J, by item
}

// Guessing levels are tabulated at even steps of logit ϑ, and an examinee's own is
// interpolated from the nearest few, to 2e-7.
const (
	layerStep, layerReach = 0.2, 14
	layersMixed           = 6
)

func newTables(items []item.Item, layout estep.Layout) *tables {
	t := &tables{items: items, layout: layout, itemOf: layout.ItemsByCell(), mesh: newMesh(items), layers: make([]func() *layer, 1)}
	if HasGuessing(items) {
		t.layers = make([]func() *layer, 2*layerReach/layerStep+1)
	}
	for l := range t.layers {
		t.layers[l] = sync.OnceValue(func() *layer { return t.newLayer(1 / (1 + math.Exp(layerReach-layerStep*float64(l)))) })
	}
	return t
}

func (t *tables) newLayer(guessing float64) *layer {
	l := &layer{nodes: t.lazySheet(t.mesh, guessing, func([]float64) {}), cells: make([]func() sheet, len(t.mesh)-1)}
	for k := range l.cells {
		l.cells[k] = t.lazySheet(chebyshevAbilities(t.mesh, k), guessing, interpolateAll)
	}
	return l
}

func interpolateAll(values []float64) {
	for own := range slices.Chunk(values, simd.Unit) {
		(*polynomial)(own).interpolate()
	}
}

// lazySheet returns a sheet of values at some abilities, after finish has had them.
// In a large bank all goroutines want the same sheet at once, so they share the work.
func (t *tables) lazySheet(abilities []float64, guessing float64, finish func(values []float64)) func() sheet {
	const itemsPerChore = 16
	var s sheet
	begin := sync.OnceValue(func() func() {
		width := simd.Pad(len(abilities))
		s = sheet{basic: simd.NewTable(t.layout.Cells(), width), fisher: simd.NewTable(len(t.items), 2*width)}
		return together((len(t.items)+itemsPerChore-1)/itemsPerChore, func(chore int) {
			from, to := chore*itemsPerChore, min((chore+1)*itemsPerChore, len(t.items))
			t.tabulate(s, from, to, abilities, guessing)
			finish(s.basic.Rows(t.layout.Cell(from, 0), t.layout.Cell(to, 0)).Values)
			finish(s.fisher.Rows(from, to).Values)
		})
	})
	return func() sheet {
		begin()()
		return s
	}
}

// tabulate fills a sheet's rows for the items from one up to another.
func (t *tables) tabulate(s sheet, from, to int, abilities []float64, guessing float64) {
	var curves curveRoom
	for i := from; i < to; i++ {
		fisher, first, width := s.fisher.Row(i), t.layout.Cell(i, 0), s.basic.Stride
		for k, theta := range abilities {
			jets := curves.at(t.items[i], theta, guessing)
			for x, jet := range jets {
				s.basic.Values[(first+x)*width+k] = flushed(jet.D1)
			}
			var m moments
			m.add(jets)
			fisher[k], fisher[width+k] = flushed(m.information), flushed(m.skew)
		}
	}
}

// flushed keeps subnormal numbers, which are slow, out of the tables.
func flushed(value float64) float64 {
	if math.Abs(value) < vanishing*1e-10 {
		return 0
	}
	return value
}

// A share is a layer's part in an examinee's guessing level.
type share struct {
	*layer
	weight float64
}

// mix appends the layers that make up a guessing level, with Lagrange's weights.
func (t *tables) mix(shares []share, guessing float64) []share {
	if len(t.layers) == 1 {
		return append(shares, share{t.layers[0](), 1})
	}
	place := (math.Log(guessing/(1-guessing)) + layerReach) / layerStep
	place = min(max(place, 0), float64(len(t.layers)-1))
	first := min(max(int(place)+1-layersMixed/2, 0), len(t.layers)-layersMixed)
	for l := first; l < first+layersMixed; l++ {
		above, below := 1.0, 1.0
		for m := first; m < first+layersMixed; m++ {
			if m != l {
				above, below = above*(place-float64(m)), below*float64(l-m)
			}
		}
		shares = append(shares, share{t.layers[l](), above / below})
	}
	return shares
}
