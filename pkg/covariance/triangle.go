package covariance

import (
	"math"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// A triangle sums outer products into the lower half of the whole matrix.
type triangle struct {
	size    int
	matrix  simd.Table
	waiting simd.Table // vectors whose products are still to be added
	filled  int
}

// waitingRows is enough for a matrix product to run at full speed.
const waitingRows = 96

func newTriangle(size int) *triangle {
	return &triangle{size: size, matrix: simd.NewTable(simd.Pad(size), max(size, 1)), waiting: simd.NewTable(waitingRows, max(size, 1))}
}

func (t *triangle) add(p *projections, of simd.Span, weight float64) {
	if 6*len(p.places) < t.size { // then visiting its pairs beats a product that is mostly zeros
		for n, place := range p.places {
			own := p.at(n, of)
			for m, other := range p.places[:n+1] {
				t.matrix.Values[int(max(place, other))*t.matrix.Stride+int(min(place, other))] += weight * dot(own, p.at(m, of))
			}
		}
		return
	}
	if t.filled+p.width > waitingRows {
		t.flush()
	}
	root := math.Sqrt(weight)
	for r := of.Low; r < of.High; r++ {
		row := t.waiting.Row(t.filled)
		for n, place := range p.places {
			row[place] = root * p.values[n*p.width+r]
		}
		t.filled++
	}
}

func (t *triangle) flush() {
	vectors := t.waiting.Rows(0, t.filled)
	for row := 0; row < t.size; row += simd.Unit {
		simd.MulAdd(t.matrix, vectors, vectors, simd.Span{Low: row, High: row + simd.Unit}, simd.Span{High: row + simd.Unit})
	}
	clear(vectors.Values)
	t.filled = 0
}

// packed returns where a row of the lower half starts in the sums.
func packed(row int) int { return row * (row + 1) / 2 }

func (t *triangle) sums(totalWeight float64) fixed.Sums {
	t.flush()
	sums := fixed.New(packed(t.size), totalWeight)
	for row := range t.size {
		sums.Add(packed(row), t.matrix.Row(row)[:row+1]...)
	}
	return sums
}
