package bank

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Defaults are what a job says about the rows that have parameters but leave
// out their model or D. Zero means that it says nothing.
type Defaults struct {
	Model    string
	D        float64
	Encoding string // of a text file without a byte order mark; "" is UTF-8
}

// Read reads and checks an items table in any format that arrowio reads.
// Every row with parameters comes back with its model and, if it needs one, D.
func Read(ctx context.Context, store storage.Store, path string, defaults Defaults) (*Table, error) {
	s, err := openSheet(ctx, store, path, defaults.Encoding, "item")
	if err != nil {
		return nil, err
	}
	if len(s.Rows) > answer.MaxItems {
		return nil, &problem.Problem{File: path, Remedy: "split the bank",
			Cause: fmt.Sprintf("it has %d items, and the limit is %d", len(s.Rows), answer.MaxItems)}
	}
	r := itemsReader{sheet: s, table: &Table{File: path}, defaults: defaults}
	r.sortColumns()
	seen := make(map[string]int, len(s.Rows))
	r.table.Rows = make([]Row, len(s.Rows))
	for n := range s.Rows {
		before := r.faults()
		r.table.Rows[n] = r.row(n, seen)
		if r.faults() == before { // else the checks would only echo the first fault
			r.check(n, &r.table.Rows[n])
		}
	}
	if err := s.problems.Err(); err != nil {
		return nil, err
	}
	r.table.spellFormsAlike()
	return r.table, nil
}

// spellFormsAlike names each form as the first row that has it does, whatever the letter case.
func (t *Table) spellFormsAlike() {
	spelling := map[string]string{}
	for _, row := range t.Rows {
		for n, placement := range row.Forms {
			folded := strings.ToLower(placement.Form)
			spelling[folded] = cmp.Or(spelling[folded], placement.Form)
			row.Forms[n].Form = spelling[folded]
		}
	}
}

type itemsReader struct {
	*sheet
	table      *Table
	defaults   Defaults
	parameters []string // the parameter columns, in standard order
	user       []int    // the positions of the user's own columns
}

func (r *itemsReader) sortColumns() {
	for at, name := range r.names {
		switch {
		case parameterOrder(name) >= 0:
			r.parameters = append(r.parameters, name)
			r.table.Columns = append(r.table.Columns, name)
		case isOwnColumn(name):
			r.table.Columns = append(r.table.Columns, name)
		case parameterOrder(strings.TrimPrefix(name, errorPrefix)) >= 0:
			r.table.Columns = append(r.table.Columns, strings.TrimPrefix(name, errorPrefix))
		default:
			r.user = append(r.user, at)
			r.table.UserColumns = append(r.table.UserColumns, r.Columns[at])
		}
	}
	slices.SortFunc(r.parameters, byParameterOrder)
}

func byParameterOrder(a, b string) int { return cmp.Compare(parameterOrder(a), parameterOrder(b)) }

var optionCount = rule{"a whole number from 2 to 255", func(x float64) bool { return x >= 2 && x <= 255 && x == math.Trunc(x) }}

func (r *itemsReader) row(n int, seen map[string]int) Row {
	row := Row{Name: r.name(n, "item", seen), Line: r.Places.Row(n), Model: r.model(n)}
	row.D, _ = r.number(n, "D", positive)
	row.Answered, _ = r.number(n, "answered", count)
	alternatives, _ := r.number(n, "alternatives", optionCount)
	row.Alternatives = int(alternatives)
	for _, column := range listColumns {
		if text := r.text(n, column.name); text != "" {
			if err := column.parse(&row, text); err != nil {
				r.refuse(n, column.name, fmt.Sprintf("found %s, where %v", quote(text), err), "write it like "+column.example)
			}
		}
	}
	for _, name := range r.parameters {
		if e, given := r.estimate(n, name, finite); given {
			row.Parameters = append(row.Parameters, Parameter{Name: name, Value: e.Value, SE: e.SE})
		}
	}
	for _, at := range r.user {
		row.UserCells = append(row.UserCells, r.Rows[n][at])
	}
	return row
}

func (r *itemsReader) model(n int) string {
	name := r.text(n, "model")
	if name == "" {
		return ""
	}
	model, known := item.Lookup(strings.ReplaceAll(standardName(name), "_", "-"))
	if !known {
		r.refuse(n, "model", "there is no model "+quote(name), "use one of "+strings.Join(item.Names(), ", "))
		return ""
	}
	return model.Traits().Name
}
