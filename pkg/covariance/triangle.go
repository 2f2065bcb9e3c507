package covariance

import (
	"math"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// A triangle sums outer products into the lower half of the whole matrix.
type triangle struct {
	size, items int // places in all, and those of items, which come first
	matrix      simd.Table
	waiting     simd.Table // the items' part of vectors whose products are still to be added
	filled      int
	pairs       simd.Table
}

// waitingRows is enough for a matrix product to run at full speed.
const waitingRows = 96

func newTriangle(size, items int) *triangle {
	return &triangle{size: size, items: items, matrix: simd.NewTable(simd.Pad(size), max(size, 1)), waiting: simd.NewTable(waitingRows, max(items, 1))}
}

func (t *triangle) add(p *projections, of simd.Span, weight float64) {
	if 4*len(p.places) < t.items {
		t.addSparse(p, of, weight)
		return
	}
	if t.filled+p.width > waitingRows {
		t.flush()
	}
	root, rows := math.Sqrt(weight), t.waiting.Rows(t.filled, t.filled+of.High-of.Low)
	t.filled += rows.Len()
	for n, place := range p.places {
		own := p.at(n, of)
		if int(place) < t.items {
			for r, value := range own {
				rows.Values[r*rows.Stride+int(place)] = root * value
			}
			continue
		}
		// Of all the groups' places an examinee has two, so those go pair by pair.
		row := t.matrix.Row(int(place))
		for m, other := range p.places {
			if other <= place {
				row[other] += weight * dot(own, p.at(m, of))
			}
		}
	}
}

// addSparse multiplies out an examinee's own places alone, and adds each pair where it belongs.
func (t *triangle) addSparse(p *projections, of simd.Span, weight float64) {
	count, ranks := len(p.places), of.High-of.Low
	t.pairs.Reshape(simd.Pad(count)+ranks, max(count, 1))
	clear(t.pairs.Values)
	vectors := t.pairs.Rows(simd.Pad(count), t.pairs.Len())
	for n := range count {
		for r, value := range p.at(n, of) {
			vectors.Values[r*vectors.Stride+n] = value
		}
	}
	addLowerProduct(t.pairs, vectors, count)
	for n, place := range p.places {
		products := t.pairs.Row(n)[:n+1]
		for m, other := range p.places[:n+1] {
			t.matrix.Values[int(max(place, other))*t.matrix.Stride+int(min(place, other))] += weight * products[m]
		}
	}
}

// addLowerProduct adds vectorsᵀ·vectors to the lower half of the first rows of sum.
func addLowerProduct(sum, vectors simd.Table, rows int) {
	for row := 0; row < rows; row += simd.Unit {
		simd.MulAdd(sum, vectors, vectors, simd.Span{Low: row, High: row + simd.Unit}, simd.Span{High: row + simd.Unit})
	}
}

func (t *triangle) flush() {
	vectors := t.waiting.Rows(0, t.filled)
	addLowerProduct(t.matrix, vectors, t.items)
	clear(vectors.Values)
	t.filled = 0
}

// packed returns where a row of the lower half starts in the sums.
func packed(row int) int { return row * (row + 1) / 2 }

func (t *triangle) addTo(total fixed.Sums) {
	t.flush()
	for row := range t.size {
		total.Add(packed(row), t.matrix.Row(row)[:row+1]...)
	}
}
