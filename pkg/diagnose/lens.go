package diagnose

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// The dot products of one answer's posterior. The posterior without that answer
// is the whole one divided by the answer's curve P, so that no second is needed.
const (
	restTotal    = iota // with 1/P
	restAbility         // with θ/P
	expected            // with the item's expected score E, as a share of its highest
	expectedTilt        // with θ·E
	products
)

// leastChance keeps 1/P from lifting the nodes that the E-step has floored.
const leastChance = 1e-100

// A lens sees examinees through their posteriors from some of the items.
type lens struct {
	*model
	counts    func(*Item) bool // nil: all items
	tables    *estep.Tables
	perChance simd.Table // by cell and node: 1/P, or 1 if the item does not count
	shares    simd.Table // by item and node: E
	powers    simd.Table // 1, θ and θ²
}

func (m *model) newLens(populations []grid.Normal, counts func(*Item) bool) *lens {
	l := &lens{model: m, counts: counts, tables: estep.NewTables(m.posteriors(populations, counts)),
		perChance: simd.NewTable(m.cells.Cells(), m.grid.Size()), shares: simd.NewTable(len(m.Items), m.grid.Size()),
		powers: simd.NewTable(products, m.grid.Size())}
	for n, theta := range m.standard {
		l.powers.Row(0)[n], l.powers.Row(1)[n], l.powers.Row(2)[n] = 1, theta, theta*theta
	}
	for i, it := range m.Items {
		floats.ScaleTo(l.shares.Row(i)[:m.grid.Size()], 1/m.top(i), m.expectedScores(i))
		included := l.includes(i)
		for x := range it.Curves.Categories {
			row := l.perChance.Row(m.cells.Cell(i, x))
			for n, chance := range m.chance(i, x) {
				if row[n] = 1; included {
					row[n] /= max(chance, leastChance)
				}
			}
		}
	}
	return l
}

func (l *lens) includes(i int) bool { return l.counts == nil || l.counts(&l.Items[i]) }

// setFactors gives a strip of nodes a row for each of the products of one answer.
func (l *lens) setFactors(factors simd.Table, i, category int) {
	span := factors.Whole()
	abilities, perChance, shares := l.powers.Part(1, span), l.perChance.Part(l.cells.Cell(i, category), span), l.shares.Part(i, span)
	copy(factors.Row(restTotal), perChance)
	simd.Product(factors.Row(restAbility), perChance, abilities)
	copy(factors.Row(expected), shares)
	simd.Product(factors.Row(expectedTilt), shares, abilities)
}
