package arrowio

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/xlsx"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

const utf8Mark = "\xef\xbb\xbf"

// A text is a file as delimited UTF-8, from its start.
type text struct {
	io.Reader
	packed  bool // its bytes are not those of the file
	decoded bool // U+FFFD in it stands for bytes that its encoding does not have
}

// openText unpacks and decodes a file as far as it needs.
func openText(content io.ReaderAt, file *File, options Options) (text, error) {
	if file.Format == XLSX {
		sheet, err := xlsx.Open(content, file.Path, file.Size, options.Sheet, expansionLimit(file.Size))
		return text{Reader: &expanding{Reader: sheet, file: file}, packed: true}, err
	}
	decoder, err := decoderOf(options.Encoding)
	if err != nil {
		return text{}, err
	}
	buffered := bufio.NewReaderSize(io.NewSectionReader(content, 0, file.Size), int(min(file.Size, readSize(file))))
	t := text{Reader: buffered}
	if startsWith(buffered, gzipMagic) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return text{}, err
		}
		buffered = bufio.NewReader(&expanding{Reader: unpacked, file: file})
		t = text{Reader: buffered, packed: true}
	}
	utf16 := startsWith(buffered, "\xff\xfe") || startsWith(buffered, "\xfe\xff")
	if utf16 || decoder != unicode.UTF8 && !startsWith(buffered, utf8Mark) {
		t = text{Reader: transform.NewReader(buffered, unicode.BOMOverride(decoder.NewDecoder())), packed: true, decoded: true}
	}
	return t, nil
}

func startsWith(r *bufio.Reader, prefix string) bool {
	start, _ := r.Peek(len(prefix)) // an error comes again with the next read
	return bytes.Equal(start, []byte(prefix))
}

func decoderOf(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	decoder, err := htmlindex.Get(name)
	if err != nil {
		return nil, problem.New(fmt.Sprintf("data.encoding is %q, which is not a known encoding", name),
			"use a name such as utf-8, windows-1252, iso-8859-2, utf-16le, shift_jis or gbk")
	}
	return decoder, nil
}

// expanding reads what a compressed file holds, up to the limit for its size.
type expanding struct {
	io.Reader
	file *File
	size int64
}

func (e *expanding) Read(buffer []byte) (int, error) {
	n, err := e.Reader.Read(buffer)
	if e.size += int64(n); e.size > expansionLimit(e.file.Size) {
		return 0, fault(e.file.Path, fmt.Sprintf("the file unpacks to over %d times its size", maxExpansion),
			"if it is the right file, give it as text without compression")
	}
	return n, err
}
