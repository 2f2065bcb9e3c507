package link

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Method is a way to find the transformation.
type Method string

// The methods.
const (
	StockingLord Method = "stocking-lord" // brings the test characteristic curves together
	Haebara      Method = "haebara"       // brings every category's curve together
	MeanMean     Method = "mean-mean"     // matches the means of a and of b
	MeanSigma    Method = "mean-sigma"    // matches the mean and the sd of b
)

// Methods lists every method.
func Methods() []Method { return []Method{StockingLord, Haebara, MeanMean, MeanSigma} }

// Why there is no transformation.
var (
	ErrUndetermined = errors.New("the common items do not determine the transformation")
	ErrReversed     = errors.New("the two scales run in opposite directions")
)

// A Transformation gives θ on the target scale as Slope·θ + Intercept.
type Transformation struct{ Slope, Intercept float64 }

// A Pair is one item as the two calibrations see it. The models may differ,
// but not the numbers of categories.
type Pair struct{ Source, Target item.Item }

// Common holds what two calibrations share.
type Common struct {
	Pairs     []Pair
	UnitSlope bool    // only shift the scale, as the Rasch and partial credit models need
	Guessing  float64 // the level at which personal guessing items are compared
}

// Solve returns the transformation that a method gives.
func (c Common) Solve(method Method) (Transformation, error) {
	t, err := c.start()
	if err != nil {
		return Transformation{}, err
	}
	if method == MeanMean || method == MeanSigma {
		t = c.byMoments(method)
	} else {
		t = c.newCriterion(method == StockingLord).minimise(t, c.UnitSlope)
	}
	if !(t.Slope > 1e-6 && t.Slope < 1e6 && math.Abs(t.Intercept) < 1e6) {
		return Transformation{}, ErrUndetermined
	}
	return t, nil
}

// start regresses slopes on slopes and intercepts on intercepts. That suits
// every model, and a flat item with its huge b counts for nothing in it.
func (c Common) start() (Transformation, error) {
	var products, shifts, squares float64
	for _, pair := range c.Pairs {
		from, to := pair.Source.Model.Traits().LogitsPerUnit(), pair.Target.Model.Traits().LogitsPerUnit()
		source, target := pair.Source.Intercepts(), pair.Target.Intercepts()
		for v := range min(len(source), len(target)) {
			slope := to * slopeOfStep(pair.Target, v)
			products += slope * from * slopeOfStep(pair.Source, v)
			shifts += slope * (from*source[v] - to*target[v])
			squares += slope * slope
		}
	}
	switch {
	case products < 0:
		return Transformation{}, ErrReversed
	case products == 0:
		return Transformation{}, ErrUndetermined
	case c.UnitSlope:
		return Transformation{1, shifts / squares}, nil
	}
	return Transformation{products / squares, shifts / squares}, nil
}

func slopeOfStep(it item.Item, v int) float64 { return it.Slopes()[min(v, len(it.Slopes())-1)] }

// byMoments uses the items that have a and b. Every threshold counts as a b.
func (c Common) byMoments(method Method) Transformation {
	var sourceA, targetA float64
	var sourceB, targetB []float64
	for _, pair := range c.Pairs {
		source, target := Difficulties(pair.Source), Difficulties(pair.Target)
		if len(source) > 0 && len(source) == len(target) {
			sourceA, targetA = sourceA+LogitSlope(pair.Source), targetA+LogitSlope(pair.Target)
			sourceB, targetB = append(sourceB, source...), append(targetB, target...)
		}
	}
	slope := sourceA / targetA
	if c.UnitSlope {
		slope = 1
	} else if method == MeanSigma {
		slope = stat.StdDev(targetB, nil) / stat.StdDev(sourceB, nil)
	}
	return Transformation{slope, stat.Mean(targetB, nil) - slope*stat.Mean(sourceB, nil)}
}

// LogitSlope returns the item's slope in logits, whatever its D or link.
func LogitSlope(it item.Item) float64 { return it.Slope() * it.Model.Traits().LogitsPerUnit() }

// Difficulties returns the item's b, or its thresholds. A nominal item has none.
func Difficulties(it item.Item) []float64 {
	if it.Model.Traits().Nominal {
		return nil
	}
	var values []float64
	for _, p := range it.Parameters()[1:][:len(it.Intercepts())] {
		values = append(values, p.Value)
	}
	return values
}
