package knots

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// A Projector takes a few functions between nodes and terms, over some abilities. It is for one goroutine.
type Projector struct {
	*transform
	byLevel, byShape, sums simd.Table
}

// Projector returns a new projector on the basis's terms.
func (b *Basis) Projector() *Projector { return &Projector{transform: newTransform(b.Terms, nil, nil)} }

// Project sets each row of out to the terms' sums with that row of functions.
// The rows must be a multiple of four.
func (p *Projector) Project(out *simd.Table, functions simd.Table, abilities simd.Span) {
	_, levels := p.size()
	count, strip, terms := functions.Len(), abilities.InUnits(), p.firsts[len(p.abilities)]
	p.byLevel.Blank(count*strip.Len(), levels)
	for r := range count {
		for k := abilities.Low; k < abilities.High; k++ {
			copy(p.byLevel.Row(r*strip.Len()+k-strip.Low), functions.Row(r)[k*levels:][:levels])
		}
	}
	p.byShape.Cover(len(p.abilities)*count, strip)
	simd.AllDots(p.byShape.Values, p.levels.byShape, p.byLevel, p.byLevel.Whole())
	p.sums.Reshape(terms, count)
	p.sums = simd.Table{Values: p.sums.Values[:terms*count], Stride: count}
	for n, f := range p.abilities {
		simd.AllDots(p.sums.Values[p.firsts[n]*count:], f.byShape, p.byShape.Rows(n*count, (n+1)*count), strip)
	}
	out.Blank(count, terms)
	simd.Transpose(*out, p.sums)
}

// Evaluate sets a function's values to the sum of the terms with these coefficients.
func (p *Projector) Evaluate(values, coefficients []float64, abilities simd.Span) {
	_, levels := p.size()
	values = values[abilities.Low*levels : abilities.High*levels]
	clear(values)
	p.byShape.Blank(len(p.abilities), abilities.Len())
	for n, f := range p.abilities {
		byAbility := p.byShape.Row(n)[:abilities.Len()]
		for m, coefficient := range coefficients[p.firsts[n]:p.firsts[n+1]] {
			floats.AddScaled(byAbility, coefficient, f.byShape.Part(m, abilities))
		}
		for k, share := range byAbility {
			floats.AddScaled(values[k*levels:][:levels], share, p.levels.byShape.Row(n)[:levels])
		}
	}
}
