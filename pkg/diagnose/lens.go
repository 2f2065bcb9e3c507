package diagnose

import (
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
	counts  func(*Item) bool // nil: all items
	tables  *estep.Tables
	factors simd.Table // for each cell, a row for each of the products
	powers  simd.Table // 1, θ and θ²
}

func (m *model) newLens(populations []grid.Normal, counts func(*Item) bool) *lens {
	l := &lens{model: m, counts: counts, tables: estep.NewTables(m.posteriors(populations, counts)),
		factors: simd.NewTable(m.cells.Cells()*products, m.grid.Size()), powers: simd.NewTable(products, m.grid.Size())}
	for n, theta := range m.standard {
		l.powers.Row(0)[n], l.powers.Row(1)[n], l.powers.Row(2)[n] = 1, theta, theta*theta
	}
	for i, it := range m.Items {
		scores, perTop, included := m.expectedScores(i), 1/m.top(i), l.includes(i)
		for x := range it.Curves.Categories {
			factors, chances := l.factorsOf(i, x), m.chance(i, x)
			totals, abilities, shares, tilts := factors.Row(restTotal), factors.Row(restAbility), factors.Row(expected), factors.Row(expectedTilt)
			for n, theta := range m.standard {
				totals[n], shares[n] = 1, scores[n]*perTop
				if included {
					totals[n] /= max(chances[n], leastChance)
				}
				abilities[n], tilts[n] = theta*totals[n], theta*shares[n]
			}
		}
	}
	return l
}

func (l *lens) includes(i int) bool { return l.counts == nil || l.counts(&l.Items[i]) }

func (l *lens) factorsOf(i, category int) simd.Table {
	first := l.cells.Cell(i, category) * products
	return l.factors.Rows(first, first+products)
}
