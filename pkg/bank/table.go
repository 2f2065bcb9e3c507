package bank

import (
	"cmp"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A Table is an items table. The zero Table is an empty one.
type Table struct {
	File        string // where it was read from, for messages
	Rows        []Row
	Columns     []string // the known columns of that file, which are written even when empty
	UserColumns []string // headers that mean nothing to thetagrid, carried through
}

// Index returns the position in Rows of each item's name.
func (t *Table) Index() map[string]int {
	index := make(map[string]int, len(t.Rows))
	for i := range t.Rows {
		index[t.Rows[i].Name] = i
	}
	return index
}

// NewD returns the D of rows that have none: the job's scale if it is set,
// else the table's one D, else 1.
func (t *Table) NewD(scale float64) float64 {
	var only float64
	for i := range t.Rows {
		d := t.Rows[i].D
		if d != 0 && only != 0 && d != only {
			return cmp.Or(scale, 1)
		}
		only = cmp.Or(only, d)
	}
	return cmp.Or(scale, only, 1)
}

// Calibrated returns the rows that have parameters and one of the given uses,
// and their items. It refuses a row that has only some of its parameters,
// unless those are held ones of an item that is still to be calibrated.
func (t *Table) Calibrated(uses ...Use) ([]*Row, []item.Item, error) {
	var (
		rows     []*Row
		items    []item.Item
		problems problem.List
	)
	for i := range t.Rows {
		row := &t.Rows[i]
		if !slices.Contains(uses, row.Use) || len(row.Parameters) == 0 {
			continue
		}
		switch it, err := row.item(); {
		case err == nil:
			rows, items = append(rows, row), append(items, it)
		case len(row.Held) < len(row.Parameters):
			problems.Add(t.problem(row, "", err.Error(), "give all of its parameters, or none"))
		}
	}
	return rows, items, problems.Err()
}

// problem places a fault of a row.
func (t *Table) problem(row *Row, column, cause, remedy string) problem.Problem {
	return problem.Problem{File: t.File, Row: row.Line, Column: column, Value: row.Name,
		Cause: "item " + quote(row.Name) + ": " + cause, Remedy: remedy}
}
