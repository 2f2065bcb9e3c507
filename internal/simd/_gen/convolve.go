package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// convolve works down a column of vectors at a time, from the last row. With two
// terms, as every binary item has, the weights stay in registers.
func (s isa) convolve() {
	s.function("convolve", "func(last, weights *float64, rows, terms, stride int)")
	last, weights, rows, terms, stride := integer("last"), integer("weights"), integer("rows"), integer("terms"), integer("stride")
	s.alongRow("column", last, stride, func(at Mem) {
		row, column, left := GP64(), GP64(), GP64()
		LEAQ(at, row)
		LEAQ(Mem{Base: weights, Index: at.Index, Scale: 1}, column)
		MOVQ(rows, left)
		CMPQ(terms, Imm(2))
		JNE(LabelRef("row"))

		stay, rise, own := s.vector(), s.vector(), s.vector()
		VMOVUPD(Mem{Base: column}, stay)
		VMOVUPD(Mem{Base: column, Index: stride, Scale: 1}, rise)
		VMOVUPD(Mem{Base: row}, own)
		repeat("pair", left, func() {
			sum := s.vector()
			VMULPD(stay, own, sum)
			SUBQ(stride, row)
			VMOVUPD(Mem{Base: row}, own)
			VFMADD231PD(rise, own, sum)
			VMOVUPD(sum, Mem{Base: row, Index: stride, Scale: 1})
		})
		JMP(LabelRef("next"))

		repeat("row", left, func() {
			sum, below, weight, count := s.zero(), GP64(), GP64(), GP64()
			MOVQ(row, below)
			MOVQ(column, weight)
			MOVQ(terms, count)
			repeat("term", count, func() {
				value := s.vector()
				VMOVUPD(Mem{Base: below}, value)
				VFMADD231PD(Mem{Base: weight}, value, sum)
				SUBQ(stride, below)
				ADDQ(stride, weight)
			})
			VMOVUPD(sum, Mem{Base: row})
			SUBQ(stride, row)
		})
		Label("next")
	})
	finish()
}
