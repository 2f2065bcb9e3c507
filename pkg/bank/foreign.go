package bank

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// How parameters in the forms of other programs become thetagrid's.
const (
	fromIntercepts = "with D = 1, an intercept d of a·θ + d becomes b = −d/a; graded intercepts become b1 = −d1/a, b2 = −d2/a, …; " +
		"mirt's gpcm intercepts become b1 = −d1/a, b2 = (d1 − d2)/a, …; nominal ones are c1, c2, …"
	fromSteps = "a location b with steps becomes b1 = b − d1, b2 = b − d2, … (PARSCALE's d), or b1 = b + tau1, … (ConQuest's and TAM's tau)"
)

// foreignParameters refuses a number in a column of the user's that is plainly
// a parameter as another program writes it. To ignore it would change the item.
func (r *itemsReader) foreignParameters(n int, row *Row) *fault {
	if row.Answered > 0 {
		return nil // a calibration wrote these parameters, beside whatever columns the user had
	}
	_, hasLocation := row.Parameter("b")
	_, hasAsymptote := row.Parameter("c")
	given := len(row.Parameters) > 0
	for _, at := range r.user {
		header, name := r.Columns[at], r.names[at]
		stem, number := splitNumber(name)
		stem = strings.TrimSuffix(stem, "_")
		value := func() float64 {
			if x, err := r.Number(n, at); err == nil {
				return x
			}
			return math.NaN()
		}
		var remedy string
		switch {
		case (stem == "d" || stem == "tau" || stem == "step") && number > 0 && hasLocation:
			remedy = fromSteps
		case name == "d":
			remedy = "if it is the scaling constant, name the column D; " + fromIntercepts
		case stem == "d" && given, stem == "intercept" && given && !hasLocation:
			remedy = fromIntercepts
		case (name == "g" || name == "guess" || name == "guessing") && given && !hasAsymptote && value() != 0:
			remedy = "name the lower asymptote c, in a 3pl item"
		case name == "u" && given && value() != 1:
			remedy = "no model here has an upper asymptote"
		}
		if remedy != "" && !math.IsNaN(value()) {
			return &fault{header, header + " looks like a parameter in another program's form", remedy + "; a column of your own needs another name"}
		}
	}
	return nil
}

// misnamedRole refuses a column of the user's that is plainly meant as fixed or use, which
// the table lacks. To ignore it would free an anchor, or put a pretest item in the scores.
func (r *itemsReader) misnamedRole(n int, row *Row) *fault {
	for _, at := range r.user {
		var said Row
		var meant string
		name, text := r.names[at], r.Rows[n][at]
		near := func(column string, others ...string) bool {
			return !r.has(column) && (slices.Contains(others, name) || levenshtein.ComputeDistance(name, column) == 1)
		}
		switch {
		case near("fixed", "fix", "anchor") && parseFixed(&said, text) == nil && said.Fixed:
			if meant = "fixed"; len(row.Parameters) == 0 {
				r.table.Columns = append(r.table.Columns, meant) // so that the calibrated table reads back
				continue
			}
		case near("use") && parseUse(&said, text) == nil && said.Use != Score:
			meant = "use"
		default:
			continue
		}
		return &fault{r.Columns[at], fmt.Sprintf("%s says %s, but only a column %s would count", r.Columns[at], quote(text), meant),
			"rename it " + meant + "; if it is a column of your own, add an empty one of that name"}
	}
	return nil
}

// remedyForLacking says what to do about a parameter that a model does not have.
func remedyForLacking(name string, traits *item.Traits) string {
	switch stem, number := splitNumber(name); {
	case traits.Nominal:
		return "its parameters are a1, a2, … and c1, c2, …"
	case name == "b":
		return "give b1, b2, …: " + fromSteps
	case name == "a1":
		return "mirt's a1 is a, with D = 1"
	case name == "c" && !traits.Polytomous:
		return "a lower asymptote needs the model 3pl, and an intercept c becomes b = −c/a"
	case stem == "c" && number > 0:
		return fromIntercepts
	}
	return "empty the cell, or change the row's model"
}
