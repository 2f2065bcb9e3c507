package adaptive

import "math"

// A Figure is a result of simulation, with its Monte Carlo error. After a single
// test that is NaN.
type Figure struct{ Value, SE float64 }

// A Row says how a design did at one true ability.
type Row struct {
	Ability    float64
	Bias, RMSE Figure
	MeanSE     Figure // of the errors that the tests reported
	Coverage   Figure // the share of the intervals estimate ± 1.96·SE that hold the ability
	MeanLength Figure
	Exhausted  float64 // the share of tests that ran out of items
}

// A tally sums up finished tests of one true ability. The zero tally has none.
type tally struct {
	tests, exhausted                          float64
	errors, squares, reported, covered, items moments
}

type moments struct{ sum, squares float64 }

func (m *moments) add(value float64) { m.merge(moments{value, value * value}) }

func (m *moments) merge(other moments) { m.sum, m.squares = m.sum+other.sum, m.squares+other.squares }

func (m *moments) mean(count float64) Figure {
	mean := m.sum / count
	return Figure{mean, math.Sqrt(max(m.squares/count-mean*mean, 0) / (count - 1))}
}

// add counts the test of an examinee with that ability.
func (t *tally) add(test *Test, theta float64) {
	const z95 = 1.959963984540054
	miss := test.estimate.Ability - theta
	t.tests++
	t.errors.add(miss)
	t.squares.add(miss * miss)
	t.reported.add(test.estimate.SE)
	t.items.add(float64(len(test.answers)))
	if math.Abs(miss) <= z95*test.estimate.SE {
		t.covered.add(1)
	}
	if test.Exhausted() {
		t.exhausted++
	}
}

// merge adds other tests. The last digits depend on the order of merging.
func (t *tally) merge(other tally) {
	t.tests, t.exhausted = t.tests+other.tests, t.exhausted+other.exhausted
	t.errors.merge(other.errors)
	t.squares.merge(other.squares)
	t.reported.merge(other.reported)
	t.covered.merge(other.covered)
	t.items.merge(other.items)
}

// row returns the figures of the tests so far.
func (t *tally) row(theta float64) Row {
	square := t.squares.mean(t.tests)
	rmse := math.Sqrt(square.Value)
	return Row{
		Ability: theta, Bias: t.errors.mean(t.tests),
		RMSE:   Figure{rmse, square.SE / (2 * rmse)}, // by the delta method
		MeanSE: t.reported.mean(t.tests), Coverage: t.covered.mean(t.tests), MeanLength: t.items.mean(t.tests),
		Exhausted: t.exhausted / t.tests,
	}
}
