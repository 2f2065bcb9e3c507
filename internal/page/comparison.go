package page

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/pkg/bank"
)

// A Run is one of the calibrations that are compared.
type Run struct {
	Name  string
	Fit   *output.Fit
	Table *bank.Table
}

// Compare returns the page of the compare command.
func Compare(runs []Run) *Page {
	names, entries := alignItems(runs)
	against := func(title, quantity string, of func(*entry) float64) chart {
		c := chart{Title: title, x: axis{label: quantity + " in " + shortened(runs[0].Name)}, y: axis{label: quantity + " in the other runs"},
			Note: "Each dot is an item. Where the runs agree on it, it lies on the line."}
		first := each(entries[0], of)
		c.series = []series{diagonal(first)}
		for n, run := range runs[1:] {
			c.series = append(c.series, series{name: run.Name, shape: dots, color: nthColor(n), x: first, y: each(entries[n+1], of)})
		}
		return c
	}
	parameters := &table{Columns: []column{{Name: "Item", Text: true}}}
	for _, name := range names {
		parameters.add(text(name))
	}
	for n, run := range runs {
		for _, c := range parameterColumns() {
			parameters.Columns = append(parameters.Columns, column{Name: c.Name, Above: run.Name, Help: c.Help})
			for i, e := range entries[n] {
				parameters.rows[i] = append(parameters.rows[i], c.of(e))
			}
		}
	}
	p := &Page{title: "Comparison of calibrations"}
	p.add(section{Heading: "Fit", Tables: []*table{fitTable(runs)},
		Text: []string{"AIC and BIC weigh the fit against the number of parameters, BIC the more strictly. Lower is better, and a lead of 10 is strong evidence."}},
		section{Heading: "Items", Tables: []*table{parameters.withoutEmptyColumns()},
			Charts: []chart{against("Difficulties", "b", (*entry).difficulty), against("Slopes", "Slope in logits", (*entry).slope)}})
	return p
}

// alignItems lists the items that have parameters in any run, and each run's entry for them.
func alignItems(runs []Run) (names []string, entries [][]*entry) {
	listed := map[string]bool{}
	for _, run := range runs {
		for _, row := range run.Table.Rows {
			if len(row.Parameters) > 0 && !listed[row.Name] {
				names, listed[row.Name] = append(names, row.Name), true
			}
		}
	}
	for _, run := range runs {
		own, index := make([]*entry, len(names)), run.Table.Index()
		for i, name := range names {
			own[i] = &entry{Row: &bank.Row{}}
			if at, has := index[name]; has {
				own[i].Row = &run.Table.Rows[at]
			}
		}
		entries = append(entries, own)
	}
	return names, entries
}

func fitTable(runs []Run) *table {
	t := &table{Columns: []column{{Name: "Run", Text: true}, {Name: "Parameters"}, {Name: "Log-likelihood"},
		{Name: "AIC"}, {Name: "Behind the best"}, {Name: "BIC"}, {Name: "Behind the best"}}}
	bestAIC := floats.Min(each(runs, func(r Run) float64 { return r.Fit.AIC }))
	bestBIC := floats.Min(each(runs, func(r Run) float64 { return r.Fit.BIC }))
	for _, run := range runs {
		fit, name := run.Fit, text(run.Name)
		if !fit.Converged {
			name.note = "not converged"
		}
		t.add(name, number(float64(fit.Parameters), 0), number(fit.LogLikelihood, 2),
			number(fit.AIC, 1), number(fit.AIC-bestAIC, 1), number(fit.BIC, 1), number(fit.BIC-bestBIC, 1))
	}
	return t
}
