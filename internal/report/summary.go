package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// rowsShown is how many rows of a table a summary spells out.
const rowsShown = 12

// A Summary is what a command says when it has ended: a verdict, labelled
// facts, and short tables. The zero Summary is empty and ready.
type Summary struct {
	Verdict string
	facts   [][]string
	tables  [][][]string
}

// Fact adds a labelled line. An empty label continues the fact above.
func (s *Summary) Fact(label, format string, arguments ...any) {
	s.facts = append(s.facts, []string{label, fmt.Sprintf(format, arguments...)})
}

// FullTable adds a table whose first column holds names and whose others hold numbers.
func (s *Summary) FullTable(header []string, rows [][]string) {
	s.tables = append(s.tables, append([][]string{header}, rows...))
}

// Table is FullTable, but cuts a long table short.
func (s *Summary) Table(header []string, rows [][]string) {
	if len(rows) > rowsShown {
		rows = append(rows[:rowsShown:rowsShown], []string{fmt.Sprintf("and %d more", len(rows)-rowsShown)})
	}
	s.FullTable(header, rows)
}

// Print writes the summary to w.
func (s *Summary) Print(w io.Writer) error {
	var blocks []string
	if s.Verdict != "" {
		blocks = append(blocks, printable(s.Verdict)+"\n")
	}
	if len(s.facts) > 0 {
		blocks = append(blocks, columns(s.facts, "%-*s"))
	}
	for _, table := range s.tables {
		blocks = append(blocks, columns(table, "%*s"))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// columns lines up the rows: the first cell to the left, the others by format.
func columns(rows [][]string, format string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for n, cell := range row {
			widths[n] = max(widths[n], utf8.RuneCountInString(printable(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := fmt.Appendf(nil, "  %-*s", widths[0], printable(row[0]))
		for n, cell := range row[1:] {
			line = fmt.Appendf(line, "  "+format, widths[n+1], printable(cell))
		}
		text.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	return text.String()
}

// Facts returns the label and the text of each fact so far.
func (s *Summary) Facts() [][]string { return s.facts }
