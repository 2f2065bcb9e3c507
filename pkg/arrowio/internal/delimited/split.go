package delimited

import (
	"bytes"
	"errors"
	"unicode"
)

// Faults of quoting.
var (
	ErrOpenQuote  = errors.New("a quoted cell is never closed")
	ErrAfterQuote = errors.New("text follows the quote that closes a cell")
)

// A Splitter cuts rows into cells. The cells last until its next use.
type Splitter struct {
	Delimiter byte

	row     []byte  // the cells, with one byte between each two
	ends    []int32 // -1, then where each cell ends in row
	unquote []byte
}

// Len returns the number of cells in the row.
func (s *Splitter) Len() int { return len(s.ends) - 1 }

// Cell returns a cell of the row, without its quotes.
func (s *Splitter) Cell(n int) []byte { return s.row[s.ends[n]+1 : s.ends[n+1]] }

// Split reads the row at the start of text. It returns the row's size, line
// end included, and how many line breaks its cells hold. After an error, the
// size is that of the first line.
func (s *Splitter) Split(text []byte) (size, breaks int, err error) {
	line, size := Line(text)
	if bytes.IndexByte(line, '"') < 0 {
		s.splitPlain(line)
		return size, 0, nil
	}
	whole, err := s.splitQuoted(text)
	if err != nil {
		return size, 0, err
	}
	if whole > size {
		breaks = bytes.Count(text[:whole-1], []byte{'\n'})
	}
	return whole, breaks, nil
}

// Measure is Split for a caller that wants no cells. It is several times as fast.
func (s *Splitter) Measure(text []byte) (size, breaks int, err error) {
	line, size := Line(text)
	if bytes.Count(line, []byte{'"'})%2 == 0 {
		return size, 0, nil
	}
	return s.Split(text)
}

// Line returns the first line of text without its end, and its size with it.
func Line(text []byte) (line []byte, size int) {
	line, size = text, len(text)
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		line, size = text[:end], end+1
	}
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return line, size
}

func (s *Splitter) splitPlain(line []byte) {
	if cap(s.ends) < len(line)+2 {
		s.ends = make([]int32, 2*len(line)+2)
	}
	ends, count, delimiter := s.ends[:len(line)+2], 1, s.Delimiter
	ends[0] = -1
	// No branch depends on the data: in booklets, none could be predicted.
	for at, c := range line {
		ends[count] = int32(at)
		count += int((uint32(c^delimiter) - 1) >> 31)
	}
	ends[count] = int32(len(line))
	s.row, s.ends = line, ends[:count+1]
}

// splitQuoted takes a quote as special only at the start of a cell.
func (s *Splitter) splitQuoted(text []byte) (int, error) {
	row, ends, delimiter := s.unquote[:0], s.ends[:0], s.Delimiter
	ends = append(ends, -1)
	for at := 0; ; at++ {
		if first := skipSpaces(text, at); first < len(text) && text[first] == '"' {
			var err error
			if row, at, err = appendQuoted(row, text, first+1); err != nil {
				return 0, err
			}
			if at = skipSpaces(text, at); at < len(text) && text[at] != delimiter && text[at] != '\n' {
				return 0, ErrAfterQuote
			}
		}
		for ; at < len(text) && text[at] != delimiter && text[at] != '\n'; at++ {
			if text[at] != '\r' {
				row = append(row, text[at])
			}
		}
		ends = append(ends, int32(len(row)))
		row = append(row, delimiter)
		if at == len(text) || text[at] == '\n' {
			s.row, s.unquote, s.ends = row, row, ends
			return min(at+1, len(text)), nil
		}
	}
}

// appendQuoted copies a cell up to its closing quote, and returns what follows.
func appendQuoted(row, text []byte, at int) ([]byte, int, error) {
	for ; at < len(text); at++ {
		if text[at] == '"' {
			if at++; at == len(text) || text[at] != '"' {
				return row, at, nil
			}
		}
		row = append(row, text[at])
	}
	return nil, 0, ErrOpenQuote
}

func skipSpaces(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\r') {
		at++
	}
	return at
}

// Trim takes the spaces off a cell, and the invisible marks that copying from a
// web page or joining files leaves around it.
func Trim(cell []byte) []byte {
	if n := len(cell); n > 0 && cell[0]-'!' < 0x5f && cell[n-1]-'!' < 0x5f {
		return cell
	}
	return bytes.TrimFunc(cell, isBlank)
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\u200e' || r == '\u200f'
}

// A Kind tells rows with content from the two sorts without.
type Kind uint8

// The kinds of row.
const (
	Filled     Kind = iota
	EmptyCells      // delimiters, quotes and spaces
	Blank           // spaces at most
)

// KindOf returns the kind of a whole row.
func KindOf(row []byte, delimiter byte) Kind {
	kind := Blank
	for _, c := range row {
		switch c {
		case delimiter, '"':
			kind = EmptyCells
		case ' ', '\t', '\r', '\n', 0x1a: // DOS ends a file with 0x1a
		default:
			return Filled
		}
	}
	return kind
}

// MendLineEnds turns each carriage return that no line feed follows into a
// line feed. The text must not end between the two.
func MendLineEnds(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return
		}
		if at+1 == len(text) || text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}
