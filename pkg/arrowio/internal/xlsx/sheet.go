package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// The size of Excel's grid.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

var errPlace = errors.New("a sheet's rows or cells are out of order")

// A sheet makes text as it is read. Each line is as wide as the widest so far.
type sheet struct {
	*workbook
	tags  *tags
	out   bytes.Buffer
	row   int
	width int
	cell  []byte
}

func (w *workbook) openSheet(entry sheetEntry) (io.Reader, error) {
	content, err := w.open(entry.part)
	if err != nil {
		return nil, err
	}
	return &sheet{workbook: w, tags: newTags(content)}, nil
}

func (s *sheet) Read(buffer []byte) (int, error) {
	for s.out.Len() == 0 {
		if !s.tags.next() {
			return 0, s.tags.err
		}
		if s.tags.opens("row") {
			if err := s.writeRow(); err != nil {
				return 0, err
			}
		}
	}
	return s.out.Read(buffer)
}

func (s *sheet) writeRow() error {
	number := s.row + 1
	if given := s.tags.attribute('r'); given != nil {
		number, _ = strconv.Atoi(string(given))
	}
	if number <= s.row || number > maxRows {
		return errPlace
	}
	for s.row++; s.row < number; s.row++ {
		s.out.WriteString(",\n")
	}
	commas, column := 0, -1
	for !s.tags.closes("row") {
		if !s.tags.next() {
			return cmp.Or(s.tags.failure(), io.ErrUnexpectedEOF)
		}
		if !s.tags.opens("c") {
			continue
		}
		previous := column
		if column = columnOf(s.tags.attribute('r'), previous+1); column <= previous || column >= maxColumns {
			return errPlace
		}
		if err := s.readCell(column); err != nil {
			return err
		}
		if len(s.cell) > 0 {
			commas = s.writeCommas(commas, column)
			s.writeCell()
		}
	}
	s.width = s.writeCommas(commas, s.width)
	return s.out.WriteByte('\n')
}

func (s *sheet) writeCommas(written, wanted int) int {
	for ; written < wanted; written++ {
		s.out.WriteByte(',')
	}
	return written
}

// columnOf reads the letters of a reference such as AB12, counting from 0.
func columnOf(reference []byte, otherwise int) int {
	column := 0
	for _, c := range reference {
		if c < 'A' || c > 'Z' || column > maxColumns {
			break
		}
		column = 26*column + int(c-'A') + 1
	}
	return cmp.Or(column, otherwise+1) - 1
}

type cellKind uint8

const (
	numberCell cellKind = iota
	sharedCell
	booleanCell
	textCell // also a date in ISO 8601, and an error such as #N/A
)

func kindOf(attribute []byte) cellKind {
	switch string(attribute) {
	case "", "n":
		return numberCell
	case "s":
		return sharedCell
	case "b":
		return booleanCell
	}
	return textCell
}

// readCell reads the cell that has just opened.
func (s *sheet) readCell(column int) (err error) {
	kind, digits := kindOf(s.tags.attribute('t')), s.digitsOf(s.tags.attribute('s'))
	s.cell = s.cell[:0]
	formula := false
	for !s.tags.closes("c") && s.tags.next() && err == nil {
		switch {
		case s.tags.opens("f"):
			formula = true
		case s.tags.opens("is"):
			s.cell = s.tags.richText(s.cell, "is")
		case s.tags.opens("v") && !s.tags.empty && len(s.tags.text) > 0:
			err = s.readValue(kind, s.tags.text)
		}
	}
	if kind == numberCell {
		s.cell = padWhole(s.cell, digits)
	}
	if err == nil && formula && len(s.cell) == 0 && kind != textCell {
		return &problem.Problem{
			File: s.path, Row: int64(s.row), Cause: fmt.Sprintf("cell %d holds a formula that was never calculated", column+1),
			Remedy: "open the workbook in a spreadsheet and save it",
		}
	}
	return err
}

func (s *sheet) readValue(kind cellKind, value []byte) error {
	switch kind {
	case sharedCell:
		n, err := strconv.Atoi(string(value))
		if err != nil || n < 0 || n >= len(s.shared) {
			return errors.New("a cell points outside the workbook's strings")
		}
		s.cell = append(s.cell, s.shared[n]...)
	case booleanCell:
		s.cell = append(s.cell, [2]string{"FALSE", "TRUE"}[value[0]&1]...)
	default:
		s.cell = appendUnescaped(s.cell, value)
		// Excel stores 0.1 as 0.10000000000000001.
		if kind == numberCell && bytes.ContainsAny(value, ".eE") {
			if number, err := strconv.ParseFloat(string(value), 64); err == nil {
				s.cell = strconv.AppendFloat(s.cell[:0], number, 'f', -1, 64)
			}
		}
	}
	return nil
}

// writeCell quotes a cell, and turns its line breaks into spaces.
func (s *sheet) writeCell() {
	if !bytes.ContainsAny(s.cell, ",\"\r\n") {
		s.out.Write(s.cell)
		return
	}
	s.out.WriteByte('"')
	for _, c := range bytes.ReplaceAll(s.cell, []byte("\r\n"), []byte("\n")) {
		switch c {
		case '"':
			s.out.WriteString(`""`)
		case '\r', '\n':
			s.out.WriteByte(' ')
		default:
			s.out.WriteByte(c)
		}
	}
	s.out.WriteByte('"')
}
