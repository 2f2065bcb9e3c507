package item

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Parameter is a value as people report it: a, b, c, xi, b1…, a1…, c1….
type Parameter struct {
	Name  string
	Value float64
}

// ErrDisordered says that a graded item's thresholds would give a negative probability.
var ErrDisordered = errors.New("the thresholds must rise (or fall, where a is negative)")

// flattest stands in for a slope of zero, at which no b exists.
const flattest = 1e-9

// ParameterNames lists the parameters of an item with so many categories.
func (t Traits) ParameterNames(categories int) []string {
	numbered := func(letter string) []string {
		names := make([]string, t.steps(categories))
		for v := range names {
			names[v] = letter + strconv.Itoa(v+1)
		}
		return names
	}
	names := []string{"a", "b"}
	if t.Nominal {
		names = append(numbered("a"), numbered("c")...)
	} else if t.Polytomous {
		names = append(names[:1], numbered("b")...)
	}
	if t.Shape != nil {
		names = append(names, t.Shape.Name)
	}
	return names
}

// New returns the item with these parameters, which must be all that its model
// has; a may be left out where it is 1 by definition. The number of thresholds
// gives the number of categories. Only logistic models read scale, which is D.
func New(model Model, scale float64, parameters []Parameter) (Item, error) {
	traits := model.Traits()
	has := func(name string) bool {
		return slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Name == name })
	}
	if traits.UnitSlope && !has("a") {
		parameters = append([]Parameter{{"a", 1}}, parameters...)
	}
	categories := 2
	for traits.Polytomous && traits.size(categories) < len(parameters) {
		categories++
	}
	names := traits.ParameterNames(categories)
	if at := slices.IndexFunc(names, func(name string) bool { return !has(name) }); at >= 0 {
		return Item{}, fmt.Errorf("%s is missing: a %s item needs %s", names[at], traits.Name, strings.Join(names, ", "))
	}
	return blank(model, scale, categories).With(parameters)
}

// With returns the item with some of its parameters replaced.
func (it Item) With(changes []Parameter) (Item, error) {
	traits := it.Model.Traits()
	if !(it.D > 0) || math.IsInf(it.D, 0) {
		return Item{}, fmt.Errorf("the constant D is %g, but must be above 0", it.D)
	}
	parameters := it.Parameters()
	for _, change := range changes {
		at := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == change.Name })
		if at < 0 {
			return Item{}, fmt.Errorf("a %s item with %d categories has no %s", traits.Name, it.Categories, change.Name)
		}
		if err := traits.allows(change); err != nil {
			return Item{}, err
		}
		parameters[at] = change
	}
	it = it.Clone()
	for n, p := range parameters {
		it.Coefficients[n] = p.Value
	}
	if !traits.Nominal {
		it.Coefficients[0] *= it.D
		for v, b := range it.Intercepts() {
			it.Coefficients[1+v] = -it.Coefficients[0] * b
		}
	}
	if last := len(parameters) - 1; traits.Shape != nil {
		it.Coefficients[last] = traits.Shape.unbound(parameters[last].Value)
	}
	if !it.Valid() {
		return Item{}, ErrDisordered
	}
	return it, nil
}

func (t Traits) allows(p Parameter) error {
	switch {
	case !(math.Abs(p.Value) < 1e100):
		return fmt.Errorf("%s is %g, but must be a finite number", p.Name, p.Value)
	case t.UnitSlope && p.Name == "a" && p.Value != 1:
		return fmt.Errorf("a is %g, but in a %s item it is 1", p.Value, t.Name)
	case t.Shape != nil && p.Name == t.Shape.Name && !t.Shape.contains(p.Value):
		return fmt.Errorf("%s is %g, but must be %s", p.Name, p.Value, t.Shape.Range)
	}
	return nil
}

// Parameters returns the item's parameters, in the order of its coefficients.
func (it Item) Parameters() []Parameter {
	traits := it.Model.Traits()
	parameters := make([]Parameter, len(it.Coefficients))
	for n, name := range traits.ParameterNames(it.Categories) {
		parameters[n] = Parameter{name, it.Coefficients[n]}
	}
	if !traits.Nominal {
		slope := it.reportedSlope()
		parameters[0].Value = slope / it.D
		for v, intercept := range it.Intercepts() {
			parameters[1+v].Value = (0 - intercept) / slope // 0 − 0 is not −0
		}
	}
	if last := len(parameters) - 1; traits.Shape != nil {
		parameters[last].Value = traits.Shape.rebound(it.Coefficients[last])
	}
	return parameters
}

func (it Item) reportedSlope() float64 {
	return math.Copysign(max(math.Abs(it.Coefficients[0]), flattest), it.Coefficients[0])
}

// Jacobian returns the derivative of each parameter (a row) in each coefficient,
// for the delta method and for priors.
func (it Item) Jacobian() [][]float64 {
	traits, size := it.Model.Traits(), len(it.Coefficients)
	rows := make([][]float64, size)
	for n := range rows {
		rows[n] = make([]float64, size)
		rows[n][n] = 1
	}
	if !traits.Nominal {
		slope := it.reportedSlope()
		rows[0][0] = 1 / it.D
		for v, intercept := range it.Intercepts() {
			rows[1+v][0], rows[1+v][1+v] = intercept/(slope*slope), -1/slope
		}
	}
	if last := size - 1; traits.Shape != nil {
		rows[last][last] = traits.Shape.derivative(traits.Shape.rebound(it.Coefficients[last]))
	}
	return rows
}
