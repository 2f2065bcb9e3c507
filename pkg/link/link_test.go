package link_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/link"
)

// moved returns random items and the same items on another scale, with noise in their slopes and places.
func moved(random *rand.Rand, t link.Transformation, noise float64, models ...item.Model) link.Common {
	common := link.Common{UnitSlope: t.Slope == 1, Guessing: 0.2}
	for _, it := range itemtest.Mixed(random, 12, models...) {
		target := it.Rescaled(t.Slope*math.Exp(noise*random.NormFloat64()), t.Intercept+noise*random.NormFloat64())
		common.Pairs = append(common.Pairs, link.Pair{Source: it, Target: target})
	}
	return common
}

func TestEveryMethodRecoversTheScaleOfEveryModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, model := range item.Models() {
		want := link.Transformation{Slope: math.Exp(random.NormFloat64() / 2), Intercept: 2 * random.NormFloat64()}
		if model.Traits().UnitSlope {
			want.Slope = 1
		}
		common := moved(random, want, 0, model)
		for _, method := range link.Methods() {
			got, err := common.Solve(method)
			if model.Traits().Nominal && (method == link.MeanMean || method == link.MeanSigma) {
				if !errors.Is(err, link.ErrUndetermined) {
					t.Errorf("nominal items by %s give %v and %v", method, got, err)
				}
			} else if err != nil || !(math.Hypot(got.Slope-want.Slope, got.Intercept-want.Intercept) < 1e-8) {
				t.Errorf("%s by %s: got %v and %v, want %v", model.Traits().Name, method, got, err, want)
			}
		}
	}
}

// loss is the criterion as the papers write it.
func loss(common link.Common, method link.Method, t link.Transformation) float64 {
	total := 0.0
	for theta := -7.0; theta <= 7; theta += 0.05 {
		var squares, scores float64
		for _, pair := range common.Pairs {
			target := pair.Target.Probabilities(theta, common.Guessing)
			for x, p := range pair.Source.Rescaled(t.Slope, t.Intercept).Probabilities(theta, common.Guessing) {
				squares, scores = squares+(p-target[x])*(p-target[x]), scores+float64(x)*(p-target[x])
			}
		}
		if method == link.StockingLord {
			squares = scores * scores
		}
		total += squares * math.Exp(-theta*theta/2)
	}
	return total
}

func TestCurveMethodsFindTheMinimum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5 {
		common := moved(random, link.Transformation{Slope: 1.3, Intercept: -0.7}, 0.3, item.Models()...)
		for _, method := range []link.Method{link.StockingLord, link.Haebara} {
			got, err := common.Solve(method)
			if err != nil {
				t.Fatal(err)
			}
			for _, step := range [][2]float64{{1e-4, 0}, {-1e-4, 0}, {0, 1e-4}, {0, -1e-4}} {
				near := link.Transformation{Slope: got.Slope + step[0], Intercept: got.Intercept + step[1]}
				if !(loss(common, method, got) < loss(common, method, near)) {
					t.Errorf("%s: %v is better than %v", method, near, got)
				}
			}
		}
	}
}

func twoPL(scale, a, b float64) item.Item {
	it, _ := item.New(item.TwoPL, scale, []item.Parameter{{Name: "a", Value: a}, {Name: "b", Value: b}})
	return it
}

func TestMomentsByHand(t *testing.T) {
	common := link.Common{Pairs: []link.Pair{{twoPL(2, 1, -1), twoPL(1, 1, 0)}, {twoPL(2, 2, 1), twoPL(1, 3, 4)}}}
	for method, want := range map[link.Method]link.Transformation{link.MeanMean: {1.5, 2}, link.MeanSigma: {2, 2}} {
		if got, err := common.Solve(method); err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", method, got, err, want)
		}
	}
}

func TestNoTransformation(t *testing.T) {
	for _, c := range []struct {
		pairs  []link.Pair
		method link.Method
		want   error
	}{
		{nil, link.Haebara, link.ErrUndetermined},
		{[]link.Pair{{twoPL(1, 1, 0), twoPL(1, 1, 1)}}, link.MeanSigma, link.ErrUndetermined},
		{[]link.Pair{{twoPL(1, 0, 0), twoPL(1, 1, 1)}}, link.StockingLord, link.ErrUndetermined},
		{[]link.Pair{{twoPL(1, -1, 0), twoPL(1, 1, 1)}}, link.StockingLord, link.ErrReversed},
	} {
		if got, err := (link.Common{Pairs: c.pairs}).Solve(c.method); !errors.Is(err, c.want) {
			t.Errorf("%s gives %v and %v, want %v", c.method, got, err, c.want)
		}
	}
}

func TestResidualsSingleOutADriftedItem(t *testing.T) {
	truth := link.Transformation{Slope: 1.2, Intercept: 0.4}
	common := moved(rand.New(rand.NewPCG(5, 6)), truth, 0, item.TwoPL, item.Graded)
	common.Pairs[3].Source = common.Pairs[3].Source.Rescaled(1, -0.6)
	for n, residual := range common.Residuals(truth) {
		if drifted := residual.Mean > 0.08 && residual.RMS >= residual.Mean; drifted != (n == 3) || n != 3 && !(residual.RMS < 1e-12) {
			t.Errorf("pair %d has %+v", n, residual)
		}
	}
}

func ExampleCommon_Solve() {
	common := link.Common{Pairs: []link.Pair{
		{Source: twoPL(1, 1.2, -1), Target: twoPL(1, 1.0, -0.7)},
		{Source: twoPL(1, 1.8, 0.5), Target: twoPL(1, 1.5, 1.1)},
	}}
	t, err := common.Solve(link.StockingLord)
	fmt.Printf("%.2f·θ + %.2f %v\n", t.Slope, t.Intercept, err)
	// Output: 1.20·θ + 0.50 <nil>
}
