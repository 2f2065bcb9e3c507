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

// dots keeps four sums per row, and folds them into one vector at the end.
func (s isa) dots() {
	s.function("dots", "func(products, table, weights *float64, rows *uint32, count, productStride, stride, bytes int)")
	products, table, rows, count := integer("products"), integer("table"), integer("rows"), integer("count")
	productStride, stride, bytes := integer("productStride"), integer("stride"), integer("bytes")
	weights := []reg.Register{integer("weights"), GP64(), GP64(), GP64()}
	for w := 1; w < len(weights); w++ {
		LEAQ(Mem{Base: weights[w-1], Index: stride, Scale: 1}, weights[w])
	}
	repeat("row", count, func() {
		row := GP64()
		MOVL(Mem{Base: rows}, row.As32())
		IMULQ(stride, row)
		ADDQ(table, row)
		sums := []reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
		s.alongRow("vector", row, bytes, func(at Mem) {
			value := s.vector()
			VMOVUPD(at, value)
			for w, sum := range sums {
				VFMADD231PD(Mem{Base: weights[w], Index: at.Index, Scale: 1}, value, sum)
			}
		})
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
		VMOVUPD(quads[0], Mem{Base: products})
		ADDQ(productStride, products)
		ADDQ(Imm(4), rows)
	})
	finish()
}
