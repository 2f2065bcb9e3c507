package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unit is the number of values by which every row is measured: one cache line.
const unit = 8

// An isa is a vector instruction set.
type isa struct {
	suffix   string
	lanes    int
	maxUnits int // how many units of a row fit in registers
	vector   func() reg.VecVirtual
}

func main() {
	ConstraintExpr("!noasm")
	for _, set := range []isa{{"AVX2", 4, 6, YMM}, {"AVX512", 8, 12, ZMM}} {
		set.gather()
		set.scatter()
		set.blend()
		set.peaks()
		set.exponentiate()
		set.log()
		set.logistic()
		set.quotient()
		set.product()
		set.convolve()
		set.mulAdd()
		set.dots()
		set.combine()
	}
	transpose()
	Generate()
}

func (s isa) function(name, signature string) {
	TEXT(name+s.suffix, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	Label("done")
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// at addresses the v-th vector from base.
func (s isa) at(base reg.Register, v int) Mem { return Mem{Base: base, Disp: v * s.lanes * 8} }

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(from Mem) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

func (s isa) load(from Mem) reg.VecVirtual {
	v := s.vector()
	VMOVUPD(from, v)
	return v
}

// parameter returns a vector with a float64 parameter in every lane.
func (s isa) parameter(name string) reg.VecVirtual {
	place, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.broadcast(place.Addr)
}

// beside addresses the same place of another row.
func beside(at Mem, row reg.Register) Mem { return Mem{Base: row, Index: at.Index, Scale: at.Scale} }

// reduce folds all lanes of v into the first lane of the result.
func (s isa) reduce(v reg.VecVirtual, fold func(...Op)) reg.Register {
	other := s.vector()
	if s.lanes == 8 {
		VEXTRACTF64X4(Imm(1), v, other.AsY())
		fold(other.AsY(), v.AsY(), v.AsY())
		VEXTRACTF64X2(Imm(1), v.AsY(), other.AsX())
	} else {
		VEXTRACTF128(Imm(1), v.AsY(), other.AsX())
	}
	fold(other.AsX(), v.AsX(), v.AsX())
	VPERMILPD(Imm(1), v.AsX(), other.AsX())
	fold(other.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// repeat runs body count times, at least once, and uses count up.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

// whileLeft takes a step off count and runs body, for as long as count has a step left.
func whileLeft(label string, count reg.Register, step int, body func()) {
	Label(label)
	CMPQ(count, Imm(uint64(step)))
	JB(LabelRef(label + "Done"))
	SUBQ(Imm(uint64(step)), count)
	body()
	JMP(LabelRef(label))
	Label(label + "Done")
}

// alongRow runs body with the address of each vector in a row of so many bytes.
func (s isa) alongRow(label string, row, bytes reg.Register, body func(at Mem)) {
	offset := GP64()
	XORQ(offset, offset)
	Label(label)
	body(Mem{Base: row, Index: offset, Scale: 1})
	ADDQ(Imm(uint64(8*s.lanes)), offset)
	CMPQ(offset, bytes)
	JB(LabelRef(label))
}
