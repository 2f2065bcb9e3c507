package bank

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A sheet is a table being read: its cells by the names of their columns,
// and what has been found wrong with them.
type sheet struct {
	*arrowio.Table
	names    []string       // each header in its standard spelling
	position map[string]int // of each name
	problems problem.List
}

// openSheet reads a table whose rows are named in the column called by.
func openSheet(ctx context.Context, store storage.Store, path, encoding, by string) (*sheet, error) {
	table, err := arrowio.ReadTable(ctx, store, path, arrowio.Options{Encoding: encoding, Named: []string{by}})
	if err != nil {
		return nil, err
	}
	s := &sheet{Table: table, position: map[string]int{}}
	for at, header := range table.Columns {
		name := standardName(header)
		if first, repeated := s.position[name]; repeated {
			s.problems.Add(problem.Problem{File: path, Column: header,
				Cause: "this repeats the column " + quote(table.Columns[first]), Remedy: "remove or rename one of them"})
		}
		s.names, s.position[name] = append(s.names, name), at
	}
	if !s.has(by) {
		s.problems.Add(problem.Problem{File: path, Cause: "there is no column " + quote(by),
			Remedy: "put the " + by + "s' names under that header"})
	}
	return s, s.problems.Err()
}

var separators = strings.NewReplacer(" ", "_", "-", "_", ".", "_")

// standardName folds letter case, except that D is not d.
func standardName(header string) string {
	if header == "D" {
		return header
	}
	return separators.Replace(strings.ToLower(header))
}

func (s *sheet) has(column string) bool {
	_, has := s.position[column]
	return has
}

func (s *sheet) faults() int64 { return int64(len(s.problems.First)) + s.problems.More }

func (s *sheet) refuse(n int, column, cause, remedy string) {
	p := problem.Problem{File: s.Path, Row: s.Places.Row(n), Column: column, Cause: cause, Remedy: remedy}
	if at, has := s.position[column]; has {
		p.Column, p.Value = s.Columns[at], s.Rows[n][at]
	}
	s.problems.Add(p)
}

// name returns the name of row n, and refuses one that is empty or among seen.
func (s *sheet) name(n int, column string, seen map[string]int) string {
	name := s.Rows[n][s.position[column]]
	if first, repeated := seen[name]; name == "" {
		s.refuse(n, column, "the "+column+" has no name", "name it, or remove the row")
	} else if repeated {
		s.refuse(n, column, fmt.Sprintf("%s is also in row %d", quote(name), s.Places.Row(first)), "keep one row for it")
	} else {
		seen[name] = n
	}
	return name
}

// text returns a cell, or nothing if the column is absent or R left it empty.
func (s *sheet) text(n int, column string) string {
	at, has := s.position[column]
	if !has || s.Rows[n][at] == "NA" {
		return ""
	}
	return s.Rows[n][at]
}

// A rule says which numbers a column takes.
type rule struct {
	words  string
	allows func(x float64) bool
}

var (
	finite      = rule{"a finite number", func(x float64) bool { return !math.IsInf(x, 0) }}
	positive    = rule{"a number above 0", func(x float64) bool { return x > 0 && finite.allows(x) }}
	count       = rule{"a finite number from 0 up", func(x float64) bool { return x >= 0 && finite.allows(x) }}
	notNegative = rule{"a number from 0 up", func(x float64) bool { return x >= 0 }}
)

// number returns a cell's number and true, or 0 and false if it is empty or refused.
func (s *sheet) number(n int, column string, r rule) (float64, bool) {
	if s.text(n, column) == "" {
		return 0, false
	}
	x, err := s.Number(n, s.position[column])
	switch list, _ := problem.As(err); {
	case err != nil:
		s.problems.Merge(list)
	case math.IsNaN(x):
	case !r.allows(x):
		s.refuse(n, column, "found "+s.text(n, column), "give "+r.words)
	default:
		return x, true
	}
	return 0, false
}

// estimate returns a cell's number with that of its se_ column.
func (s *sheet) estimate(n int, column string, r rule) (Estimate, bool) {
	value, given := s.number(n, column, r)
	if !given {
		return Estimate{}, false
	}
	se, _ := s.number(n, errorPrefix+column, notNegative)
	return Estimate{Value: value, SE: se}, true
}

const errorPrefix = "se_"

func quote(name string) string { return strconv.Quote(name) }
