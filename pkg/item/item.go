package item

import (
	"math"
	"slices"
)

// An Item is a model with values for its parameters.
type Item struct {
	Model      Model
	D          float64 // the scaling constant; 1 in the models that have none
	Categories int
	// Coefficients are the slopes, then the intercepts, then the shape on its
	// unbounded scale: one for each of [Item.Parameters], in the same order.
	Coefficients []float64
}

// Start returns an item from which to begin a calibration: it gives about the
// observed count of each category, where θ is standard normal and a guess
// succeeds with the given chance.
func Start(model Model, scale float64, counts []float64, guessing float64) Item {
	it := blank(model, scale, len(counts))
	total := 0.0
	for _, count := range counts {
		total += count + 0.5
	}
	shares := make([]float64, len(counts))
	for x, count := range counts {
		shares[x] = (count + 0.5) / total
	}
	model.start(it.Coefficients, shares, guessing)
	if model.Traits().UnitSlope {
		it.Coefficients[0] = it.D
	}
	return it
}

func blank(model Model, scale float64, categories int) Item {
	traits := model.Traits()
	if !traits.Logistic {
		scale = 1
	}
	return Item{Model: model, D: scale, Categories: categories, Coefficients: make([]float64, traits.size(categories))}
}

// Clone returns an item that shares no memory with it.
func (it Item) Clone() Item {
	it.Coefficients = slices.Clone(it.Coefficients)
	return it
}

// Slopes returns the part of Coefficients that multiplies θ.
func (it Item) Slopes() []float64 { return it.Coefficients[:it.Model.Traits().slopes(it.Categories)] }

// Intercepts returns the part of Coefficients that holds an intercept per step.
func (it Item) Intercepts() []float64 {
	traits := it.Model.Traits()
	return it.Coefficients[traits.slopes(it.Categories):][:traits.steps(it.Categories)]
}

// Slope returns the item's one slope, D·a. For a nominal item it is the mean
// rise of the slopes from one category to the next.
func (it Item) Slope() float64 {
	slopes := it.Slopes()
	return slopes[len(slopes)-1] / float64(len(slopes))
}

// Valid reports whether the coefficients give probabilities.
func (it Item) Valid() bool {
	if slices.ContainsFunc(it.Coefficients, math.IsNaN) {
		return false
	}
	intercepts := it.Intercepts()
	for _, part := range [...][]float64{it.Slopes(), intercepts} {
		if slices.ContainsFunc(part, func(c float64) bool { return math.IsInf(c, 0) }) {
			return false
		}
	}
	if it.Model.Traits().OrderedSteps {
		for v := 1; v < len(intercepts); v++ {
			if intercepts[v] >= intercepts[v-1] {
				return false
			}
		}
	}
	return true
}

// Rescaled returns the same curves on the scale θ′ = slope·θ + intercept.
func (it Item) Rescaled(slope, intercept float64) Item {
	it = it.Clone()
	slopes, intercepts := it.Slopes(), it.Intercepts()
	for v := range slopes {
		slopes[v] /= slope
	}
	for v := range intercepts {
		intercepts[v] -= slopes[min(v, len(slopes)-1)] * intercept
	}
	return it
}

// LogCurves writes into out, for each category, log P and its derivatives in θ.
// They are accurate however far out θ lies. Only personal guessing reads guessing.
func (it Item) LogCurves(theta, guessing float64, out []Jet) {
	it.Model.logCurves(it.Coefficients, theta, guessing, out[:it.Categories])
}
