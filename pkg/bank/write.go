package bank

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

// Write writes the table as CSV. It has every column that the table was read
// with or that a row needs, and each number reads back exactly.
func (t *Table) Write(w io.Writer) error {
	out := columns[Row]{rows: t.Rows}
	out.text("item", func(r *Row) string { return r.Name })
	out.text("model", func(r *Row) string { return r.Model })
	out.number("D", func(r *Row) float64 { return ifKnown(r.D) })
	for _, column := range listColumns {
		if t.needs(column.name, func(r *Row) bool { return column.format(r) != column.format(&Row{}) }) {
			out.text(column.name, column.format)
		}
	}
	if t.needs("alternatives", func(r *Row) bool { return r.Alternatives > 0 }) {
		out.number("alternatives", func(r *Row) float64 { return ifKnown(float64(r.Alternatives)) })
	}
	for _, name := range t.parameterColumns() {
		out.estimate(name, func(r *Row) (Estimate, bool) {
			p, given := r.Parameter(name)
			return Estimate{Value: p.Value, SE: p.SE}, given
		})
	}
	out.number("answered", func(r *Row) float64 {
		if len(r.Flags) > 0 && len(r.Parameters) == 0 { // a run has seen the row, so 0 is a count
			return r.Answered
		}
		return ifKnown(r.Answered)
	})
	out.text("flags", func(r *Row) string { return strings.Join(r.Flags, "|") })
	for at, header := range t.UserColumns {
		out.text(header, func(r *Row) string {
			if at < len(r.UserCells) {
				return r.UserCells[at]
			}
			return ""
		})
	}
	return out.write(w)
}

func (t *Table) needs(column string, uses func(*Row) bool) bool {
	for i := range t.Rows {
		if uses(&t.Rows[i]) {
			return true
		}
	}
	return slices.Contains(t.Columns, column)
}

func (t *Table) parameterColumns() []string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) && parameterOrder(name) >= 0 {
			names = append(names, name)
		}
	}
	for _, name := range t.Columns {
		add(name)
	}
	for i := range t.Rows {
		for _, p := range t.Rows[i].Parameters {
			add(p.Name)
		}
	}
	slices.SortFunc(names, byParameterOrder)
	return names
}

// ifKnown turns the 0 that stands for unknown into an empty cell.
func ifKnown(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return x
}

// columns gathers a table's columns from its rows.
type columns[R any] struct {
	rows []R
	list []arrowio.Column
}

func cells[R, C any](rows []R, cell func(*R) C) []C {
	column := make([]C, len(rows))
	for n := range rows {
		column[n] = cell(&rows[n])
	}
	return column
}

func (c *columns[R]) text(name string, cell func(*R) string) {
	c.list = append(c.list, arrowio.StringColumn(name, cells(c.rows, cell)))
}

func (c *columns[R]) number(name string, cell func(*R) float64) {
	c.list = append(c.list, arrowio.FloatColumn(name, cells(c.rows, cell), arrowio.Exact))
}

func (c *columns[R]) estimate(name string, cell func(*R) (Estimate, bool)) {
	c.number(name, func(r *R) float64 {
		if e, given := cell(r); given {
			return e.Value
		}
		return math.NaN()
	})
	c.number(errorPrefix+name, func(r *R) float64 {
		e, _ := cell(r)
		return ifKnown(e.SE)
	})
}

func (c *columns[R]) write(w io.Writer) error {
	content, err := arrowio.EncodeTable(c.list)
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}
