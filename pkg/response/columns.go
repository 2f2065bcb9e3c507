package response

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// A matcher gives each column of each file its role.
type matcher struct {
	plan     *Plan
	rules    ruleIndex
	spelling map[string]string // of each item so far, by its folded name
	listed   map[string]bool   // the items so far
	ignored  map[string]bool   // the entries of Layout.Ignore that some file has
	problems problem.List
}

func (p *Plan) matchColumns() error {
	m := matcher{plan: p, rules: p.Rules.index(), spelling: map[string]string{}, listed: map[string]bool{}, ignored: map[string]bool{}}
	for n := range p.Data.Files {
		p.Sources = append(p.Sources, m.match(&p.Data.Files[n]))
	}
	if err := m.problems.Err(); err != nil || p.Layout.Shape != Wide {
		return err
	}
	for _, name := range p.Layout.Ignore {
		if m.ignored[name] {
			continue
		}
		if at := slices.IndexFunc(p.Items, func(item string) bool { return isMisspelling(name, item) }); at >= 0 {
			return problem.New(fmt.Sprintf("data.ignore names %q, which is no column, while %q would be taken as an item", name, p.Items[at]),
				"correct the name, or remove it")
		}
		p.warn("data.ignore names %q, which is no column of the data", name)
	}
	switch {
	case len(p.Items) == 0:
		return &problem.Problem{File: p.Data.Files[0].Path, Cause: "no column is left to be an item",
			Remedy: "check data.ignore, data.layout and the items that the items table drops"}
	case len(p.Items) > answer.MaxItems:
		return tooManyItems(p.Data.Files[0].Path, "")
	case p.Layout.NotReached && p.Layout.Form == "":
		return p.checkOrder()
	}
	return nil
}

func (m *matcher) match(file *arrowio.File) source {
	var s source
	taken := make([]bool, len(file.Columns))
	for _, named := range m.plan.Layout.named() {
		at := findColumn(file.Columns, named.name)
		if at < 0 {
			m.problems.Add(problem.Problem{File: file.Path, Value: named.name,
				Cause:  fmt.Sprintf("%s names the column %q, but the file has %s", named.key, named.name, list(quoted(file.Columns))),
				Remedy: "correct " + named.key})
			continue
		}
		taken[at] = true
		s.Wants = append(s.Wants, arrowio.Want{Column: at, Form: named.form})
	}
	if m.plan.Layout.Shape != Wide {
		return s
	}
	for _, name := range m.plan.Layout.Ignore {
		if at := findColumn(file.Columns, name); at >= 0 {
			taken[at], m.ignored[name] = true, true
		}
	}
	m.matchItems(file, taken, &s)
	return s
}

// matchItems takes every column that is left as an item.
func (m *matcher) matchItems(file *arrowio.File, taken []bool, s *source) {
	headers := map[string]string{} // of the file's items
	for at, header := range file.Columns[:len(file.Columns)-len(file.Partition)] {
		name, rule := m.rules.find(header)
		// A dropped item still shows how far an examinee came.
		if taken[at] || rule.Drop && !m.plan.Layout.NotReached {
			continue
		}
		// Parts may spell a name in different letter case, unless one part has both spellings.
		if earlier, ok := m.spelling[code.Fold(name)]; ok && rule.Name == "" && !m.listed[name] && !slices.Contains(file.Columns, earlier) {
			name = earlier
		}
		if twin, ok := headers[name]; ok {
			m.problems.Add(problem.Problem{File: file.Path, Column: header,
				Cause: fmt.Sprintf("this column and %q are both the item %q", twin, name), Remedy: "rename or remove one of them"})
		}
		headers[name] = header
		if !m.listed[name] {
			m.listed[name], m.spelling[code.Fold(name)] = true, name
			m.plan.Items = append(m.plan.Items, name)
		}
		s.Wants, s.Items = append(s.Wants, arrowio.Want{Column: at, Form: arrowio.AsCodes}), append(s.Items, name)
	}
}

// findColumn returns the column of that name, in another letter case if need be, or -1.
func findColumn(columns []string, name string) int {
	if at := slices.Index(columns, name); at >= 0 {
		return at
	}
	folded := code.Fold(name)
	return slices.IndexFunc(columns, func(column string) bool { return code.Fold(column) == folded })
}

// isMisspelling reports whether two names are a slip apart, and not just differently numbered.
func isMisspelling(a, b string) bool {
	a, b = code.Fold(a), code.Fold(b)
	return code.Stem(a) != code.Stem(b) && levenshtein.ComputeDistance(a, b) <= min(2, len(a)/3)
}

// checkOrder refuses parts that hold the same items in different orders, where
// the order of the columns has to be that of the test.
func (p *Plan) checkOrder() error {
	firstWith := map[string]int{}
	for n, s := range p.Sources {
		set := strings.Join(slices.Sorted(slices.Values(s.Items)), "\x00")
		first, ok := firstWith[set]
		if !ok {
			firstWith[set] = n
		} else if !slices.Equal(p.Sources[first].Items, s.Items) {
			return &problem.Problem{File: p.Data.Files[n].Path,
				Cause:  "data.not_reached takes the order of the test from the columns, but " + p.Data.Files[first].Path + " has them in another order",
				Remedy: "put the columns in one order, or use data.form and give each item's place under forms in the items table"}
		}
	}
	return nil
}

func tooManyItems(file, column string) *problem.Problem {
	return &problem.Problem{File: file, Column: column, Cause: fmt.Sprintf("there are more than %d items, which is the limit", answer.MaxItems),
		Remedy: "check data.layout and data.item, or split the bank"}
}
