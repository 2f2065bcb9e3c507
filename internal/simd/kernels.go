package simd

import "slices"

// kernels is one form of every loop.
type kernels interface {
	name() string
	gather(block, table Table, lists Lists, span Span, add bool)
	scatter(table, block Table, scales []float64, lists Lists, span Span)
	blend(block, table Table, scales []float64, lists Lists, span Span)
	peaks(block Table, tops, envelope []float64, span Span)
	exponentiate(block Table, tops, sums []float64, span Span)
	log(logs, values []float64)
	logistic(reached, missed, density, abilities []float64, slope, intercept float64)
	quotient(out, above, below []float64, factor float64)
	product(out, left, right []float64)
	convolve(table, weights Table, from, to int)
	mulAdd(sum, left, right Table, rows, columns Span)
	dots(products []float64, table Table, rows []uint32, weights Table, runs Runs)
	combine(out Table, column int, weights Table, first int, in Table)
	transpose(out Table, column int, in Table)
}

var chosen = available()[0]

// Gather sets row n of block to the sum of the table's rows in list n.
func Gather(block, table Table, lists Lists, span Span) {
	if fit(&block, &table, &lists, span) {
		chosen.gather(block, table, lists, span, false)
	}
}

// GatherMore is Gather, but adds to what the block holds.
func GatherMore(block, table Table, lists Lists, span Span) {
	if fit(&block, &table, &lists, span) {
		chosen.gather(block, table, lists, span, true)
	}
}

// Scatter adds row n of block, times scales[n], to each of the table's rows in list n.
func Scatter(table, block Table, scales []float64, lists Lists, span Span) {
	if fit(&block, &table, &lists, span) {
		chosen.scatter(table, block, scales[:lists.Len()], lists, span)
	}
}

// Blend is GatherMore with a scale for each row in the lists, one list after another.
func Blend(block, table Table, scales []float64, lists Lists, span Span) {
	if fit(&block, &table, &lists, span) {
		chosen.blend(block, table, scales[:lists.starts[lists.Len()]-lists.starts[0]], lists, span)
	}
}

// Peaks sets tops to the highest value of each row, and envelope to the highest of
// each column, once the tops are taken off.
func Peaks(block Table, tops, envelope []float64, span Span) {
	if block.holds(span) {
		chosen.peaks(block, tops[:block.Len()], envelope[span.Low:span.High], span)
	}
}

// Exponentiate replaces each value by exp(value − its row's top), which must not
// overflow, and sets sums to the rows' totals. Nothing comes out below exp(−300),
// so that later products are never subnormal, and slow.
func Exponentiate(block Table, tops, sums []float64, span Span) {
	if block.holds(span) {
		chosen.exponentiate(block, tops[:block.Len()], sums[:block.Len()], span)
	}
}

// Logistic sets reached to L(slope·θ + intercept) at each ability, missed to 1 − L and density
// to their product. Each is accurate in its own tail, as far as exp(−300).
func Logistic(reached, missed, density, abilities []float64, slope, intercept float64) {
	n := len(abilities)
	chosen.logistic(reached[:n], missed[:n], density[:n], abilities, slope, intercept)
}

// Quotient sets out to factor·above/(below + 1e-300), value by value.
func Quotient(out, above, below []float64, factor float64) {
	chosen.quotient(out, above[:len(out)], below[:len(out)], factor)
}

// Product sets out to left·right, value by value.
func Product(out, left, right []float64) { chosen.product(out, left[:len(out)], right[:len(out)]) }

// Log sets logs to the logarithms of values, none of which counts as less than 1e-300.
func Log(logs, values []float64) { chosen.log(logs[:len(values)], values) }

// Convolve replaces each row r of the table, from one up to another, by the sum over
// x of row r − x times row x of weights, value by value.
func Convolve(table, weights Table, from, to int) {
	if from >= to || !weights.holds(table.Whole()) {
		return
	}
	if weights.Whole() != table.Whole() || from*table.Stride < len(weights.Values)-table.Stride || to*table.Stride > len(table.Values) {
		panic("simd: the weights do not fit the table")
	}
	chosen.convolve(table, weights, from, to)
}

// Depth is how many rows of its factors [MulAdd] takes at a time: enough for full
// speed, and few enough to stay in the cache.
const Depth = 96

// MulAdd adds some rows and columns of leftᵀ·right to sum, which has just those rows.
func MulAdd(sum, left, right Table, rows, columns Span) {
	if !left.holds(rows) || !right.holds(columns) || !sum.holds(columns) {
		return
	}
	depth := left.Len()
	if depth != right.Len() || rows.Len() > sum.Len() {
		panic("simd: the factors do not fit")
	}
	for low := 0; low < depth; low += Depth {
		high := min(low+Depth, depth)
		chosen.mulAdd(sum, left.Rows(low, high), right.Rows(low, high), rows, columns)
	}
}

// Dots sets products[n·w + r] to the dot product, over some columns, of the table's row
// rows[n] and row r of weights, which has w rows, a multiple of four.
func Dots(products []float64, table Table, rows []uint32, weights Table, columns ...Span) {
	if len(rows) == 0 {
		return
	}
	perRow := weights.Len()
	fits := len(columns) > 0 && table.First == 0 && perRow%4 == 0
	for _, span := range columns {
		fits = fits && table.holds(span) && weights.holds(span)
	}
	if !fits || (int(slices.Max(rows))+1)*table.Stride > len(table.Values) || len(products) < len(rows)*perRow {
		panic("simd: the weights do not fit the table")
	}
	chosen.dots(products, table, rows, weights, columns)
}

var firstRows = func() (rows [64]uint32) {
	for n := range rows {
		rows[n] = uint32(n)
	}
	return rows
}()

// AllDots is Dots for every row of the table.
func AllDots(products []float64, table, weights Table, columns ...Span) {
	for n := 0; n < table.Len(); n += len(firstRows) {
		count := min(len(firstRows), table.Len()-n)
		Dots(products[n*weights.Len():], table.Rows(n, n+count), firstRows[:count], weights, columns...)
	}
}

// Wide is the length of the rows that [Combine] takes.
const Wide = 64

// Combine sets row r of out, from a column on, to a weighted sum of the rows of in. The
// weights are those of row r, from the column first on.
func Combine(out Table, column int, weights Table, first int, in Table) {
	fits := in.Stride == Wide && out.holds(Span{column, column + Wide}) && len(out.Values) >= weights.Len()*out.Stride
	if depth := len(in.Values) / Wide; !fits || depth == 0 || len(weights.Values) == 0 || first < weights.First || first+depth > weights.Whole().High {
		panic("simd: the weights do not fit the tables")
	}
	chosen.combine(out, column, weights, first, in)
}

// Transpose sets the columns of out to the rows of in, as far as both tables reach.
func Transpose(out, in Table) { chosen.transpose(out, out.First, in) }

// TransposeAt is Transpose from a column of out on.
func TransposeAt(out Table, column int, in Table) {
	if column < out.First {
		panic("simd: the column is not in the table")
	}
	chosen.transpose(out, column, in)
}

// fit makes the checks that assembly does not, and reports whether there is any work.
func fit(block, table *Table, lists *Lists, span Span) bool {
	if len(block.Values) < lists.Len()*block.Stride || len(table.Values) < lists.reach*table.Stride {
		panic("simd: the lists do not fit the tables")
	}
	return lists.Len() > 0 && block.holds(span) && table.holds(span)
}

func (t *Table) holds(span Span) bool {
	if span.Low < t.First || span.High > t.First+t.Stride || (span.Low|span.High|t.Stride)%Unit != 0 {
		panic("simd: the span does not fit the table")
	}
	return span.Low < span.High && len(t.Values) >= t.Stride
}
