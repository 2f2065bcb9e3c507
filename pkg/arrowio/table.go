package arrowio

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A Table is a small file, read whole as trimmed text.
type Table struct {
	Path    string
	Columns []string
	Rows    [][]string // each as long as Columns
	Places  Places
	File    File // its size, checksum and format

	marks marks // of its cells with commas: a column such as 1,234 may not show its own
}

// EncodeTable returns a CSV file that [ReadTable] reads back whatever encoding its
// options name: one that is not plain ASCII starts with a byte order mark.
func EncodeTable(columns []Column) ([]byte, error) {
	content, err := Encode(CSV, columns)
	if slices.ContainsFunc(content, func(b byte) bool { return b >= utf8.RuneSelf }) {
		content = append([]byte(utf8Mark), content...)
	}
	return content, err
}

// ReadTable reads one file in any format. It takes off the apostrophe that
// [Encode] puts before text that a spreadsheet would run.
func ReadTable(ctx context.Context, store storage.Store, path string, options Options) (*Table, error) {
	reader := NewReader(store)
	if strings.HasPrefix(strings.ToLower(options.Encoding), "utf-16") {
		options.Encoding = "" // it could not read ASCII; a table in it has a byte order mark
	}
	data, err := reader.Open(ctx, []string{path}, options)
	if err != nil {
		return nil, err
	}
	if len(data.Files) > 1 {
		return nil, fault(path, fmt.Sprintf("this names %d files", len(data.Files)), "name the one that holds the table")
	}
	file := data.Files[0]
	if file.Rows > maxTableRows || file.Rows*int64(len(file.Columns)) > maxTableSize {
		return nil, fault(file.Path,
			fmt.Sprintf("%d rows of %d columns are too many for a table of items or groups", file.Rows, len(file.Columns)),
			"check that this is the right file")
	}
	table := &Table{Path: file.Path, File: file}
	wants := make([]Want, len(file.Columns))
	for n, name := range file.Columns {
		table.Columns = append(table.Columns, table.unguard(name))
		wants[n] = Want{Column: n, Form: AsText}
	}
	for chunk := range data.Chunks {
		batch, err := reader.Read(ctx, data, chunk, wants)
		if err != nil {
			return nil, err
		}
		table.add(batch)
	}
	return table, nil
}

func (t *Table) add(batch *Batch) {
	for n := range batch.Rows {
		row := make([]string, len(batch.Cells))
		for column := range row {
			row[column] = t.unguard(string(batch.Cells[column].Text.At(n)))
			if strings.Contains(row[column], ",") {
				t.marks.note(row[column])
			}
		}
		t.Places.add(len(t.Rows), batch.Places.Row(n))
		t.Rows = append(t.Rows, row)
	}
}

func (t *Table) unguard(cell string) string {
	if t.File.Format.isText() && strings.HasPrefix(cell, "'") && needsGuard([]byte(cell)) {
		return cell[1:]
	}
	return cell
}

// Number reads a cell as a number, with a decimal point or comma. It is NaN
// where the cell is empty or NA. The error is a problem that names the cell.
func (t *Table) Number(row, column int) (float64, error) {
	cell := t.Rows[row][column]
	value, cause := marks{comma: t.marks.comma && strings.Contains(cell, ",")}.parse(cell, t.File.Header.Delimiter)
	if cause != "" {
		return 0, &problem.Problem{
			File: t.Path, Row: t.Places.Row(row), Column: t.Columns[column], Value: cell, Cause: cause, Remedy: numberRemedy,
		}
	}
	return value, nil
}
