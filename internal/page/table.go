package page

import (
	"html"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/internal/report"
)

// searchFrom is the number of rows from which a table can be searched.
const searchFrom = 12

// A table sorts by any column, and shows a long list a hundred rows at a time.
type table struct {
	ID      string // if a gallery follows its order
	Caption string
	Columns []column
	rows    [][]cell
}

type column struct {
	Name, Help string
	Above      string // a lesser line over the name
	Text       bool   // it holds words, not numbers
}

// A cell is text, with a lesser note such as a standard error.
type cell struct {
	text, note string
	marked     bool     // past a limit
	flags      []string // shown as badges
	card       int      // the item's card to link to, from 1
}

func text(s string) cell { return cell{text: s} }

func number(x float64, decimals int) cell { return cell{text: format(x, decimals)} }

// estimate shows a value with its standard error, if that is known.
func estimate(value, se float64, decimals int) cell {
	c := number(value, decimals)
	if se > 0 && c.text != "" {
		c.note = "±" + format(se, decimals)
	}
	return c
}

func (c cell) markedIf(marked bool) cell {
	c.marked = marked
	return c
}

func (c cell) onlyIf(shown bool) cell {
	if !shown {
		return cell{}
	}
	return c
}

// format writes a number as in print. NaN is nothing.
func format(x float64, decimals int) string {
	switch {
	case math.IsNaN(x):
		return ""
	case math.IsInf(x, 0):
		return strings.Replace(format(math.Copysign(1, x), 0), "1", "∞", 1)
	}
	return strings.Replace(report.Number(x, decimals), "-", "−", 1)
}

func percent(share float64) string { return format(100*share, 0) + "%" }

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

// withoutEmptyColumns drops the columns in which no row has anything.
func (t *table) withoutEmptyColumns() *table {
	kept := &table{ID: t.ID, Caption: t.Caption, rows: make([][]cell, len(t.rows))}
	for at, column := range t.Columns {
		used := false
		for _, row := range t.rows {
			used = used || row[at].text != "" || len(row[at].flags) > 0
		}
		if !used {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for n, row := range t.rows {
			kept.rows[n] = append(kept.rows[n], row[at])
		}
	}
	return kept
}

func (t *table) Searchable() bool { return len(t.rows) >= searchFrom }

// Body returns the rows. A template would take ten times as long over a large bank.
func (t *table) Body() template.HTML {
	var body strings.Builder
	for _, row := range t.rows {
		body.WriteString("<tr>")
		for at, c := range row {
			if t.Columns[at].Text {
				body.WriteString(`<td class="words">`)
			} else {
				body.WriteString("<td>")
			}
			c.write(&body)
		}
		body.WriteString("</tr>\n")
	}
	return template.HTML(body.String())
}

func (c cell) HTML() template.HTML {
	var markup strings.Builder
	c.write(&markup)
	return template.HTML(markup.String())
}

// write is the one place outside the template where text enters the markup.
func (c cell) write(markup *strings.Builder) {
	element := func(open, text, end string) {
		markup.WriteString(open)
		markup.WriteString(html.EscapeString(text))
		markup.WriteString(end)
	}
	switch {
	case c.card > 0:
		element(`<a href="#item-`+strconv.Itoa(c.card)+`">`, c.text, "</a>")
	case c.marked:
		element("<mark>", c.text, "</mark>")
	default:
		element("", c.text, "")
	}
	if c.note != "" {
		element(" <small>", c.note, "</small>")
	}
	for _, flag := range c.flags {
		element(`<span class="flag">`, flag, "</span> ")
	}
}
