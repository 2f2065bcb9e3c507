package item

// A Model is a family of response curves. Its methods are reached through [Item].
type Model interface {
	// Traits returns what all items of the model share, and nobody may change.
	Traits() *Traits

	// curves fills out.P, and the rows of out.Scores for intercepts and shape.
	curves(coefficients []float64, out *Curves)
	// logCurves gives each category's log-probability at one point.
	logCurves(coefficients []float64, theta, guessing float64, out []Jet)
	// start sets coefficients that give about these shares of the categories
	// when θ is standard normal.
	start(coefficients, shares []float64, guessing float64)
}

// Traits are what callers need to know of a model, besides its curves.
type Traits struct {
	Name             string
	Polytomous       bool   // it takes any number of categories
	Logistic         bool   // its slope is D·a
	Ogive            bool   // its z is in normal deviates, not logits
	UnitSlope        bool   // a is 1, so the population's sd is estimated
	Nominal          bool   // every step has its own slope, and intercepts are reported
	StepPerCategory  bool   // it has as many steps as categories, not one fewer
	OrderedSteps     bool   // its intercepts must fall
	PersonalGuessing bool   // its curves depend on the examinee's guessing level ϑ
	Multimodal       bool   // it fails the unique maximum condition (Samejima 1998, II.1)
	Shape            *Shape // its parameter besides slopes and steps, if any
}

// A Shape is a bounded parameter, fitted on an unbounded scale.
type Shape struct {
	Name       string
	Meaning    string // in a few words
	Range      string // the values allowed, in words
	unbound    func(value float64) float64
	rebound    func(coefficient float64) float64
	derivative func(value float64) float64 // of the value in the coefficient
	contains   func(value float64) bool
}

// steps returns the number of intercepts of an item with so many categories.
func (t *Traits) steps(categories int) int {
	if t.StepPerCategory {
		return categories
	}
	return categories - 1
}

// slopes returns the number of slopes of an item with so many categories.
func (t *Traits) slopes(categories int) int {
	if t.Nominal {
		return t.steps(categories)
	}
	return 1
}

// LogitsPerUnit returns about how many logits one unit of the model's z is worth.
func (t *Traits) LogitsPerUnit() float64 {
	if t.Ogive {
		return normalLogits
	}
	return 1
}

func (t *Traits) size(categories int) int {
	size := t.slopes(categories) + t.steps(categories)
	if t.Shape != nil {
		size++
	}
	return size
}
