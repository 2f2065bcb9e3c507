package simd

import "math"

// plain is the definition of every kernel, and what other processors run. Its
// loops take a unit at a time, which keeps sums in registers and drops bounds checks.
type plain struct{}

func (plain) name() string { return "go" }

func unitAt(values []float64, at int) *[Unit]float64 { return (*[Unit]float64)(values[at : at+Unit]) }

func (plain) gather(block, table Table, lists Lists, span Span, add bool) {
	for n := range lists.Len() {
		rows := lists.At(n)
		if !add {
			clear(block.Part(n, span))
		}
		for k := span.Low; k < span.High; k += Unit {
			addRows(unitAt(block.Values, block.at(n, k)), table.Values[table.at(0, k):], table.Stride, rows)
		}
	}
}

// addRows is a function of its own so that its sums get all the registers.
//
//go:noinline
func addRows(sum *[Unit]float64, values []float64, stride int, rows []uint16) {
	var a, b, c, d, e, f, g, h float64
	for _, row := range rows {
		u := unitAt(values, int(row)*stride)
		a, b, c, d, e, f, g, h = a+u[0], b+u[1], c+u[2], d+u[3], e+u[4], f+u[5], g+u[6], h+u[7]
	}
	sum[0], sum[1], sum[2], sum[3] = sum[0]+a, sum[1]+b, sum[2]+c, sum[3]+d
	sum[4], sum[5], sum[6], sum[7] = sum[4]+e, sum[5]+f, sum[6]+g, sum[7]+h
}

func (plain) scatter(table, block Table, scales []float64, lists Lists, span Span) {
	for n, s := range scales {
		rows := lists.At(n)
		for k := span.Low; k < span.High; k += Unit {
			u := unitAt(block.Values, block.at(n, k))
			a, b, c, d, e, f, g, h := s*u[0], s*u[1], s*u[2], s*u[3], s*u[4], s*u[5], s*u[6], s*u[7]
			values, stride := table.Values[table.at(0, k):], table.Stride
			for _, row := range rows {
				u := unitAt(values, int(row)*stride)
				u[0], u[1], u[2], u[3] = u[0]+a, u[1]+b, u[2]+c, u[3]+d
				u[4], u[5], u[6], u[7] = u[4]+e, u[5]+f, u[6]+g, u[7]+h
			}
		}
	}
}

func (plain) blend(block, table Table, scales []float64, lists Lists, span Span) {
	for n := range lists.Len() {
		rows := lists.At(n)
		for k := span.Low; k < span.High; k += Unit {
			sum, values := unitAt(block.Values, block.at(n, k)), table.Values[table.at(0, k):]
			a, b, c, d, e, f, g, h := sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7]
			for m, s := range scales[:len(rows)] {
				u := unitAt(values, int(rows[m])*table.Stride)
				a, b, c, d, e, f, g, h = a+s*u[0], b+s*u[1], c+s*u[2], d+s*u[3], e+s*u[4], f+s*u[5], g+s*u[6], h+s*u[7]
			}
			sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7] = a, b, c, d, e, f, g, h
		}
		scales = scales[len(rows):]
	}
}

func (plain) peaks(block Table, tops, envelope []float64, span Span) {
	for k := range envelope {
		envelope[k] = math.Inf(-1)
	}
	for n := range tops {
		row := block.Part(n, span)[:len(envelope)]
		top := row[0]
		for _, value := range row {
			if value > top { // quicker than max, which must heed NaN
				top = value
			}
		}
		tops[n] = top
		for k, value := range row {
			if value-top > envelope[k] {
				envelope[k] = value - top
			}
		}
	}
}

func (plain) exponentiate(block Table, tops, sums []float64, span Span) {
	for n, top := range tops {
		row, sum := block.Part(n, span), 0.0
		for k, value := range row {
			if value -= top; value < -300 {
				value = -300
			}
			row[k] = math.Exp(value)
			sum += row[k]
		}
		sums[n] = sum
	}
}

func (plain) log(logs, values []float64) {
	for k, value := range values {
		logs[k] = math.Log(max(value, 1e-300))
	}
}

func (plain) logistic(reached, missed, density, abilities []float64, slope, intercept float64) {
	for k, theta := range abilities {
		odds := math.Exp(min(max(-slope*theta-intercept, -300), 300))
		reached[k] = 1 / (1 + odds)
		missed[k] = odds * reached[k]
		density[k] = missed[k] * reached[k]
	}
}

func (plain) quotient(out, above, below []float64, factor float64) {
	for k := range out {
		out[k] = factor * above[k] / (below[k] + 1e-300)
	}
}

func (plain) product(out, left, right []float64) {
	for k := range out {
		out[k] = left[k] * right[k]
	}
}

func (plain) convolve(table, weights Table, from, to int) {
	for r := to - 1; r >= from; r-- {
		for k := 0; k < table.Stride; k += Unit {
			var a, b, c, d, e, f, g, h float64
			for x, at := 0, r*table.Stride+k; x < len(weights.Values); x, at = x+table.Stride, at-table.Stride {
				u, w := unitAt(table.Values, at), unitAt(weights.Values, x+k)
				a, b, c, d = a+u[0]*w[0], b+u[1]*w[1], c+u[2]*w[2], d+u[3]*w[3]
				e, f, g, h = e+u[4]*w[4], f+u[5]*w[5], g+u[6]*w[6], h+u[7]*w[7]
			}
			u := unitAt(table.Values, r*table.Stride+k)
			u[0], u[1], u[2], u[3], u[4], u[5], u[6], u[7] = a, b, c, d, e, f, g, h
		}
	}
}

func (plain) mulAdd(sum, left, right Table, rows, columns Span) {
	depth, leftStride, rightStride := left.Len(), left.Stride, right.Stride
	for r := rows.Low; r < rows.High; r++ {
		for k := columns.Low; k < columns.High; k += Unit {
			var a, b, c, d, e, f, g, h float64
			lefts, rights := left.Values[left.at(0, r):], right.Values[right.at(0, k):]
			for n := range depth {
				s, u := lefts[n*leftStride], unitAt(rights, n*rightStride)
				a, b, c, d, e, f, g, h = a+s*u[0], b+s*u[1], c+s*u[2], d+s*u[3], e+s*u[4], f+s*u[5], g+s*u[6], h+s*u[7]
			}
			u := unitAt(sum.Values, sum.at(r-rows.Low, k))
			u[0], u[1], u[2], u[3] = u[0]+a, u[1]+b, u[2]+c, u[3]+d
			u[4], u[5], u[6], u[7] = u[4]+e, u[5]+f, u[6]+g, u[7]+h
		}
	}
}

func (plain) dots(products []float64, table Table, rows []uint32, weights Table, runs Runs) {
	perRow := weights.Len()
	for n, row := range rows {
		for r := 0; r < perRow; r += 4 {
			var a, b, c, d float64
			for _, run := range runs {
				part := func(t *Table, r int) []float64 { return t.Part(r, run)[:run.Len()] }
				w0, w1, w2, w3 := part(&weights, r), part(&weights, r+1), part(&weights, r+2), part(&weights, r+3)
				for k, value := range part(&table, int(row)) {
					a, b, c, d = a+value*w0[k], b+value*w1[k], c+value*w2[k], d+value*w3[k]
				}
			}
			*(*[4]float64)(products[n*perRow+r:]) = [4]float64{a, b, c, d}
		}
	}
}

func (plain) combine(out Table, column int, weights Table, first int, in Table) {
	for r := range weights.Len() {
		factors := weights.Part(r, Span{first, first + in.Len()})
		for k := 0; k < Wide; k += Unit {
			weighRows(unitAt(out.Values, out.at(r, column+k)), in.Values[k:], factors)
		}
	}
}

//go:noinline
func weighRows(sum *[Unit]float64, values, factors []float64) {
	var a, b, c, d, e, f, g, h float64
	for n, s := range factors {
		u := unitAt(values, n*Wide)
		a, b, c, d, e, f, g, h = a+s*u[0], b+s*u[1], c+s*u[2], d+s*u[3], e+s*u[4], f+s*u[5], g+s*u[6], h+s*u[7]
	}
	sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7] = a, b, c, d, e, f, g, h
}

func (plain) transpose(out Table, column int, in Table) { transposeRest(out, column, in, 0, 0) }

// transposeRest leaves out the first rows' first columns.
func transposeRest(out Table, column int, in Table, rows, columns int) {
	width := min(in.Stride, out.Len())
	for r := range min(in.Len(), out.Whole().High-column) {
		if r == rows {
			columns = 0
		}
		for c, value := range in.Row(r)[columns:width] {
			out.Values[out.at(columns+c, column+r)] = value
		}
	}
}
