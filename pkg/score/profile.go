package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// trusted is the largest doubt, relative to the information, at which a cell's
// polynomials stand for the items. Their true error is a tenth of it.
const trusted = 3e-6

// A profile gives one examinee's sums at any ability. It serves one goroutine, and
// one examinee after another.
type profile struct {
	*tables

	answers, answered simd.Lists // rows of a sheet's two tables: cells, and items
	starts            [2]uint32
	itemRows          []uint16
	guessing          float64
	shares            []share

	basic, fisher       simd.Table // sums at the nodes of the mesh
	weights             []float64  // and Warm's weight there
	hasBasic, hasFisher bool

	cell                  int // whose polynomials these are; −1: none
	middle, perHalfWidth  float64
	cellBasic, cellFisher simd.Table
	cellTrusted           bool

	term   simd.Table
	curves curveRoom
}

func newProfile(t *tables) profile {
	return profile{
		tables: t, weights: make([]float64, len(t.mesh)),
		basic: simd.NewTable(1, len(t.mesh)), fisher: simd.NewTable(1, 2*simd.Pad(len(t.mesh))),
		cellBasic: simd.NewTable(1, simd.Unit), cellFisher: simd.NewTable(1, 2*simd.Unit),
	}
}

// set turns to an examinee with at least one answer. Sums over the items alone are
// kept if the last examinee had the same items.
func (p *profile) set(cells []uint16, guessing float64) {
	same := len(cells) == len(p.itemRows) && guessing == p.guessing
	p.itemRows = slices.Grow(p.itemRows[:0], len(cells))[:len(cells)]
	rows, itemOf, changes := p.itemRows[:len(cells)], p.itemOf, uint16(0)
	for n, cell := range cells {
		changes |= rows[n] ^ itemOf[cell]
		rows[n] = itemOf[cell]
	}
	p.starts[1] = uint32(len(cells))
	p.answers, p.hasBasic, p.cell = simd.NewLists(cells, p.starts[:]), false, -1
	if !same || changes != 0 {
		p.answered, p.hasFisher = simd.NewLists(rows, p.starts[:]), false
		p.guessing, p.shares = guessing, p.mix(p.shares[:0], guessing)
	}
}

// gather sums rows of one table of each layer, mixed for the guessing level.
func (p *profile) gather(total simd.Table, rows simd.Lists, of func(*layer) simd.Table) {
	if len(p.shares) == 1 {
		simd.Gather(total, of(p.shares[0].layer), rows, total.Whole())
		return
	}
	clear(total.Values)
	p.term.Reshape(1, total.Stride)
	for _, s := range p.shares {
		simd.Gather(p.term, of(s.layer), rows, total.Whole())
		floats.AddScaled(total.Values, s.weight, p.term.Values)
	}
}

// basicAtNodes returns ∂ log L/∂θ at the nodes of the mesh.
func (p *profile) basicAtNodes() []float64 {
	if !p.hasBasic {
		p.gather(p.basic, p.answers, func(l *layer) simd.Table { return l.nodes().basic })
		p.hasBasic = true
	}
	return p.basic.Values[:len(p.mesh)]
}

// weightAtNodes returns −B·I at the nodes of the mesh, and I.
func (p *profile) weightAtNodes() (weights, information []float64) {
	information, skew := p.fisher.Values[:len(p.mesh)], p.fisher.Values[p.fisher.Stride/2:]
	if !p.hasFisher {
		p.gather(p.fisher, p.answered, func(l *layer) simd.Table { return l.nodes().fisher })
		for k := range p.weights {
			p.weights[k] = sums{information: information[k], skew: skew[k]}.weight()
		}
		p.hasFisher = true
	}
	return p.weights, information
}

// at returns the sums at any ability: from the cell's polynomials where they can be
// trusted, and else from the items themselves.
func (p *profile) at(theta float64) sums {
	x := (theta - p.middle) * p.perHalfWidth
	if p.cell < 0 || math.Abs(x) > 1 {
		p.enter(cellOf(p.mesh, theta))
		x = (theta - p.middle) * p.perHalfWidth
	}
	if !p.cellTrusted || math.Abs(x) > 1+1e-9 {
		exact, _ := p.evaluate(theta)
		return exact
	}
	basic, information, skew := p.polynomials()
	return sums{basic.at(x), information.at(x), skew.at(x)}
}

func (p *profile) polynomials() (basic, information, skew *polynomial) {
	return (*polynomial)(p.cellBasic.Values), (*polynomial)(p.cellFisher.Values), (*polynomial)(p.cellFisher.Values[simd.Unit:])
}

func (p *profile) enter(cell int) {
	if cell == p.cell {
		return
	}
	half := (p.mesh[cell+1] - p.mesh[cell]) / 2
	p.cell, p.middle, p.perHalfWidth = cell, p.mesh[cell]+half, 1/half
	p.gather(p.cellBasic, p.answers, func(l *layer) simd.Table { return l.cells[cell]().basic })
	p.gather(p.cellFisher, p.answered, func(l *layer) simd.Table { return l.cells[cell]().fisher })
	basic, information, skew := p.polynomials()
	doubt := basic.doubt()/(2*half) + information.doubt() + skew.doubt()*half
	p.cellTrusted = doubt < trusted*min(information.at(-1), information.at(1))
}

// evaluate returns the sums and the log-likelihood from the items themselves.
func (p *profile) evaluate(theta float64) (_ sums, logLikelihood float64) {
	var m moments
	for n, cell := range p.answers.At(0) {
		i := int(p.itemRows[n])
		jets := p.curves.at(p.items[i], theta, p.guessing)
		given := jets[int(cell)-p.layout.Cell(i, 0)]
		m.basic, logLikelihood = m.basic+given.D1, logLikelihood+given.Log
		m.add(jets)
	}
	return m.sums, logLikelihood
}
