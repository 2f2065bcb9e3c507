package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// wide is the length of the rows that combine takes.
const wide = 64

// combine keeps the sums of two rows in registers, which halves the loads, and then does a last row alone.
func (s isa) combine() {
	s.function("combine", "func(out, weights, in *float64, rows, depth, outStride, weightStride int)")
	out, weights, in, rows, depth := integer("out"), integer("weights"), integer("in"), integer("rows"), integer("depth")
	outStride, weightStride := integer("outStride"), integer("weightStride")
	for _, together := range []int{2, 1} {
		// place addresses row r of some rows that lie a stride apart.
		place := func(base, stride reg.Register, r, vector int) Mem {
			at := s.at(base, vector)
			if r > 0 {
				at.Index, at.Scale = stride, 1
			}
			return at
		}
		vectors := max(s.lanes, unit/together)
		whileLeft(fmt.Sprint("rows", together), rows, together, func() {
			for first := 0; first < wide/s.lanes; first += vectors {
				sums := make([][]reg.VecVirtual, vectors)
				for v := range sums {
					for range together {
						sums[v] = append(sums[v], s.zero())
					}
				}
				weight, row, remaining := GP64(), GP64(), GP64()
				MOVQ(weights, weight)
				MOVQ(in, row)
				MOVQ(depth, remaining)
				repeat(fmt.Sprint("term", first, "by", together), remaining, func() {
					var factors []reg.VecVirtual
					for r := range together {
						factors = append(factors, s.broadcast(place(weight, weightStride, r, 0)))
					}
					for v, own := range sums {
						value := s.load(s.at(row, first+v))
						for r, sum := range own {
							VFMADD231PD(value, factors[r], sum)
						}
					}
					ADDQ(Imm(8), weight)
					ADDQ(U32(8*wide), row)
				})
				for v, own := range sums {
					for r, sum := range own {
						VMOVUPD(sum, place(out, outStride, r, first+v))
					}
				}
			}
			LEAQ(Mem{Base: out, Index: outStride, Scale: uint8(together)}, out)
			LEAQ(Mem{Base: weights, Index: weightStride, Scale: uint8(together)}, weights)
		})
	}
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
