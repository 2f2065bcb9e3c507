package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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

// exp starts a function that needs the exponential, and returns what writes the code to
// replace a vector by that. It uses e^x = 2ⁿ·e^r with |r| ≤ ln 2/2, and the Taylor series of e^r.
func (s isa) exp(function, signature string) func(x reg.VecVirtual) {
	const degree = 11 // the first term left out is below 7e-15
	var series []Mem
	for power := degree; power >= 0; power-- {
		series = append(series, number(1/math.Gamma(float64(power+1))))
	}
	// Adding 1.5·2⁵² rounds to an integer, which is then the low bits of the sum.
	fixed := []Mem{number(-300), number(math.Log2E), number(1.5 * (1 << 52)), number(math.Ln2)}

	s.function(function, signature)
	floor, log2E, rounder, ln2 := s.broadcast(fixed[0]), s.broadcast(fixed[1]), s.broadcast(fixed[2]), s.broadcast(fixed[3])
	var terms []Op
	for _, term := range series {
		terms = append(terms, s.source(term))
	}
	return func(x reg.VecVirtual) {
		rounded, n, square, odd, even := s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
		VMAXPD(floor, x, x)
		VMOVAPD(rounder, rounded)
		VFMADD231PD(log2E, x, rounded)
		VSUBPD(rounder, rounded, n)
		VFNMADD231PD(ln2, n, x)
		// The odd and the even powers apart, since the wait for each product is what costs.
		VMULPD(x, x, square)
		VMOVUPD(terms[0], odd)
		VMOVUPD(terms[1], even)
		for pair := range slices.Chunk(terms[2:], 2) {
			VFMADD213PD(pair[0], square, odd)
			VFMADD213PD(pair[1], square, even)
		}
		VFMADD213PD(even, odd, x)
		VPSLLQ(Imm(52), rounded, rounded)
		VPADDQ(rounded, x, x)
	}
}

func (s isa) exponentiate() {
	exp := s.exp("exponentiate", "func(block, tops, sums *float64, rows, stride, bytes int)")
	block, tops, sums, rows, stride, bytes := integer("block"), integer("tops"), integer("sums"), integer("rows"), integer("stride"), integer("bytes")
	repeat("row", rows, func() {
		top, sum := s.broadcast(Mem{Base: tops}), s.zero()
		s.alongRow("vector", block, bytes, func(at Mem) {
			x := s.load(at)
			VSUBPD(top, x, x)
			exp(x)
			VMOVUPD(x, at)
			VADDPD(x, sum, sum)
		})
		VMOVSD(s.reduce(sum, VADDPD), Mem{Base: sums})
		ADDQ(stride, block)
		ADDQ(Imm(8), tops)
		ADDQ(Imm(8), sums)
	})
	finish()
}

func (s isa) logistic() {
	ceiling, one := number(300), number(1)
	exp := s.exp("logistic", "func(reached, missed, density, abilities *float64, slope, intercept float64, bytes int)")
	reached, missed, density, slope, intercept := integer("reached"), integer("missed"), integer("density"), s.parameter("slope"), s.parameter("intercept")
	s.alongRow("vector", integer("abilities"), integer("bytes"), func(at Mem) {
		odds, below := s.load(at), s.vector()
		VFNMSUB213PD(intercept, slope, odds)
		VMINPD(ceiling, odds, odds)
		exp(odds)
		VADDPD(one, odds, below)
		VDIVPD(below, s.load(one), below)
		VMOVUPD(below, beside(at, reached))
		VMULPD(below, odds, odds)
		VMOVUPD(odds, beside(at, missed))
		VMULPD(below, odds, odds)
		VMOVUPD(odds, beside(at, density))
	})
	finish()
}

func (s isa) quotient() {
	tiny := number(1e-300)
	s.function("quotient", "func(out, above, below *float64, factor float64, bytes int)")
	above, below, factor := integer("above"), integer("below"), s.parameter("factor")
	s.alongRow("vector", integer("out"), integer("bytes"), func(at Mem) {
		value, divisor := s.vector(), s.load(beside(at, below))
		VMULPD(beside(at, above), factor, value)
		VADDPD(tiny, divisor, divisor)
		VDIVPD(divisor, value, value)
		VMOVUPD(value, at)
	})
	finish()
}

func (s isa) product() {
	s.function("product", "func(out, left, right *float64, bytes int)")
	left, right := integer("left"), integer("right")
	s.alongRow("vector", integer("out"), integer("bytes"), func(at Mem) {
		value := s.load(beside(at, left))
		VMULPD(beside(at, right), value, value)
		VMOVUPD(value, at)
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
		VMOVUPD(sum, beside(at, logs))
	})
	finish()
}
