package covariance

import "github.com/thetagrid/thetagrid/internal/simd"

// projections are one examinee's scores, projected on a basis.
type projections struct {
	places []int32   // the group's, then the items', then the guessing distribution's
	starts []int32   // for each place, where its values begin
	values []float64 // one per polynomial
	spread simd.Span // the polynomials that hold the variance
}

// at returns the n-th place's values, for the polynomials in a span.
func (p *projections) at(n int, of simd.Span) []float64 {
	return p.values[p.starts[n]:][of.Low:of.High]
}

// ofItems returns the span of the items' places, given where the groups' start in the vector.
func (p *projections) ofItems(groups int) simd.Span {
	span := simd.Span{High: len(p.places)}
	for span.Len() > 0 && int(p.places[span.Low]) >= groups {
		span.Low++
	}
	for span.Len() > 0 && int(p.places[span.High-1]) >= groups {
		span.High--
	}
	return span
}

// transpose gives each polynomial in a span a row, with the scaled values of some places in their columns.
func (p *projections) transpose(rows simd.Table, of, places simd.Span, columns []int32, scale float64) {
	starts, columns, r := p.starts[places.Low:places.High], columns[places.Low:places.High], 0
	for ; r+4 <= of.Len(); r += 4 {
		values, a, b, c, d := p.values[of.Low+r:], rows.Row(r), rows.Row(r+1), rows.Row(r+2), rows.Row(r+3)
		for n, column := range columns {
			own := (*[4]float64)(values[starts[n]:])
			a[column], b[column], c[column], d[column] = scale*own[0], scale*own[1], scale*own[2], scale*own[3]
		}
	}
	for ; r < of.Len(); r++ {
		values, row := p.values[of.Low+r:], rows.Row(r)
		for n, column := range columns {
			row[column] = scale * values[starts[n]]
		}
	}
}

func dot(a, b []float64) (sum float64) {
	for r, value := range a {
		sum += value * b[r]
	}
	return sum
}
