package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const listsSignature = "table, block *float64, rows *uint16, starts *uint32, lists, stride, blockStride, units int"

// A listStep is the work on one list, for a fixed number of vectors.
type listStep struct {
	before func(block reg.Register) []reg.VecVirtual
	onRow  func(held []reg.VecVirtual, row reg.Register)
	after  func(held []reg.VecVirtual, block reg.Register, label string)
}

// overLists writes one loop for each width, so that a list's vectors stay in registers.
func (s isa) overLists(step func(vectors int) listStep) {
	table, block, rows, starts := integer("table"), integer("block"), integer("rows"), integer("starts")
	lists, stride, blockStride, units := integer("lists"), integer("stride"), integer("blockStride"), integer("units")
	for width := 1; width <= s.maxUnits; width++ {
		name := func(part string) string { return fmt.Sprintf("%s%d", part, width) }
		work := step(width * unit / s.lanes)
		CMPQ(units, Imm(uint64(width)))
		JNE(LabelRef(name("wider")))
		repeat(name("list"), lists, func() {
			next, end, row := GP64(), GP64(), GP64()
			MOVL(Mem{Base: starts}, next.As32())
			MOVL(Mem{Base: starts, Disp: 4}, end.As32())
			held := work.before(block)
			CMPQ(next, end)
			JAE(LabelRef(name("ended")))
			Label(name("row"))
			MOVWQZX(Mem{Base: rows, Index: next, Scale: 2}, row)
			IMULQ(stride, row)
			ADDQ(table, row)
			work.onRow(held, row)
			INCQ(next)
			CMPQ(next, end)
			JB(LabelRef(name("row")))
			Label(name("ended"))
			work.after(held, block, name("after"))
			ADDQ(blockStride, block)
			ADDQ(Imm(4), starts)
		})
		JMP(LabelRef("done"))
		Label(name("wider"))
	}
	finish()
}

func (s isa) gather() {
	s.function("gather", "func("+listsSignature+", add bool)")
	add := Load(Param("add"), GP8())
	s.overLists(func(vectors int) listStep {
		return listStep{
			before: func(reg.Register) (sums []reg.VecVirtual) {
				for range vectors {
					sums = append(sums, s.zero())
				}
				return sums
			},
			onRow: func(sums []reg.VecVirtual, row reg.Register) {
				for v, sum := range sums {
					VADDPD(s.at(row, v), sum, sum)
				}
			},
			after: func(sums []reg.VecVirtual, block reg.Register, store string) {
				TESTB(add, add)
				JZ(LabelRef(store))
				for v, sum := range sums {
					VADDPD(s.at(block, v), sum, sum)
				}
				Label(store)
				for v, sum := range sums {
					VMOVUPD(sum, s.at(block, v))
				}
			},
		}
	})
}

func (s isa) scatter() {
	s.function("scatter", "func("+listsSignature+", scales *float64)")
	scales := integer("scales")
	s.overLists(func(vectors int) listStep {
		return listStep{
			before: func(block reg.Register) (terms []reg.VecVirtual) {
				scale := s.broadcast(Mem{Base: scales})
				for v := range vectors {
					terms = append(terms, s.vector())
					VMULPD(s.at(block, v), scale, terms[v])
				}
				return terms
			},
			onRow: func(terms []reg.VecVirtual, row reg.Register) {
				for v, term := range terms {
					sum := s.vector()
					VADDPD(s.at(row, v), term, sum)
					VMOVUPD(sum, s.at(row, v))
				}
			},
			after: func([]reg.VecVirtual, reg.Register, string) { ADDQ(Imm(8), scales) },
		}
	})
}

func (s isa) blend() {
	s.function("blend", "func("+listsSignature+", scales *float64)")
	scales := integer("scales")
	s.overLists(func(vectors int) listStep {
		return listStep{
			before: func(block reg.Register) (sums []reg.VecVirtual) {
				for v := range vectors {
					sums = append(sums, s.load(s.at(block, v)))
				}
				return sums
			},
			onRow: func(sums []reg.VecVirtual, row reg.Register) {
				scale := s.broadcast(Mem{Base: scales})
				for v, sum := range sums {
					VFMADD231PD(s.at(row, v), scale, sum)
				}
				ADDQ(Imm(8), scales)
			},
			after: func(sums []reg.VecVirtual, block reg.Register, _ string) {
				for v, sum := range sums {
					VMOVUPD(sum, s.at(block, v))
				}
			},
		}
	})
}

func (s isa) peaks() {
	lowest := number(math.Inf(-1))
	s.function("peaks", "func(block, tops, envelope *float64, rows, stride, bytes int)")
	block, tops, envelope, rows, stride := integer("block"), integer("tops"), integer("envelope"), integer("rows"), integer("stride")
	bytes := integer("bytes")
	eachRow := func(label string, body func(row, top reg.Register)) {
		row, top, left := GP64(), GP64(), GP64()
		MOVQ(block, row)
		MOVQ(tops, top)
		MOVQ(rows, left)
		repeat(label, left, func() {
			body(row, top)
			ADDQ(stride, row)
			ADDQ(Imm(8), top)
		})
	}
	eachRow("row", func(row, top reg.Register) {
		highest := s.vector()
		VMOVUPD(Mem{Base: row}, highest)
		s.alongRow("highest", row, bytes, func(at Mem) { VMAXPD(at, highest, highest) })
		VMOVSD(s.reduce(highest, VMAXPD), Mem{Base: top})
	})
	s.alongRow("column", envelope, bytes, func(at Mem) {
		bound := s.broadcast(lowest)
		eachRow("down", func(row, top reg.Register) {
			value := s.load(beside(at, row))
			VSUBPD(s.broadcast(Mem{Base: top}), value, value)
			VMAXPD(value, bound, bound)
		})
		VMOVUPD(bound, at)
	})
	finish()
}
