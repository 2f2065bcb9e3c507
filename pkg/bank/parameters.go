package bank

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// Significant digits of estimates: far finer than any calibration is exact.
const (
	valueDigits = 8
	errorDigits = 6
)

// Item returns the row's item, if the row has all of its model's parameters.
func (r *Row) Item() (item.Item, bool) {
	it, err := r.item()
	return it, err == nil
}

// Banked reports whether the row has all its parameters and says how many answers
// they rest on. It is then a calibration's result, and no mere starting value.
func (r *Row) Banked() bool {
	_, calibrated := r.Item()
	return calibrated && r.Answered > 0
}

func (r *Row) item() (item.Item, error) {
	model, known := item.Lookup(r.Model)
	if !known {
		return item.Item{}, fmt.Errorf("there is no model %q", r.Model)
	}
	return item.New(model, r.D, r.Given())
}

// Given returns the values of the parameters that the row has.
func (r *Row) Given() []item.Parameter {
	given := make([]item.Parameter, len(r.Parameters))
	for n, p := range r.Parameters {
		given[n] = item.Parameter{Name: p.Name, Value: p.Value}
	}
	return given
}

// SetItem gives the row an item's model, D and parameters, with a standard
// error for each of them or with nil. It rounds them as they will be written,
// so that [Row.Item] returns just what a later run reads. Parameters that the
// row holds stay as they were given.
func (r *Row) SetItem(it item.Item, errors []float64) {
	given := *r
	traits := it.Model.Traits()
	r.Model, r.D = traits.Name, 0
	if traits.Logistic {
		r.D = it.D
	}
	for _, digits := range []int{valueDigits, 17} { // all of them, should rounding cross a bound
		r.Parameters = nil
		for n, estimate := range it.Parameters() {
			p, has := given.Parameter(estimate.Name)
			if !has || !given.Holds(p.Name) {
				p = Parameter{Name: estimate.Name, Value: rounded(estimate.Value, digits)}
				if errors != nil {
					p.SE = roundedError(errors[n])
				}
			}
			r.Parameters = append(r.Parameters, p)
		}
		if _, valid := r.Item(); valid {
			return
		}
	}
}

// NewRow returns a row for an item that is in no table yet. A polytomous item
// gets the codes 0, 1, 2 and so on.
func NewRow(name string, it item.Item) Row {
	row := Row{Name: name}
	row.SetItem(it, nil)
	if it.Model.Traits().Polytomous {
		row.Codes = CountingCodes(it.Categories)
	}
	return row
}

// CountingCodes returns codes that number so many categories from 0.
func CountingCodes(categories int) [][]string {
	codes := make([][]string, categories)
	for x := range codes {
		codes[x] = []string{strconv.Itoa(x)}
	}
	return codes
}

func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// roundedError returns 0, which is unknown, for an error that is no number.
func roundedError(se float64) float64 {
	if math.IsNaN(se) {
		return 0
	}
	return rounded(se, errorDigits)
}

// parameterOrder ranks the parameters of all models as their columns stand:
// a, b, c, xi, b1…, a1…, c1…. It returns -1 for any other name.
func parameterOrder(name string) int {
	letter, number := splitNumber(name)
	if number < 0 {
		return slices.Index(plainParameters, name)
	}
	series := slices.Index([]string{"b", "a", "c"}, letter)
	if series < 0 || number == 0 || number >= maxNumber || name != letter+strconv.Itoa(number) {
		return -1
	}
	return (1+series)*maxNumber + number
}

// maxNumber is above any category's number; b2024 is a user's column.
const maxNumber = 1000

var plainParameters = func() []string {
	names := []string{"a", "b"}
	for _, shape := range item.Shapes() {
		names = append(names, shape.Name)
	}
	return names
}()

// splitNumber splits b12 into b and 12. The number is -1 if there is none.
func splitNumber(name string) (stem string, number int) {
	end := len(name)
	for end > 0 && name[end-1] >= '0' && name[end-1] <= '9' {
		end--
	}
	number, err := strconv.Atoi(name[end:])
	if err != nil {
		return name, -1
	}
	return name[:end], number
}
