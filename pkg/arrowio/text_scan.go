package arrowio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// maxCuts bounds the memory of a scan. Past it, every other cut is dropped.
const maxCuts = 1 << 17

// A textScan walks once through a text. It finds the header, counts the rows,
// and notes where some of them start, which no reader in the middle of a text
// with quoted line breaks could tell.
type textScan struct {
	file    *File
	options Options
	text    text

	buffer []byte // text from at.offset on
	ended  bool   // buffer reaches the end of the text
	at     cut
	end    cut // after the last row that has content
	cuts   []cut
	stride int64 // rows between cuts, a power of two
}

// describeText fills in the File of delimited text or a workbook.
func describeText(s *source, options Options) ([]cut, error) {
	t, err := openText(s, s.file, options)
	if err != nil {
		return nil, err
	}
	hash := xxh3.New()
	if s.file.Packed = t.packed; !t.packed {
		t.Reader = io.TeeReader(t.Reader, hash)
	}
	scan := &textScan{file: s.file, options: options, text: t, at: cut{line: 1}, stride: 16}
	if err := scan.header(); err != nil {
		return nil, err
	}
	if err := scan.rows(); err != nil {
		return nil, err
	}
	if s.file.Rows = scan.end.row; !t.packed {
		s.file.Checksum = formatChecksum("xxh3", hash)
	}
	cuts := slices.DeleteFunc(scan.cuts, func(c cut) bool { return c.row >= scan.end.row })
	return append(cuts, scan.end), nil
}

// fill reads more text, and returns the whole lines in the buffer.
func (t *textScan) fill() ([]byte, error) {
	held := len(t.buffer)
	if !t.ended {
		t.buffer = slices.Grow(t.buffer, max(held, 64<<10))
		room := t.buffer[:cap(t.buffer)]
		for held < len(room) && !t.ended {
			n, err := t.text.Read(room[held:])
			if held, t.ended = held+n, errors.Is(err, io.EOF); err != nil && !t.ended {
				return nil, err
			}
		}
		t.buffer = room[:held]
	}
	lines := t.buffer
	if !t.ended {
		// A carriage return in the last byte may be half of a line end.
		lines = lines[:bytes.LastIndexAny(bytes.TrimSuffix(lines, []byte{'\r'}), "\r\n")+1]
	}
	delimited.MendLineEnds(lines)
	return lines, t.checkBytes(lines)
}

// drop forgets the start of the buffer.
func (t *textScan) drop(size int) { t.buffer = t.buffer[:copy(t.buffer, t.buffer[size:])] }

// checkBytes refuses what is not text in the file's encoding.
func (t *textScan) checkBytes(lines []byte) error {
	if utf8.Valid(lines) && bytes.IndexByte(lines, 0) < 0 && (!t.text.decoded || !bytes.ContainsRune(lines, utf8.RuneError)) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(lines[at:])
		if r == 0 || r == utf8.RuneError && (size <= 1 || t.text.decoded) {
			break
		}
		at += size
	}
	cause := fmt.Sprintf("found the byte 0x%02X, which is not UTF-8 text", lines[at])
	if t.text.decoded {
		cause = "found bytes that are not text in the file's encoding"
	}
	return &problem.Problem{
		File: t.file.Path, Row: t.at.line + int64(bytes.Count(lines[:at], []byte{'\n'})), Cause: cause,
		Remedy: "save the file as UTF-8, or name its encoding in data.encoding (windows-1252 for Excel in Western Europe and the Americas)",
	}
}

func (t *textScan) header() error {
	var lines []byte
	for bytes.Count(lines, []byte{'\n'}) < delimited.SampleRows && !t.ended && len(t.buffer) <= maxLine {
		var err error
		if lines, err = t.fill(); err != nil {
			return err
		}
	}
	if first, _ := delimited.Line(lines); len(lines) == 0 && !t.ended || len(first) > maxLine {
		return t.longRow()
	}
	delimiters := ",;\t|"
	if t.file.Format == XLSX {
		delimiters = ","
	}
	content := bytes.TrimPrefix(lines, []byte(utf8Mark))
	header, names := delimited.FindHeader(content, delimiters, t.options.Named)
	if names == nil {
		return fault(t.file.Path, "the file is empty", damagedRemedy)
	}
	for field, name := range names {
		if name != "" {
			t.file.Columns, t.file.Fields = append(t.file.Columns, name), append(t.file.Fields, field)
		}
	}
	size := len(lines) - len(content) + header.Size
	t.file.Header = header
	t.at = cut{offset: int64(size), line: header.NextLine}
	t.end = t.at
	t.drop(size)
	return nil
}

func (t *textScan) rows() error {
	splitter := delimited.Splitter{Delimiter: t.file.Header.Delimiter}
	for {
		lines, err := t.fill()
		if err != nil {
			return err
		}
		used := 0
		for used < len(lines) {
			size, breaks, err := splitter.Measure(lines[used:])
			if errors.Is(err, delimited.ErrOpenQuote) && !t.ended {
				break
			}
			if err != nil {
				return quoteFault(t.file, t.at.line, err)
			}
			if size > maxLine {
				return t.longRow()
			}
			t.count(lines[used:used+size], breaks)
			used += size
		}
		t.drop(used)
		if t.ended {
			return nil
		}
		if len(t.buffer) > maxLine {
			return t.longRow()
		}
	}
}

// count moves past one row.
func (t *textScan) count(row []byte, breaks int) {
	kind := delimited.KindOf(row, t.file.Header.Delimiter)
	if t.options.keeps(kind) {
		if len(t.cuts) == maxCuts {
			t.stride *= 2
			t.cuts = slices.DeleteFunc(t.cuts, func(c cut) bool { return c.row%t.stride != 0 })
		}
		if t.at.row&(t.stride-1) == 0 {
			t.cuts = append(t.cuts, t.at)
		}
		t.at.row++
	}
	t.at.offset += int64(len(row))
	if t.at.line += int64(1 + breaks); kind == delimited.Filled {
		t.end = t.at
	}
}

// keeps reports whether a row of this kind is a row of the table.
func (o *Options) keeps(kind delimited.Kind) bool {
	return kind == delimited.Filled || kind == delimited.EmptyCells && o.Numbered
}

func (t *textScan) longRow() error {
	return &problem.Problem{
		File: t.file.Path, Row: t.at.line, Cause: fmt.Sprintf("this row is longer than %d MiB", maxLine>>20),
		Remedy: "check that the file is a table with a line for each row, and that no quote is left open",
	}
}

func quoteFault(file *File, line int64, err error) *problem.Problem {
	return &problem.Problem{
		File: file.Path, Row: line, Cause: err.Error(),
		Remedy: `put quotes around the whole cell and double those inside it (""), or check that the file is not cut short`,
	}
}
