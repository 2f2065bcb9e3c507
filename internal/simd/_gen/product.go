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
