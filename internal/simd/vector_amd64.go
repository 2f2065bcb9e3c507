//go:build !noasm

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// available lists the kernels that this processor runs, the fastest first.
func available() []kernels {
	var sets []kernels
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			sets = append(sets, &vector{
				"avx512", 8, 12, gatherAVX512, scatterAVX512, blendAVX512, peaksAVX512, exponentiateAVX512, logAVX512,
				logisticAVX512, quotientAVX512, productAVX512, convolveAVX512, mulAddAVX512, dotsAVX512, combineAVX512,
			})
		}
		sets = append(sets, &vector{
			"avx2", 4, 6, gatherAVX2, scatterAVX2, blendAVX2, peaksAVX2, exponentiateAVX2, logAVX2,
			logisticAVX2, quotientAVX2, productAVX2, convolveAVX2, mulAddAVX2, dotsAVX2, combineAVX2,
		})
	}
	return append(sets, plain{})
}

// vector calls the assembly of one instruction set. Strides are in bytes there.
type vector struct {
	label    string
	lanes    int
	maxUnits int // the widest span that gather and scatter hold in registers

	gatherUnits      func(table, block *float64, rows *uint16, starts *uint32, lists, stride, blockStride, units int, add bool)
	scatterUnits     func(table, block *float64, rows *uint16, starts *uint32, lists, stride, blockStride, units int, scales *float64)
	blendUnits       func(table, block *float64, rows *uint16, starts *uint32, lists, stride, blockStride, units int, scales *float64)
	peakRows         func(block, tops, envelope *float64, rows, stride, bytes int)
	exponentiateRows func(block, tops, sums *float64, rows, stride, bytes int)
	logUnits         func(logs, values *float64, bytes int)
	logisticUnits    func(reached, missed, density, abilities *float64, slope, intercept float64, bytes int)
	quotientUnits    func(out, above, below *float64, factor float64, bytes int)
	productUnits     func(out, left, right *float64, bytes int)
	convolveRows     func(last, weights *float64, rows, terms, stride int)
	mulAddTiles      func(sum, left, right *float64, depth, units, sumStride, leftStride, rightStride int)
	dotRows          func(products, table, weights *float64, rows *uint32, count, productStride, stride, weightStride, weightFirst int, spans *int, runs int)
	combineRows      func(out, weights, in *float64, rows, depth, outStride, weightStride int)
}

func (t *Table) address(column int) *float64 { return &t.Values[t.at(0, column)] }

func (v *vector) name() string { return v.label }

func (v *vector) gather(block, table Table, lists Lists, span Span, add bool) {
	for k := span.Low; k < span.High; k += v.maxUnits * Unit {
		units := min(v.maxUnits, (span.High-k)/Unit)
		v.gatherUnits(table.address(k), block.address(k), unsafe.SliceData(lists.rows), &lists.starts[0], lists.Len(), 8*table.Stride, 8*block.Stride, units, add)
	}
}

func (v *vector) scatter(table, block Table, scales []float64, lists Lists, span Span) {
	for k := span.Low; k < span.High; k += v.maxUnits * Unit {
		units := min(v.maxUnits, (span.High-k)/Unit)
		v.scatterUnits(table.address(k), block.address(k), unsafe.SliceData(lists.rows), &lists.starts[0], lists.Len(), 8*table.Stride, 8*block.Stride, units, &scales[0])
	}
}

func (v *vector) blend(block, table Table, scales []float64, lists Lists, span Span) {
	for k := span.Low; k < span.High; k += v.maxUnits * Unit {
		units := min(v.maxUnits, (span.High-k)/Unit)
		v.blendUnits(table.address(k), block.address(k), unsafe.SliceData(lists.rows), &lists.starts[0], lists.Len(), 8*table.Stride, 8*block.Stride, units, unsafe.SliceData(scales))
	}
}

func (v *vector) peaks(block Table, tops, envelope []float64, span Span) {
	v.peakRows(block.address(span.Low), &tops[0], &envelope[0], len(tops), 8*block.Stride, 8*len(envelope))
}

func (v *vector) exponentiate(block Table, tops, sums []float64, span Span) {
	v.exponentiateRows(block.address(span.Low), &tops[0], &sums[0], len(tops), 8*block.Stride, 8*span.Len())
}

func (v *vector) log(logs, values []float64) {
	whole := len(values) / Unit * Unit
	if whole > 0 {
		v.logUnits(&logs[0], &values[0], 8*whole)
	}
	plain{}.log(logs[whole:], values[whole:])
}

func (v *vector) logistic(reached, missed, density, abilities []float64, slope, intercept float64) {
	whole := len(abilities) / Unit * Unit
	if whole > 0 {
		v.logisticUnits(&reached[0], &missed[0], &density[0], &abilities[0], slope, intercept, 8*whole)
	}
	plain{}.logistic(reached[whole:], missed[whole:], density[whole:], abilities[whole:], slope, intercept)
}

func (v *vector) quotient(out, above, below []float64, factor float64) {
	whole := len(out) / Unit * Unit
	if whole > 0 {
		v.quotientUnits(&out[0], &above[0], &below[0], factor, 8*whole)
	}
	plain{}.quotient(out[whole:], above[whole:], below[whole:], factor)
}

func (v *vector) product(out, left, right []float64) {
	whole := len(out) / Unit * Unit
	if whole > 0 {
		v.productUnits(&out[0], &left[0], &right[0], 8*whole)
	}
	plain{}.product(out[whole:], left[whole:], right[whole:])
}

func (v *vector) convolve(table, weights Table, from, to int) {
	v.convolveRows(&table.Row(to - 1)[0], &weights.Values[0], to-from, weights.Len(), 8*table.Stride)
}

func (v *vector) mulAdd(sum, left, right Table, rows, columns Span) {
	for r := rows.Low; r < rows.High; r += v.lanes {
		v.mulAddTiles(&sum.Values[sum.at(r-rows.Low, columns.Low)], left.address(r), right.address(columns.Low),
			left.Len(), columns.Len()/Unit, 8*sum.Stride, 8*left.Stride, 8*right.Stride)
	}
}

func (v *vector) dots(products []float64, table Table, rows []uint32, weights Table, runs Runs) {
	const cached = 2048 // values, which stay in the first-level cache for all the weights
	perRow, atOnce := weights.Len(), len(rows)
	if perRow > 4 {
		atOnce = Pad(cached/runs.Hull().Len() + 1)
	}
	for n := 0; n < len(rows); n += atOnce {
		for r := 0; r < perRow; r += 4 {
			v.dotRows(&products[n*perRow+r], &table.Values[0], &weights.Values[r*weights.Stride], &rows[n], min(atOnce, len(rows)-n),
				8*perRow, 8*table.Stride, 8*weights.Stride, weights.First, &runs[0].Low, len(runs))
		}
	}
}

func (v *vector) combine(out Table, column int, weights Table, first int, in Table) {
	v.combineRows(out.address(column), weights.address(first), &in.Values[0], weights.Len(), len(in.Values)/Wide, 8*out.Stride, 8*weights.Stride)
}

func (*vector) transpose(out Table, column int, in Table) {
	rows, columns := min(in.Len(), out.Whole().High-column)/4*4, min(in.Stride, out.Len())/4*4
	for r := 0; r < rows && columns > 0; r += 4 {
		transposeAVX2(out.address(column+r), &in.Values[r*in.Stride], columns/4, 8*out.Stride, 8*in.Stride)
	}
	transposeRest(out, column, in, rows, columns)
}
