package knots

import (
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// Products are functions of the nodes, called terms. Each is a shape of the levels times
// one of the shapes of the abilities that go with it. The first is constant.
type Products struct {
	Levels    [][]float64   // [shape][level]
	Abilities [][][]float64 // [shape of the levels][shape][ability]
}

// A Basis spans the logs of a test's curves, on one grid.
type Basis struct {
	Accuracy float64  // as given to [Choose]
	Terms    Products // at the grid's nodes, nowhere above 1 in size
	Knots    grid.Subset
	Duals    Products    // at the knots: a term's coefficient is the sum of its dual times the function
	Sample   grid.Subset // nodes, the ends among them, that lie close enough to show every peak of a posterior
}

// Counted returns the knots, or all nodes for a nil basis.
func (b *Basis) Counted() *grid.Subset {
	if b == nil {
		return nil
	}
	return &b.Knots
}

// Len returns the number of terms.
func (p Products) Len() (terms int) {
	for _, shapes := range p.Abilities {
		terms += len(shapes)
	}
	return terms
}
