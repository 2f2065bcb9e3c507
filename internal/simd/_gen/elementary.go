package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

var constants = map[uint64]Mem{}

// bits returns the address of a vector that holds these bits in every lane.
func bits(value uint64) Mem {
	if _, known := constants[value]; !known {
		constants[value] = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for lane := range unit {
			DATA(8*lane, U64(value))
		}
	}
	return constants[value]
}

// source returns an operand for a constant: a register where there are enough of them.
func (s isa) source(at Mem) Op {
	if s.lanes < 8 {
		return at
	}
	return s.broadcast(at)
}

func number(value float64) Mem { return bits(math.Float64bits(value)) }

// exponentiate uses e^x = 2ⁿ·e^r with |r| ≤ ln 2/2, and the Taylor series of e^r.
func (s isa) exponentiate() {
	const degree = 11 // the first term left out is below 7e-15
	var series []Mem
	for power := degree; power >= 0; power-- {
		series = append(series, number(1/math.Gamma(float64(power+1))))
	}
	// Adding 1.5·2⁵² rounds to an integer, which is then the low bits of the sum.
	fixed := []Mem{number(-300), number(math.Log2E), number(1.5 * (1 << 52)), number(math.Ln2)}

	s.function("exponentiate", "func(block, tops, sums *float64, rows, stride, bytes int)")
	block, tops, sums, rows, stride, bytes := integer("block"), integer("tops"), integer("sums"), integer("rows"), integer("stride"), integer("bytes")
	floor, log2E, rounder, ln2 := s.broadcast(fixed[0]), s.broadcast(fixed[1]), s.broadcast(fixed[2]), s.broadcast(fixed[3])
	var terms []Op
	for _, term := range series {
		terms = append(terms, s.source(term))
	}
	repeat("row", rows, func() {
		top, sum := s.broadcast(Mem{Base: tops}), s.zero()
		s.alongRow("vector", block, bytes, func(at Mem) {
			x, rounded, n, value := s.vector(), s.vector(), s.vector(), s.vector()
			VMOVUPD(at, x)
			VSUBPD(top, x, x)
			VMAXPD(floor, x, x)
			VMOVAPD(rounder, rounded)
			VFMADD231PD(log2E, x, rounded)
			VSUBPD(rounder, rounded, n)
			VFNMADD231PD(ln2, n, x)
			// The odd and the even powers apart, since the wait for each product is what costs.
			square, even := s.vector(), s.vector()
			VMULPD(x, x, square)
			VMOVUPD(terms[0], value)
			VMOVUPD(terms[1], even)
			for pair := range slices.Chunk(terms[2:], 2) {
				VFMADD213PD(pair[0], square, value)
				VFMADD213PD(pair[1], square, even)
			}
			VFMADD213PD(even, x, value)
			VPSLLQ(Imm(52), rounded, rounded)
			VPADDQ(rounded, value, value)
			VMOVUPD(value, at)
			VADDPD(value, sum, sum)
		})
		VMOVSD(s.reduce(sum, VADDPD), Mem{Base: sums})
		ADDQ(stride, block)
		ADDQ(Imm(8), tops)
		ADDQ(Imm(8), sums)
	})
	finish()
}

// log uses x = 2ⁿ·m with √½ ≤ m < √2, and log m = 2·artanh((m − 1)/(m + 1)).
func (s isa) log() {
	var series []Mem
	for power := 19; power >= 1; power -= 2 {
		series = append(series, number(2/float64(power)))
	}
	rootHalf, one := math.Float64bits(math.Sqrt2/2), math.Float64bits(1)
	floor, shift, low, unity, ln2 := number(1e-300), bits(one-rootHalf), bits(rootHalf), number(1), number(math.Ln2)
	fraction, large, bias := bits(1<<52-1), number(1<<52), number(1<<52+1023)

	s.function("log", "func(logs, values *float64, bytes int)")
	logs, values, bytes := integer("logs"), integer("values"), integer("bytes")
	s.alongRow("vector", values, bytes, func(at Mem) {
		m, n, ratio, square, sum := s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
		VMOVUPD(at, m)
		VMAXPD(floor, m, m)
		VPADDQ(shift, m, m)
		VPSRLQ(Imm(52), m, n)
		VORPD(large, n, n)
		VSUBPD(bias, n, n)
		VANDPD(fraction, m, m)
		VPADDQ(low, m, m)
		VSUBPD(unity, m, ratio)
		VADDPD(unity, m, m)
		VDIVPD(m, ratio, ratio)
		VMULPD(ratio, ratio, square)
		VMOVUPD(series[0], sum)
		for _, term := range series[1:] {
			VFMADD213PD(term, square, sum)
		}
		VMULPD(ratio, sum, sum)
		VFMADD231PD(ln2, n, sum)
		VMOVUPD(sum, Mem{Base: logs, Index: at.Index, Scale: 1})
	})
	finish()
}
