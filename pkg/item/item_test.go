package item_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
)

// forEveryModel runs check on random items, some with a negative slope.
func forEveryModel(t *testing.T, check func(t *testing.T, it item.Item)) {
	t.Helper()
	for _, model := range item.Models() {
		t.Run(model.Traits().Name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for n := range 12 {
				it := itemtest.Random(random, model)
				if n%4 == 3 && !model.Traits().UnitSlope {
					it = it.Rescaled(-1, 0)
				}
				check(t, it)
			}
		})
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
		t.Fatalf("%s = %.12g, want %.12g", what, got, want)
	}
}

func jets(it item.Item, theta float64) []item.Jet {
	out := make([]item.Jet, it.Categories)
	it.LogCurves(theta, 0.2, out)
	return out
}

func TestCurvesAndJetsAgreeAndSumToOne(t *testing.T) {
	forEveryModel(t, func(t *testing.T, it item.Item) {
		abilities := floats.Span(make([]float64, 27), -9, 9)
		curves := new(item.Room).Curves(it, item.Nodes{Abilities: abilities, Guessing: slices.Repeat([]float64{0.2}, 27)})
		for k, theta := range abilities {
			for x, p := range curves.P {
				near(t, "log P", jets(it, theta)[x].Log, math.Log(p[k]), 1e-11)
			}
			near(t, "sum of P", floats.Sum(it.Probabilities(theta, 0.2)), 1, 1e-14)
		}
	})
}

func TestScoresMatchFiniteDifferences(t *testing.T) {
	const h = 1e-6
	nodes := item.Nodes{Abilities: []float64{-5, -0.4, 1.3, 6}, Guessing: []float64{.1, .3, .15, .2, .05, .5, .2, .4}}
	forEveryModel(t, func(t *testing.T, it item.Item) {
		curves, up, down := it.NewCurves(nodes), it.NewCurves(nodes), it.NewCurves(nodes)
		it.Rescaled(2, 1).Curves(curves) // what a buffer held before must not matter
		it.Curves(curves)
		for c := range it.Coefficients {
			moved := it.Clone()
			moved.Coefficients[c] += h
			moved.Curves(up)
			moved.Coefficients[c] -= 2 * h
			moved.Curves(down)
			for x, scores := range curves.Scores {
				for n, score := range scores[c] {
					near(t, "score", score, math.Log(up.P[x][n]/down.P[x][n])/(2*h), 1e-7)
				}
			}
		}
	})
}

func TestJetsMatchFiniteDifferencesFarIntoTheTails(t *testing.T) {
	const h = 1e-5
	forEveryModel(t, func(t *testing.T, it item.Item) {
		for _, theta := range []float64{-900, -60, -12, -7, -2, 0, 0.7, 3, 8, 13, 70, 900} {
			up, down := jets(it, theta+h), jets(it, theta-h)
			for x, jet := range jets(it, theta) {
				near(t, fmt.Sprint("D1 at ", theta), jet.D1, (up[x].Log-down[x].Log)/(2*h), 1e-6)
				near(t, fmt.Sprint("D2 at ", theta), jet.D2, (up[x].D1-down[x].D1)/(2*h), 1e-6)
				near(t, fmt.Sprint("D3 at ", theta), jet.D3, (up[x].D2-down[x].D2)/(2*h), 1e-6)
			}
		}
	})
}

func TestParametersAndEncodingRoundTrip(t *testing.T) {
	forEveryModel(t, func(t *testing.T, it item.Item) {
		again, err := item.New(it.Model, it.D, it.Parameters())
		if err != nil {
			t.Fatal(err)
		}
		for c, want := range it.Coefficients {
			near(t, "coefficient", again.Coefficients[c], want, 1e-14)
		}
		data, err := it.MarshalBinary()
		if err = errors.Join(err, again.UnmarshalBinary(data)); err != nil || !reflect.DeepEqual(again, it) {
			t.Fatalf("decoded %v (%v), want %v", again, err, it)
		}
	})
}

func TestJacobianMatchesFiniteDifferences(t *testing.T) {
	const h = 1e-6
	forEveryModel(t, func(t *testing.T, it item.Item) {
		for c := range it.Coefficients {
			up, down := it.Clone(), it.Clone()
			up.Coefficients[c] += h
			down.Coefficients[c] -= h
			for p, row := range it.Jacobian() {
				near(t, "derivative", row[c], (up.Parameters()[p].Value-down.Parameters()[p].Value)/(2*h), 1e-7)
			}
		}
	})
}

func TestRescaledKeepsTheCurves(t *testing.T) {
	forEveryModel(t, func(t *testing.T, it item.Item) {
		for x, p := range it.Rescaled(1.7, -0.4).Probabilities(1.7*0.9-0.4, 0.2) {
			near(t, "P", p, it.Probabilities(0.9, 0.2)[x], 1e-13)
		}
	})
}

// The item of Samejima's Figure 4; values computed independently in R.
func TestSamejimaFigure4(t *testing.T) {
	it, err := item.New(item.SamejimaA, 1, []item.Parameter{{Name: "a", Value: 1}, {Name: "b1", Value: -1.5}, {Name: "b2", Value: -0.5}, {Name: "b3", Value: 0}, {Name: "b4", Value: 0.75}, {Name: "b5", Value: 1.25}})
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range []float64{.255092, .204824, .286734, .134339, .119011} {
		near(t, "P", it.Probabilities(0, 0)[x], want, 1e-6)
	}
}

func TestCriticalAbilityIsWhereInformationTurnsNegative(t *testing.T) {
	it := itemtest.Random(rand.New(rand.NewPCG(3, 4)), item.ThreePL)
	theta, _ := it.CriticalAbility()
	near(t, "D2 of a right answer", jets(it, theta)[1].D2, 0, 1e-14)
}

func TestNewRefusesWhatIsNoItem(t *testing.T) {
	for want, c := range map[string]struct {
		model      item.Model
		parameters []item.Parameter
	}{
		"b is missing: a 2pl item needs a, b":        {item.TwoPL, []item.Parameter{{Name: "a", Value: 1}}},
		"a 2pl item with 2 categories has no c":      {item.TwoPL, []item.Parameter{{Name: "a", Value: 1}, {Name: "b", Value: 0}, {Name: "c", Value: 0.2}}},
		"c is 1, but must be at least 0 and below 1": {item.ThreePL, []item.Parameter{{Name: "a", Value: 1}, {Name: "b", Value: 0}, {Name: "c", Value: 1}}},
		"a is 2, but in a rasch item it is 1":        {item.Rasch, []item.Parameter{{Name: "a", Value: 2}, {Name: "b", Value: 0}}},
		item.ErrDisordered.Error():                   {item.Graded, []item.Parameter{{Name: "a", Value: 1}, {Name: "b1", Value: 1}, {Name: "b2", Value: 0}}},
	} {
		if _, err := item.New(c.model, 1, c.parameters); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func ExampleNew() {
	it, err := item.New(item.PersonalGuessing, 1, []item.Parameter{{Name: "a", Value: 1.5}, {Name: "b", Value: 0.5}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", it.Probabilities(0.5, 0.2))
	// Output: [0.40 0.60]
}
