package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mulAdd keeps eight vectors of sums in registers: a tile of as many rows as a
// vector has lanes, one unit wide.
func (s isa) mulAdd() {
	s.function("mulAdd", "func(sum, left, right *float64, depth, units, sumStride, leftStride, rightStride int)")
	sum, left, right, depth, units := integer("sum"), integer("left"), integer("right"), integer("depth"), integer("units")
	sumStride, leftStride, rightStride := integer("sumStride"), integer("leftStride"), integer("rightStride")
	vectors := unit / s.lanes
	repeat("tile", units, func() {
		tile := make([][]reg.VecVirtual, s.lanes)
		for r := range tile {
			for range vectors {
				tile[r] = append(tile[r], s.zero())
			}
		}
		a, b, remaining := GP64(), GP64(), GP64()
		MOVQ(left, a)
		MOVQ(right, b)
		MOVQ(depth, remaining)
		repeat("term", remaining, func() {
			var factors []reg.VecVirtual
			for v := range vectors {
				factors = append(factors, s.vector())
				VMOVUPD(s.at(b, v), factors[v])
			}
			for r, row := range tile {
				scale := s.broadcast(Mem{Base: a, Disp: 8 * r})
				for v, total := range row {
					VFMADD231PD(factors[v], scale, total)
				}
			}
			ADDQ(leftStride, a)
			ADDQ(rightStride, b)
		})
		MOVQ(sum, a)
		for _, row := range tile {
			for v, total := range row {
				VADDPD(s.at(a, v), total, total)
				VMOVUPD(total, s.at(a, v))
			}
			ADDQ(sumStride, a)
		}
		ADDQ(Imm(8*unit), sum)
		ADDQ(Imm(8*unit), right)
	})
	finish()
}

// dots takes two rows at a time, since it takes eight sums to hide the latency of
// a multiply-add.
func (s isa) dots() {
	s.function("dots", "func(products, table, weights *float64, rows *uint32, pairs, productStride, stride int, spans *int, runs int)")
	products, rows, pairs := integer("products"), integer("rows"), integer("pairs")
	stride := integer("stride")
	weights := []reg.Register{integer("weights"), GP64(), GP64(), GP64()}
	for w := 1; w < len(weights); w++ {
		LEAQ(Mem{Base: weights[w-1], Index: stride, Scale: 1}, weights[w])
	}
	repeat("pair", pairs, func() {
		var both [2]reg.Register
		var sums [2][4]reg.VecVirtual
		for n := range both {
			row := GP64()
			MOVL(Mem{Base: rows, Disp: 4 * n}, row.As32())
			IMULQ(stride, row)
			ADDQ(integer("table"), row)
			both[n], sums[n] = row, [4]reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
		}
		span := integer("spans")
		repeat("run", integer("runs"), func() {
			column := GP64()
			MOVQ(Mem{Base: span}, column)
			at := Mem{Index: column, Scale: 8}
			Label("vector")
			first, second := s.load(beside(at, both[0])), s.load(beside(at, both[1]))
			for w, row := range weights {
				weight := s.load(beside(at, row))
				VFMADD231PD(weight, first, sums[0][w])
				VFMADD231PD(weight, second, sums[1][w])
			}
			ADDQ(Imm(uint64(s.lanes)), column)
			CMPQ(column, Mem{Base: span, Disp: 8})
			JB(LabelRef("vector"))
			ADDQ(Imm(16), span)
		})
		for _, own := range sums {
			VMOVUPD(s.fold(own), Mem{Base: products})
			ADDQ(integer("productStride"), products)
		}
		ADDQ(Imm(8), rows)
	})
	finish()
}

// fold returns the totals of four vectors, in one of four lanes.
func (s isa) fold(sums [4]reg.VecVirtual) reg.Register {
	var quads []reg.Register
	for _, sum := range sums {
		quad := YMM()
		if s.lanes == 8 {
			VEXTRACTF64X4(Imm(1), sum, quad)
			VADDPD(sum.AsY(), quad, quad)
		} else {
			quad = sum
		}
		quads = append(quads, quad)
	}
	VHADDPD(quads[1], quads[0], quads[0])
	VHADDPD(quads[3], quads[2], quads[2])
	VPERM2F128(Imm(0x21), quads[2], quads[0], quads[1])
	VBLENDPD(Imm(0b1100), quads[2], quads[0], quads[0])
	VADDPD(quads[1], quads[0], quads[0])
	return quads[0]
}
