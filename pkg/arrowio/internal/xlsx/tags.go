package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strconv"
	"sync"
)

// maxPiece holds Excel's longest cell, 32,767 characters, with each escaped.
const maxPiece = 512 << 10

// tags walks through the tags of a sheet or its strings, ten times as fast as
// encoding/xml. XML has no bare "<" in text or attributes, so each starts a tag.
type tags struct {
	input *bufio.Reader
	err   error

	name       []byte // without its prefix
	attributes []byte
	text       []byte // up to the next tag
	end, empty bool   // </name>, <name/>
}

func newTags(content io.Reader) *tags {
	t := &tags{input: bufio.NewReaderSize(content, maxPiece)}
	_, t.err = t.input.ReadSlice('<')
	return t
}

// next moves to the next tag, and reports whether there is one.
func (t *tags) next() bool {
	if t.err != nil {
		return false
	}
	var piece []byte
	if piece, t.err = t.input.ReadSlice('<'); t.err == nil {
		piece = piece[:len(piece)-1]
	}
	if t.end = len(piece) > 0 && piece[0] == '/'; t.end {
		piece = piece[1:]
	}
	start, at := 0, 0
	for ; at < len(piece) && piece[at] > ' ' && piece[at] != '>' && piece[at] != '/'; at++ {
		if piece[at] == ':' {
			start = at + 1
		}
	}
	size := bytes.IndexByte(piece[at:], '>')
	if size < 0 || bytes.HasPrefix(piece, []byte("![")) {
		if t.failure() == nil {
			t.err = errors.New("a sheet is not the XML that spreadsheets write")
		}
		return false
	}
	t.name, t.attributes, t.text = piece[start:at], piece[at:at+size], piece[at+size+1:]
	t.empty = size > 0 && t.attributes[size-1] == '/'
	return true
}

func (t *tags) failure() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}

func (t *tags) opens(name string) bool  { return !t.end && string(t.name) == name }
func (t *tags) closes(name string) bool { return (t.end || t.empty) && string(t.name) == name }

// attribute returns the value of an attribute whose name is one letter.
func (t *tags) attribute(name byte) []byte {
	a := t.attributes
	for at := 1; at+2 < len(a); at++ {
		if a[at] == name && a[at+1] == '=' && a[at-1] <= ' ' {
			value, _, _ := bytes.Cut(a[at+3:], a[at+2:at+3])
			return value
		}
	}
	return nil
}

// richText appends the text of the element that has just opened. It leaves out
// the reading aids that Japanese text carries.
func (t *tags) richText(text []byte, element string) []byte {
	for phonetic := false; !t.closes(element) && t.next(); {
		if string(t.name) == "rPh" {
			phonetic = !t.closes("rPh")
		} else if t.opens("t") && !t.empty && !phonetic {
			text = appendUnescaped(text, t.text)
		}
	}
	return text
}

// escape is how a workbook writes a character that XML cannot hold.
var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func appendUnescaped(text, escaped []byte) []byte {
	if bytes.IndexByte(escaped, '&') >= 0 {
		escaped = []byte(html.UnescapeString(string(escaped)))
	}
	if bytes.Contains(escaped, []byte("_x")) {
		escaped = escape().ReplaceAllFunc(escaped, func(match []byte) []byte {
			code, _ := strconv.ParseUint(string(match[2:6]), 16, 16)
			return []byte(string(rune(code)))
		})
	}
	return append(text, escaped...)
}
