package knots

import "github.com/thetagrid/thetagrid/internal/simd"

// ToTerms returns, for each row of a function's values at the knots, the coefficients of the terms.
func (b *Basis) ToTerms(values simd.Table) simd.Table {
	duals := newTransform(b.Duals, nil, nil)
	return inLanes(values, b.Terms.Len(), func(l *lanes, in, out simd.Table) {
		l.project(duals, in)
		simd.Transpose(out, l.terms)
	})
}

// ToKnots is the transpose of ToTerms. Given the terms' sums over some counts, it returns the
// counts at the knots that give every function of the basis the same sum.
func (b *Basis) ToKnots(sums simd.Table) simd.Table {
	duals := newTransform(b.Duals, nil, nil)
	abilities, levels := duals.size()
	return inLanes(sums, abilities*levels, func(l *lanes, in, out simd.Table) {
		load(&l.terms, in)
		l.evaluate(duals, out)
	})
}

// inLanes makes a table of this width from another, as many rows at a time as there are lanes.
func inLanes(in simd.Table, width int, some func(l *lanes, in, out simd.Table)) simd.Table {
	var memory [2]lanes
	out := simd.NewTable(in.Len(), width)
	inHalves((in.Len()+simd.Wide-1)/simd.Wide, func(half, n int) {
		first, end := n*simd.Wide, min((n+1)*simd.Wide, in.Len())
		some(&memory[half], in.Rows(first, end), out.Rows(first, end))
	})
	return out
}
