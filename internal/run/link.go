package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/page"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/link"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// Link puts one items table on another's scale.
var Link = Command{
	Name: "link",
	Shortcuts: []Shortcut{itemsShortcut, {"to", "link.to", "the items table, a `file`, whose scale is the target"},
		{"method", "link.method", "the `method` to apply: stocking-lord, haebara, mean-mean or mean-sigma"}},
	Short: "Put an items table, and its groups, on another's scale",
	Long: `Finds the transformation between two calibrations from the items that both hold,
by four methods, and applies one of them to every item and group of the first.`,
	Example: "  coordinator link --items spring/items.csv --to bank.csv --output linked",
	do:      runLink,
}

// fewCommonItems is the number below which a linking gets a warning.
const fewCommonItems = 5

func runLink(ctx context.Context, r *run) error {
	source, err := r.readCalibrated(ctx, "items", r.job.Items, bank.Score, bank.Pretest)
	if err != nil {
		return err
	}
	target, err := r.readCalibrated(ctx, "link.to", r.job.Link.To, bank.Score, bank.Pretest)
	if err != nil {
		return err
	}
	groups, err := r.readGroups(ctx)
	if err != nil {
		return err
	}
	linking, err := commonItems(source, target, r.job.Link.Exclude)
	if err != nil {
		return err
	}
	if guessing, has := groups.Guessing(); has {
		linking.Guessing = guessing.Mean
	} else if r.job.Model.Alternatives > 0 {
		linking.Guessing = 1 / float64(r.job.Model.Alternatives)
	}
	if err := r.openOutput(ctx, "items.csv", "groups.csv", "link.csv", reportFile); err != nil {
		return err
	}
	r.stage("linking")
	applied, err := solveLinking(linking, link.Method(r.job.Link.Method))
	if err != nil {
		return err
	}
	source.table.Rescale(applied.Slope, applied.Intercept)
	groups.Rescale(applied.Slope, applied.Intercept)
	r.summariseLinking(linking, groups)
	err = cmp.Or(
		r.write(ctx, "items.csv", source.table.Write),
		r.write(ctx, "groups.csv", groups.Write),
		r.writeTable(ctx, "link.csv", transformationColumns(linking.Found)...),
		r.writePage(ctx, page.Link(*linking), r.job.Items, r.job.Link.To))
	if err != nil {
		return err
	}
	return r.publish(ctx)
}

// commonItems pairs the items that have parameters in both tables.
func commonItems(source, target calibrated, exclude []string) (*page.Linking, error) {
	var problems problem.List
	listed := func(c calibrated) response.NameIndex {
		return response.IndexNames(mapped(c.table.Rows, func(row bank.Row) string { return row.Name }))
	}
	excluded, sourceRows, targetRows, targets := map[string]bool{}, listed(source), listed(target), target.names()
	for _, name := range exclude {
		if at, inSource := sourceRows.Find(name); inSource {
			excluded[source.table.Rows[at].Name] = true
		} else if _, inTarget := targetRows.Find(name); !inTarget {
			problems.Add(problem.Problem{Value: name, Cause: fmt.Sprintf("link.exclude names %q, which is in neither table", name), Remedy: "check its spelling"})
		}
	}
	l := &page.Linking{}
	l.UnitSlope = slices.ContainsFunc(source.table.Rows, func(row bank.Row) bool {
		model, known := item.Lookup(row.Model)
		return known && model.Traits().UnitSlope && len(row.Parameters) > 0
	})
	for i, row := range source.rows {
		other, common := targets.Find(row.Name)
		if !common || excluded[row.Name] {
			continue
		}
		if back, found := sourceRows.Find(target.rows[other].Name); !found || &source.table.Rows[back] != row {
			continue // of the items Q1 and q1, only one is the target's q1
		}
		pair := link.Pair{Source: source.items[i], Target: target.items[other]}
		if cause := mismatch(pair, row, target.rows[other]); cause != "" {
			problems.Add(problem.Problem{File: source.table.File, Row: row.Line, Value: row.Name,
				Cause:  fmt.Sprintf("the item %q has %s in %s", row.Name, cause, shortPath(target.table.File)),
				Remedy: "make the tables agree, or list it under link.exclude"})
		}
		l.Pairs, l.Names = append(l.Pairs, pair), append(l.Names, row.Name)
	}
	if len(l.Pairs) == 0 {
		problems.Add(problem.Problem{File: source.table.File, Cause: "it has no item with parameters in common with " + shortPath(target.table.File),
			Remedy: "items are matched by name: check the names, and link.exclude"})
	}
	return l, problems.Err()
}

// mismatch says why two rows cannot be the same item, if they cannot.
func mismatch(pair link.Pair, source, target *bank.Row) string {
	switch {
	case pair.Source.Categories != pair.Target.Categories:
		return fmt.Sprintf("%d categories here and %d", pair.Source.Categories, pair.Target.Categories)
	case pair.Source.Model.Traits().UnitSlope && pair.Target.Model.Traits().UnitSlope && source.D != target.D:
		return fmt.Sprintf("a slope fixed at D = %g here and at %g", source.D, target.D)
	case reordered(slices.Concat(source.Codes...), slices.Concat(target.Codes...)):
		return "its codes in another order"
	}
	return ""
}

// reordered reports whether the codes that both lists have stand in different orders.
func reordered(source, target []string) bool {
	last := -1
	for _, code := range source {
		at := slices.IndexFunc(target, func(other string) bool { return strings.EqualFold(code, other) })
		if at >= 0 && at < last {
			return true
		}
		last = max(last, at)
	}
	return false
}

func solveLinking(l *page.Linking, method link.Method) (link.Transformation, error) {
	l.Method, l.Found = method, map[link.Method]link.Transformation{}
	for _, each := range link.Methods() {
		t, err := l.Solve(each)
		if err == nil {
			l.Found[each] = t
		} else if each == method {
			return t, problem.New(fmt.Sprintf("cannot link by %s: %v", method, err),
				"check the common items ("+report.Names(l.Names)+"), or choose another link.method")
		}
	}
	l.Residuals = l.Common.Residuals(l.Found[method])
	return l.Found[method], nil
}

func (r *run) summariseLinking(l *page.Linking, groups *bank.Groups) {
	t, sign := l.Found[l.Method], "+"
	if t.Intercept < 0 {
		sign = "−"
	}
	r.summary.Verdict = fmt.Sprintf("Linked by %s through %s: θ on the target scale = %.4f·θ %s %.4f.",
		l.Method, report.Count(len(l.Pairs), "common item"), t.Slope, sign, math.Abs(t.Intercept))
	r.summary.Fact("Target", "%s", shortPath(r.job.Link.To))
	if pooled, err := groups.PooledNormal(); err == nil {
		r.summary.Fact("Population", "now mean %.3f, sd %.3f; it was %s", pooled.Mean, pooled.SD, populationBefore(groups))
	}
	if l.UnitSlope {
		r.summary.Fact("Slope", "held at 1, as Rasch and partial credit items need")
	}
	var changed []string
	for n, residual := range l.Residuals {
		if residual.Notable() {
			changed = append(changed, l.Names[n])
		}
	}
	if changed != nil {
		r.warn("the two curves of %s still differ after linking; consider link.exclude", report.Names(changed))
	}
	if len(l.Pairs) < fewCommonItems {
		r.warn("the link rests on only %s", report.Count(len(l.Pairs), "common item"))
	}
}

func populationBefore(groups *bank.Groups) string {
	if groups.File == "" {
		return "taken as N(0, 1), " + groupsSource(groups)
	}
	return "read " + groupsSource(groups)
}

// transformationColumns leaves the row of a method without an answer empty.
func transformationColumns(found map[link.Method]link.Transformation) []arrowio.Column {
	var methods []string
	var slopes, intercepts []float64
	for _, method := range link.Methods() {
		t, has := found[method]
		if !has {
			t = link.Transformation{Slope: math.NaN(), Intercept: math.NaN()}
		}
		methods, slopes, intercepts = append(methods, string(method)), append(slopes, t.Slope), append(intercepts, t.Intercept)
	}
	return []arrowio.Column{arrowio.StringColumn("method", methods), arrowio.FloatColumn("slope", slopes, 8), arrowio.FloatColumn("intercept", intercepts, 8)}
}
