package bank

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A fault is what is wrong with a row as a whole.
type fault struct{ column, cause, remedy string }

// check completes a row from the defaults, and refuses its first fault.
func (r *itemsReader) check(n int, row *Row) {
	if len(row.Parameters) > 0 {
		row.Model = cmp.Or(row.Model, r.defaults.Model)
	}
	model, _ := item.Lookup(cmp.Or(row.Model, r.defaults.Model))
	f := cmp.Or(r.foreignParameters(n, row), r.misnamedRole(n, row))
	if f == nil {
		f = checkCodes(row, model)
	}
	if f == nil {
		f = checkModel(row, model, r.defaults.D)
	}
	if f == nil {
		f = checkHeld(row)
	}
	if f != nil {
		r.problems.Add(r.table.problem(row, f.column, f.cause, f.remedy))
	}
}

// checkCodes refuses a code with two meanings. The model may be nil.
func checkCodes(row *Row, model item.Model) *fault {
	if row.DeclaredCodes != nil && !slices.Equal(slices.Concat(row.DeclaredCodes...), slices.Concat(row.Codes...)) {
		return &fault{"declared_codes", "codes and declared_codes list different codes", "empty declared_codes"}
	}
	meaning := map[string]string{}
	mean := func(codes []string, as string) *fault {
		for _, code := range codes {
			if before, has := meaning[strings.ToLower(code)]; has && before != as {
				return &fault{"", fmt.Sprintf("the code %q is both %s and %s", code, before, as), "give it one meaning"}
			}
			meaning[strings.ToLower(code)] = as
		}
		return nil
	}
	right, omitted := "the key", "omitted"
	for x, codes := range row.Codes {
		category := fmt.Sprintf("in category %d of codes", x+1)
		if f := mean(codes, category); f != nil {
			return f
		}
		if x == 0 {
			omitted = category // an omission earns it anyway
		}
		right = category
	}
	if model != nil && model.Traits().Nominal && row.Codes != nil {
		return cmp.Or(mean(row.Omitted, omitted), mean(row.NotPresented, "not presented"))
	}
	for _, key := range row.Key {
		if row.Codes != nil && meaning[strings.ToLower(key)] != right {
			return &fault{"key", fmt.Sprintf("the key %q is not in the last category of codes", key), "list the key last"}
		}
	}
	return cmp.Or(mean(row.Key, right), mean(row.Omitted, omitted), mean(row.NotPresented, "not presented"))
}

func checkModel(row *Row, model item.Model, scale float64) *fault {
	if model == nil {
		if len(row.Parameters) > 0 {
			return &fault{"model", "it has parameters but no model", "add a model column, or set model.default"}
		}
		return nil
	}
	traits := model.Traits()
	categories := categoriesOf(row, traits)
	switch most := max(categories, len(row.DeclaredCodes)); {
	case most > answer.MaxCategories:
		return &fault{"", fmt.Sprintf("it has %d categories, and the limit is %d", most, answer.MaxCategories), "join some with + in codes"}
	case !traits.Polytomous && len(row.Codes) > 2:
		return &fault{"codes", fmt.Sprintf("codes has %d categories, but a %s item has 2", len(row.Codes), traits.Name),
			"give it a model such as graded, or join codes with +"}
	}
	if f := checkD(row, traits, scale); f != nil {
		return f
	}
	return checkParameters(row, model, categories)
}

// categoriesOf returns how many categories the row's thresholds imply, or else its codes.
func categoriesOf(row *Row, traits *item.Traits) int {
	steps := 0
	for _, p := range row.Parameters {
		_, number := splitNumber(p.Name)
		steps = max(steps, number)
	}
	switch {
	case !traits.Polytomous:
		return 2
	case steps == 0:
		return max(2, len(row.Codes))
	case traits.StepPerCategory:
		return max(2, steps)
	}
	return steps + 1
}

func checkD(row *Row, traits *item.Traits, scale float64) *fault {
	if !traits.Logistic {
		if row.D != 0 && row.D != 1 {
			return &fault{"D", fmt.Sprintf("D is %g, but a %s item has none", row.D, traits.Name), "leave it empty"}
		}
		row.D = 0
		return nil
	}
	onMetric := func(p Parameter) bool { return traits.Shape == nil || p.Name != traits.Shape.Name }
	if row.D == 0 && slices.ContainsFunc(row.Parameters, onMetric) {
		if row.D = scale; scale == 0 {
			return &fault{"D", "it has logistic parameters but no D",
				"add a column D, or set model.scale: 1 for the logistic metric, 1.702 for the normal one"}
		}
	}
	return nil
}

// checkParameters takes a row with only some parameters too: they are held, or starting values.
func checkParameters(row *Row, model item.Model, categories int) *fault {
	if len(row.Parameters) == 0 {
		return nil
	}
	traits := model.Traits()
	names := traits.ParameterNames(categories)
	for _, p := range row.Parameters {
		if !slices.Contains(names, p.Name) {
			return &fault{p.Name, fmt.Sprintf("a %s item has no %s", traits.Name, p.Name), remedyForLacking(p.Name, traits)}
		}
	}
	if traits.Polytomous && row.Codes != nil && len(row.Codes) != categories {
		return &fault{"codes", fmt.Sprintf("codes has %d categories, but the parameters are those of %d", len(row.Codes), categories),
			"correct one of them, or remove the parameters to estimate the item afresh"}
	}
	_, err := item.Start(model, cmp.Or(row.D, 1), make([]float64, categories), 0.2).With(row.Given())
	switch disordered := errors.Is(err, item.ErrDisordered); {
	case disordered && len(row.Parameters) == len(names):
		return &fault{"", err.Error(), "correct them; the steps of a gpcm or pcm item may be in any order"}
	case err != nil && !disordered:
		return &fault{"", err.Error(), "correct it, or change the row's model"}
	}
	return nil
}

func checkHeld(row *Row) *fault {
	if row.Fixed {
		if len(row.Parameters) == 0 {
			return &fault{"fixed", "it is fixed but has no parameters", "give them, or empty the cell"}
		}
		if _, err := row.item(); err != nil {
			return &fault{"fixed", "it is fixed, but " + err.Error(), "give them all, or name those to hold, as in a|c"}
		}
	}
	for _, name := range row.Held {
		if _, given := row.Parameter(name); !given {
			return &fault{"fixed", "it holds " + name + ", which has no value", "give " + name + ", or remove it from fixed"}
		}
	}
	return nil
}
