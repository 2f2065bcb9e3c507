package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mulAdd keeps a tile of sums in registers, with as many rows as a vector has lanes.
// A wider tile needs fewer loads for each product, so the widest that fits comes first.
func (s isa) mulAdd() {
	s.function("mulAdd", "func(sum, left, right *float64, depth, units, sumStride, leftStride, rightStride int)")
	sum, left, right, depth, units := integer("sum"), integer("left"), integer("right"), integer("depth"), integer("units")
	sumStride, leftStride, rightStride := integer("sumStride"), integer("leftStride"), integer("rightStride")
	for width := s.maxUnits / 4; width > 0; width-- {
		vectors := width * unit / s.lanes
		whileLeft(fmt.Sprint("tile", width), units, width, func() {
			a, b, remaining := GP64(), GP64(), GP64()
			tile := make([][]reg.VecVirtual, s.lanes)
			MOVQ(sum, a)
			for r := range tile {
				for v := range vectors {
					tile[r] = append(tile[r], s.zero())
					PREFETCHT0(s.at(a, v))
				}
				ADDQ(sumStride, a)
			}
			MOVQ(left, a)
			MOVQ(right, b)
			MOVQ(depth, remaining)
			repeat(fmt.Sprint("term", width), remaining, func() {
				var factors []reg.VecVirtual
				for v := range vectors {
					factors = append(factors, s.load(s.at(b, v)))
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
			ADDQ(U32(8*unit*width), sum)
			ADDQ(U32(8*unit*width), right)
		})
	}
	finish()
}

// dots meets four rows of weights with as many of the table's as the registers have sums for.
func (s isa) dots() {
	s.function("dots", "func(products, table, weights *float64, rows *uint32, count, productStride, stride, weightStride, weightFirst int, spans *int, runs int)")
	products, rows, count, weightStride := integer("products"), integer("rows"), integer("count"), integer("weightStride")
	for together := s.lanes / 2; together > 0; together /= 2 {
		whileLeft(fmt.Sprint("rows", together), count, together, func() {
			var own []reg.Register
			var sums [][4]reg.VecVirtual
			for n := range together {
				row := GP64()
				MOVL(Mem{Base: rows, Disp: 4 * n}, row.As32())
				IMULQ(integer("stride"), row)
				ADDQ(integer("table"), row)
				own, sums = append(own, row), append(sums, [4]reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()})
			}
			span := integer("spans")
			repeat(fmt.Sprint("run", together), integer("runs"), func() {
				column, even, odd := GP64(), GP64(), GP64()
				MOVQ(Mem{Base: span}, column)
				MOVQ(column, even)
				SUBQ(integer("weightFirst"), even)
				LEAQ(Mem{Base: integer("weights"), Index: even, Scale: 8}, even)
				LEAQ(Mem{Base: even, Index: weightStride, Scale: 1}, odd)
				Label(fmt.Sprint("vector", together))
				var weights []reg.VecVirtual
				for _, at := range []Mem{{Base: even}, {Base: odd}, {Base: even, Index: weightStride, Scale: 2}, {Base: odd, Index: weightStride, Scale: 2}} {
					weights = append(weights, s.load(at))
				}
				for n, row := range own {
					value := s.load(Mem{Base: row, Index: column, Scale: 8})
					for w, weight := range weights {
						VFMADD231PD(weight, value, sums[n][w])
					}
				}
				ADDQ(Imm(uint64(8*s.lanes)), even)
				ADDQ(Imm(uint64(8*s.lanes)), odd)
				ADDQ(Imm(uint64(s.lanes)), column)
				CMPQ(column, Mem{Base: span, Disp: 8})
				JB(LabelRef(fmt.Sprint("vector", together)))
				ADDQ(Imm(16), span)
			})
			for _, totals := range s.fold(sums) {
				VMOVUPD(totals, Mem{Base: products})
				ADDQ(integer("productStride"), products)
			}
			ADDQ(Imm(uint64(4*together)), rows)
		})
	}
	finish()
}

// fold returns, for each four vectors, their totals in one of four lanes. Each step adds
// the even parts of two vectors to their odd parts.
func (s isa) fold(sums [][4]reg.VecVirtual) (totals []reg.Register) {
	byValues := func(a, b reg.VecVirtual) reg.VecVirtual {
		even := s.vector()
		VUNPCKLPD(b, a, even)
		VUNPCKHPD(b, a, a)
		VADDPD(even, a, a)
		return a
	}
	byPairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		even, odd := s.vector(), s.vector()
		if s.lanes == 8 {
			VSHUFF64X2(Imm(0b10_00_10_00), b, a, even)
			VSHUFF64X2(Imm(0b11_01_11_01), b, a, odd)
		} else {
			VPERM2F128(Imm(0x20), b, a, even)
			VPERM2F128(Imm(0x31), b, a, odd)
		}
		VADDPD(even, odd, odd)
		return odd
	}
	var folded []reg.VecVirtual
	for _, own := range sums {
		folded = append(folded, byPairs(byValues(own[0], own[1]), byValues(own[2], own[3])))
	}
	for n := 0; n < len(folded); n += s.lanes / 4 {
		if s.lanes == 4 {
			totals = append(totals, folded[n])
			continue
		}
		both, upper := byPairs(folded[n], folded[min(n+1, len(folded)-1)]), YMM()
		VEXTRACTF64X4(Imm(1), both, upper)
		totals = append(totals, both.AsY(), upper)
	}
	return totals[:len(sums)]
}
