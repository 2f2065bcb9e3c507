package delimited

import (
	"slices"
	"strconv"
	"strings"
)

// A Header says where a table starts in a text, and what its rows look like.
type Header struct {
	Delimiter byte
	Line      int64 // of the names, from 1
	Size      int   // bytes up to the first line of data
	NextLine  int64 // that line

	Index   bool  // the first cell of a row is a data frame's index
	Widths  []int // the numbers of cells that a row may have; the first is the least
	Unnamed []int // the cells before the last name that have none, and so must be empty
}

// SampleRows is how many rows FindHeader looks at.
const SampleRows = 60

// A sampleRow is a row that has content, as one delimiter splits it.
type sampleRow struct {
	cells          []string // trimmed
	line, nextLine int64
	end            int
}

// extent is the number of cells up to the last that is filled.
func (r sampleRow) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r sampleRow) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

// holds counts the expected names in the row.
func (r sampleRow) holds(expected []string) (count int) {
	for _, name := range expected {
		if name != "" && slices.ContainsFunc(r.cells, func(cell string) bool { return strings.EqualFold(cell, name) }) {
			count++
		}
	}
	return count
}

// A sample is the first rows of a text.
type sample struct {
	delimiter byte
	rows      []sampleRow
	width     int // the commonest number of cells above 1, or 1
	agree     int // the rows that have it
	named     int // the most expected names in one row
}

func takeSample(text []byte, delimiter byte, expected []string) sample {
	s, splitter := sample{delimiter: delimiter, width: 1}, Splitter{Delimiter: delimiter}
	widths := map[int]int{}
	for at, line := 0, int64(1); at < len(text) && len(s.rows) < SampleRows; {
		size, breaks, err := splitter.Split(text[at:])
		row := sampleRow{line: line, nextLine: line + int64(breaks) + 1, end: at + size}
		if KindOf(text[at:row.end], delimiter) == Filled {
			row.cells = []string{string(Trim(text[at:row.end]))} // a title need not quote well
			if err == nil {
				row.cells = make([]string, splitter.Len())
				for n := range row.cells {
					row.cells[n] = string(Trim(splitter.Cell(n)))
				}
			}
			s.rows, s.named = append(s.rows, row), max(s.named, row.holds(expected))
			width := len(row.cells)
			if widths[width]++; width > 1 && widths[width] >= s.agree {
				s.width, s.agree = width, widths[width]
			}
		}
		at, line = row.end, row.nextLine
	}
	return s
}

// FindHeader finds the header in the start of a text, which should end with a
// whole line. It chooses among the delimiters given. The names are by position
// in a row of data, and empty for cells that have none. There are no names if
// the text has no content.
func FindHeader(text []byte, delimiters string, expected []string) (header Header, names []string) {
	best := takeSample(text, delimiters[0], expected)
	for _, delimiter := range []byte(delimiters[1:]) {
		if !slices.Contains(text, delimiter) {
			continue
		}
		s := takeSample(text, delimiter, expected)
		if slices.Compare(s.merit(expected), best.merit(expected)) > 0 {
			best = s
		}
	}
	if len(best.rows) == 0 {
		return Header{}, nil
	}
	return best.describe(best.headerRow(expected))
}

// merit ranks delimiters: the right one sets the expected names apart, and
// gives the header and the rows below it the same number of cells.
func (s sample) merit(expected []string) []int {
	if len(s.rows) == 0 {
		return nil
	}
	return []int{s.named, min(len(s.rows[s.headerRow(expected)].cells), 2), s.agree, s.width}
}

// headerRow returns the first row that is no title.
func (s sample) headerRow(expected []string) int {
	var extents []int
	for _, row := range s.rows {
		if len(row.cells) == s.width {
			extents = append(extents, row.extent())
		}
	}
	slices.Sort(extents)
	usual := extents[len(extents)/2]
	first := -1 // the first row that could be the header
	for n, row := range s.rows {
		filled := row.filled()
		if row.holds(expected) < s.named || s.named == 0 && len(filled) < min(usual, 2) {
			continue
		}
		if first < 0 {
			first = n
		}
		if 2*len(filled) > usual && row.extent() >= usual || s.lacksIndexName(n) {
			if s.looksLikeData(n) {
				break // then the row above is no title, but a header that lacks names
			}
			return n
		}
	}
	return max(first, 0)
}

// looksLikeData reports whether a row has a number, or a cell that comes again.
func (s sample) looksLikeData(n int) bool {
	for field, cell := range s.rows[n].cells {
		again := func(row sampleRow) bool { return field < len(row.cells) && row.cells[field] == cell }
		if _, err := strconv.ParseFloat(cell, 64); err == nil || cell != "" && slices.ContainsFunc(s.rows[n+1:], again) {
			return true
		}
	}
	return !distinct(s.rows[n].filled())
}

// lacksIndexName knows what R's write.table writes: a header with one cell
// fewer than the rows, which start with their numbers.
func (s sample) lacksIndexName(header int) bool {
	below := s.rows[header+1:]
	for n, row := range below {
		if len(row.cells) != len(s.rows[header].cells)+1 || row.cells[0] != strconv.Itoa(n+1) {
			return false
		}
	}
	return slices.ContainsFunc(below, func(row sampleRow) bool { return row.extent() == len(row.cells) })
}

func (s sample) describe(n int) (Header, []string) {
	row, below := s.rows[n], s.rows[n+1:]
	if s.lacksIndexName(n) {
		row.cells = slices.Insert(row.cells, 0, "")
	}
	header := Header{
		Delimiter: s.delimiter, Line: row.line, Size: row.end, NextLine: row.nextLine,
		Widths: []int{row.extent(), len(row.cells)},
	}
	if s.width > len(row.cells) {
		header.Widths = append(header.Widths, s.width) // each row ends with a delimiter
	}
	// An index tells rows apart; an item that has lost its name does not.
	var firsts []string
	for _, r := range below[:min(len(below), 10)] {
		firsts = append(firsts, r.cells[0])
	}
	names := row.cells
	if header.Index = row.extent() > 1 && IsIndexName(names[0]) && distinct(firsts); header.Index {
		names[0] = ""
	}
	for field := range header.Widths[0] {
		if names[field] == "" && (field > 0 || !header.Index) {
			header.Unnamed = append(header.Unnamed, field)
		}
	}
	return header, names
}

// IsIndexName reports whether this is what R or pandas call a data frame's index.
func IsIndexName(name string) bool {
	return name == "" || name == "Unnamed: 0" || name == "...1" || strings.HasPrefix(name, "__index_level_")
}

func distinct(texts []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
}
