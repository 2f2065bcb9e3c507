package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomTable(random *rand.Rand, rows, width int) Table {
	table := NewTable(rows, width)
	for n := range table.Values {
		table.Values[n] = -40 * random.Float64()
	}
	return table
}

func randomStrip(random *rand.Rand, rows int, span Span) Table {
	strip := randomTable(random, rows, span.Len())
	strip.First = span.Low
	return strip
}

func randomLists(random *rand.Rand, lists, rows int) Lists {
	members, starts := []uint16{}, []uint32{0}
	for range lists {
		for range random.IntN(10) {
			members = append(members, uint16(random.IntN(rows)))
		}
		starts = append(starts, uint32(len(members)))
	}
	return NewLists(members, starts)
}

// matchesPlain runs a kernel on the same random input in every form that this
// processor has, at every width. Whole tables are compared, so a write outside
// the span shows too.
func matchesPlain(t *testing.T, tolerance float64, run func(k kernels, random *rand.Rand, width int, span Span) []float64) {
	t.Helper()
	for _, form := range available() {
		t.Run(form.name(), func(t *testing.T) {
			for units := 1; units <= 27; units++ {
				span := Span{Low: units % 3 * Unit, High: (units%3 + units) * Unit}
				width := span.High + units%2*Unit
				got := run(form, rand.New(rand.NewPCG(1, uint64(units))), width, span)
				for n, want := range run(plain{}, rand.New(rand.NewPCG(1, uint64(units))), width, span) {
					if !(math.Abs(got[n]-want) <= tolerance*math.Abs(want)) {
						t.Fatalf("%d units, value %d: got %.17g, want %.17g", units, n, got[n], want)
					}
				}
			}
		})
	}
}

func TestGatherMatchesPlain(t *testing.T) {
	matchesPlain(t, 0, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		block := randomTable(random, 8, width)
		k.gather(block, randomStrip(random, 20, span), randomLists(random, 9, 20).Slice(2, 9), span, random.IntN(2) == 0)
		return block.Values
	})
}

func TestScatterMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-15, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		table := randomTable(random, 21, width)
		k.scatter(table, randomStrip(random, 3, span), []float64{0.3, 1, 7}, randomLists(random, 3, 20), span)
		return table.Values
	})
}

func TestBlendMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-14, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		block, scales := randomTable(random, 4, width), make([]float64, 30)
		for n := range scales {
			scales[n] = random.Float64()
		}
		k.blend(block, randomStrip(random, 20, span), scales, randomLists(random, 5, 20).Slice(2, 5), span)
		return block.Values
	})
}

func TestPeaksMatchesPlain(t *testing.T) {
	matchesPlain(t, 0, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		tops, envelope := make([]float64, 6), randomTable(random, 2, width).Values
		k.peaks(randomTable(random, 5, width), tops[:5], envelope[span.Low:span.High], span)
		return append(tops, envelope...)
	})
}

func TestExponentiateMatchesPlain(t *testing.T) {
	matchesPlain(t, 3e-14, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		block, sums := randomTable(random, 4, width), make([]float64, 4)
		block.Values[span.Low], block.Values[span.Low+1], block.Values[span.Low+2] = 0, -1e300, -299
		k.exponentiate(block.Rows(0, 3), []float64{0, 2, 100}, sums[:3], span)
		return append(sums, block.Values...)
	})
}

func TestLogMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-15, func(k kernels, random *rand.Rand, width int, _ Span) []float64 {
		values := []float64{0, 1, 1 - 1e-12, 1e-310, math.Sqrt2 / 2, 0.5, 1e200}
		for range width - random.IntN(Unit) {
			values = append(values, math.Pow(random.Float64(), 50*random.Float64()))
		}
		logs := slices.Repeat([]float64{7}, len(values)+Unit)
		k.log(logs[:len(values)], values)
		return logs
	})
}

func TestLogisticMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-13, func(k kernels, random *rand.Rand, width int, _ Span) []float64 {
		out, abilities := randomTable(random, 3, width), randomTable(random, 1, width).Values[random.IntN(Unit):]
		copy(abilities, []float64{1e6, -1e6, -20, 0})
		n := len(abilities)
		k.logistic(out.Row(0)[:n], out.Row(1)[:n], out.Row(2)[:n], abilities, 1.5, 30)
		return out.Values
	})
}

func TestQuotientAndProductMatchPlain(t *testing.T) {
	matchesPlain(t, 0, func(k kernels, random *rand.Rand, width int, _ Span) []float64 {
		table, n := randomTable(random, 4, width), width-random.IntN(Unit)
		table.Row(3)[0] = 0
		k.quotient(table.Row(0)[:n], table.Row(2)[:n], table.Row(3)[:n], -0.3)
		k.product(table.Row(1)[:n], table.Row(2)[:n], table.Row(3)[:n])
		return table.Values
	})
}

func TestConvolveMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-15, func(k kernels, random *rand.Rand, width int, _ Span) []float64 {
		table, terms := randomTable(random, 12, width), 1+random.IntN(4)
		k.convolve(table, randomTable(random, terms, width), terms-1+random.IntN(3), 6+random.IntN(7))
		return table.Values
	})
}

func TestMulAddMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-12, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		sum, depth := NewTable(32, width), 1+random.IntN(9)
		k.mulAdd(sum, randomTable(random, depth, 32), randomTable(random, depth, width+Unit), Span{Low: 8, High: 24}, span)
		return sum.Values
	})
}

func TestDotsMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-13, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		products, rows := make([]float64, 80), []uint32{8, 0, 3, 3, 7, 1, 2, 5, 4}[:1+span.Len()/Unit%9]
		runs := Runs{{High: Unit}, span}[random.IntN(2):]
		k.dots(products, randomTable(random, 9, width), rows, randomStrip(random, 4+4*random.IntN(2), runs.Hull()), runs)
		return products
	})
}

func TestCombineMatchesPlain(t *testing.T) {
	matchesPlain(t, 1e-14, func(k kernels, random *rand.Rand, width int, span Span) []float64 {
		out, first := randomTable(random, 5, width+Wide), span.Low+random.IntN(3)
		k.combine(out, span.Low, randomStrip(random, 1+random.IntN(4), span), first, randomTable(random, 1+random.IntN(span.High-first), Wide))
		return out.Values
	})
}

func TestTransposeMatchesPlain(t *testing.T) {
	matchesPlain(t, 0, func(k kernels, random *rand.Rand, width int, _ Span) []float64 {
		out, in := randomTable(random, 1+random.IntN(width+9), 16), randomTable(random, 1+random.IntN(20), width)
		first := random.IntN(6)
		last := min(in.Len(), 16-first) - 1
		if k.transpose(out, first, in); out.Row(min(out.Len(), width) - 1)[first+last] != in.Row(last)[min(out.Len(), width)-1] {
			t.Error("the last value is not in its place")
		}
		return out.Values
	})
}

func TestRunsAreTheUnitsAboveTheFloor(t *testing.T) {
	values := make([]float64, 43)
	if got, want := AppendRuns(nil, values, 16, 0), (Runs{{16, 64}}); !slices.Equal(got, want) {
		t.Errorf("with no value above: %v, want %v", got, want)
	}
	values[7], values[8], values[9], values[42] = 1, 1, 1, 1
	if got, want := AppendRuns(Runs{{8, 16}}, values, 16, 0), (Runs{{8, 16}, {16, 32}, {56, 64}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestListsBeyondTheTableAreRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Gather read past the table")
		}
	}()
	Gather(NewTable(1, 8), NewTable(3, 8), NewLists([]uint16{3}, []uint32{0, 1}), Span{High: 8})
}
