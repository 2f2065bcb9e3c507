package arrowio

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// textBuffers spares each chunk the cost of fresh memory.
var textBuffers = sync.Pool{New: func() any { return new([]byte) }}

// readText hands the cells of a chunk of text to the targets.
func (r *Reader) readText(s *source, data *Dataset, chunk int, targets []target) (Places, error) {
	c := data.Chunks[chunk]
	var content []byte
	var err error
	if s.file.Packed {
		content, err = r.unpack(s, data, chunk)
	} else {
		buffer := textBuffers.Get().(*[]byte)
		defer textBuffers.Put(buffer)
		*buffer = slices.Grow((*buffer)[:0], int(c.End-c.Start))
		content = (*buffer)[:c.End-c.Start]
		_, err = io.ReadFull(io.NewSectionReader(s, c.Start, c.End-c.Start), content)
	}
	if err != nil {
		return Places{}, err
	}
	delimited.MendLineEnds(content)
	return splitRows(content, s.file, &data.Options, c, targets)
}

func splitRows(content []byte, file *File, options *Options, c Chunk, targets []target) (Places, error) {
	var places Places
	var problems problem.List
	splitter := &delimited.Splitter{Delimiter: file.Header.Delimiter}
	row := 0
	for line := c.Line; len(content) > 0; {
		size, breaks, err := splitter.Split(content)
		if err != nil {
			return Places{}, quoteFault(file, line, err)
		}
		if kind := delimited.KindOf(content[:size], splitter.Delimiter); options.keeps(kind) {
			if kind == delimited.Filled && row < c.Rows {
				if fault := checkRow(splitter, file, content[size-1] != '\n'); fault != nil {
					fault.File, fault.Row = file.Path, line
					problems.Add(*fault)
				} else {
					addRow(splitter, row, targets)
				}
			}
			places.add(row, line)
			row++
		}
		content, line = content[size:], line+int64(1+breaks)
	}
	if row != c.Rows {
		// The scan pairs the quotes of a line without looking at where they stand.
		problems.Add(*quoteFault(file, c.Line, fmt.Errorf("a stray quote in the %d rows from here on hides where a row ends", c.Rows)))
	}
	return places, problems.Err()
}

func addRow(splitter *delimited.Splitter, row int, targets []target) {
	for n := range targets {
		b, cell := targets[n].builder, splitter.Cell(targets[n].field)
		if len(cell) == 1 && b.single[cell[0]] != 0 {
			// Nearly every cell comes this way, so the usual case of addCode is spelled out.
			if c, code := &b.codes, b.single[cell[0]]-1; row == len(c.Cells) && row < cap(c.Cells) && c.Rows == nil {
				c.Cells = c.Cells[:row+1]
				c.Cells[row] = code
			} else {
				b.addCode(row, code)
			}
		} else if len(cell) > 0 {
			b.add(row, cell)
		}
	}
}

// checkRow refuses a row whose cells do not line up with the header.
func checkRow(splitter *delimited.Splitter, file *File, unfinished bool) *problem.Problem {
	header, width := &file.Header, splitter.Len()
	// The rows of a sheet are as wide as the widest so far, and cannot be ragged.
	if !slices.Contains(header.Widths, width) && (file.Format != XLSX || width < header.Widths[0]) {
		remedy := fmt.Sprintf("give the row a cell for each column, and put quotes around any cell that holds %q", header.Delimiter)
		if unfinished && width < header.Widths[0] {
			remedy = "the file seems to be cut short: " + damagedRemedy
		}
		return &problem.Problem{
			Cause:  fmt.Sprintf("the header in row %d has %d cells, but this row has %d", header.Line, header.Widths[0], width),
			Remedy: remedy,
		}
	}
	for _, field := range header.Unnamed {
		if fault := checkUnnamed(splitter, header, field); fault != nil {
			return fault
		}
	}
	for field := header.Widths[0]; field < width; field++ {
		if fault := checkUnnamed(splitter, header, field); fault != nil {
			return fault
		}
	}
	return nil
}

func checkUnnamed(splitter *delimited.Splitter, header *delimited.Header, field int) *problem.Problem {
	cell := delimited.Trim(splitter.Cell(field))
	if len(cell) == 0 {
		return nil
	}
	return &problem.Problem{
		Value:  string(cell),
		Cause:  fmt.Sprintf("found %q in cell %d, which has no name in the header in row %d", cell, field+1, header.Line),
		Remedy: "name the column, or empty it",
	}
}
