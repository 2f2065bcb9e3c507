package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// wide is the length of the rows that combine takes.
const wide = 64

// combine keeps eight vectors of one row's sums in registers.
func (s isa) combine() {
	s.function("combine", "func(out, weights, in *float64, rows, depth, outStride, weightStride int)")
	out, weights, in, rows, depth := integer("out"), integer("weights"), integer("in"), integer("rows"), integer("depth")
	outStride, weightStride := integer("outStride"), integer("weightStride")
	repeat("row", rows, func() {
		for first := 0; first < wide/s.lanes; first += 8 {
			var sums [8]reg.VecVirtual
			for v := range sums {
				sums[v] = s.zero()
			}
			weight, row, remaining := GP64(), GP64(), GP64()
			MOVQ(weights, weight)
			MOVQ(in, row)
			MOVQ(depth, remaining)
			repeat([]string{"term", "laterTerm"}[first/8], remaining, func() {
				factor := s.broadcast(Mem{Base: weight})
				for v, sum := range sums {
					VFMADD231PD(s.at(row, first+v), factor, sum)
				}
				ADDQ(Imm(8), weight)
				ADDQ(U32(8*wide), row)
			})
			for v, sum := range sums {
				VMOVUPD(sum, s.at(out, first+v))
			}
		}
		ADDQ(outStride, out)
		ADDQ(weightStride, weights)
	})
	finish()
}

// transpose turns four rows into columns, four by four. Wider vectors would gain little.
func transpose() {
	isa{suffix: "AVX2"}.function("transpose", "func(out, in *float64, blocks, outStride, inStride int)")
	out, in, outStride, inStride := integer("out"), integer("in"), integer("outStride"), integer("inStride")
	repeat("block", integer("blocks"), func() {
		lower := GP64()
		LEAQ(Mem{Base: in, Index: inStride, Scale: 2}, lower)
		for column := 0; column < 32; column += 16 {
			even, odd, result := YMM(), YMM(), YMM()
			VMOVUPD(Mem{Base: in, Disp: column}, even.AsX())
			VINSERTF128(Imm(1), Mem{Base: lower, Disp: column}, even, even)
			VMOVUPD(Mem{Base: in, Index: inStride, Scale: 1, Disp: column}, odd.AsX())
			VINSERTF128(Imm(1), Mem{Base: lower, Index: inStride, Scale: 1, Disp: column}, odd, odd)
			for _, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
				unpack(odd, even, result)
				VMOVUPD(result, Mem{Base: out})
				ADDQ(outStride, out)
			}
		}
		ADDQ(Imm(32), in)
	})
	finish()
}
