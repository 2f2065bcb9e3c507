package pages

import (
	"bytes"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/thrift/lib/go/thrift"
)

// A Header is PageHeader of parquet.thrift, with what a flat column needs of it.
type Header struct {
	Size     int // of the header itself
	BodySize int // as stored
	Values   int // nulls included: a data page's rows, or a dictionary's words

	kind          file.PageType
	unpackedSize  int
	checksum      uint32
	hasChecksum   bool
	encoding      parquet.Encoding
	levelEncoding parquet.Encoding // version 1
	levelsSize    int              // version 2
	repeatsSize   int              // version 2
	stored        bool             // version 2: the values are not compressed
}

// IsData reports whether the page holds rows.
func (h *Header) IsData() bool {
	return h.kind == file.PageTypeDataPage || h.kind == file.PageTypeDataPageV2
}

// IsDictionary reports whether the page is the column's dictionary.
func (h *Header) IsDictionary() bool { return h.kind == file.PageTypeDictionaryPage }

// A field is the id of a nested header (0 for the outer one) and an id in it.
type field struct{ header, id int16 }

// The ids of the nested headers.
const (
	dataHeader       = 5
	dictionaryHeader = 7
	dataHeader2      = 8
)

// ReadHeader reads the header at the start of data.
func ReadHeader(data []byte) (Header, error) {
	p, rest := newProtocol(data)
	var h Header
	if err := h.read(p, 0); err != nil {
		return Header{}, err
	}
	h.Size = len(data) - rest.Len()
	if min(h.BodySize, h.Values, h.levelsSize, h.repeatsSize) < 0 || h.levelsSize+h.repeatsSize > min(h.BodySize, h.unpackedSize) {
		return Header{}, errors.New("a page header has impossible sizes")
	}
	return h, nil
}

// newProtocol returns a reader of data, and what it has yet to read.
func newProtocol(data []byte) (*thrift.TCompactProtocol, *bytes.Buffer) {
	rest, limits := bytes.NewBuffer(data), &thrift.TConfiguration{MaxMessageSize: int32(min(len(data)+1, 1<<30))}
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: rest}, limits), rest
}

// eachField walks through a struct. The function reads or skips each value.
func eachField(p *thrift.TCompactProtocol, read func(kind thrift.TType, id int16) error) error {
	ctx := context.Background()
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := p.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if kind == thrift.STOP {
			return p.ReadStructEnd(ctx)
		}
		if err := read(kind, id); err != nil {
			return err
		}
	}
}

func (h *Header) read(p *thrift.TCompactProtocol, header int16) error {
	ctx := context.Background()
	return eachField(p, func(kind thrift.TType, id int16) error {
		switch {
		case kind == thrift.I32:
			value, err := p.ReadI32(ctx)
			h.set(field{header, id}, value)
			return err
		case kind == thrift.BOOL && (field{header, id}) == field{dataHeader2, 7}:
			compressed, err := p.ReadBool(ctx)
			h.stored = !compressed
			return err
		case kind == thrift.STRUCT && header == 0 && id > 0:
			return h.read(p, id)
		}
		return p.Skip(ctx, kind)
	})
}

func (h *Header) set(f field, value int32) {
	switch f {
	case field{0, 1}:
		h.kind = file.PageType(value)
	case field{0, 2}:
		h.unpackedSize = int(value)
	case field{0, 3}:
		h.BodySize = int(value)
	case field{0, 4}:
		h.checksum, h.hasChecksum = uint32(value), true
	case field{dataHeader, 1}, field{dictionaryHeader, 1}, field{dataHeader2, 1}:
		h.Values = int(value)
	case field{dataHeader, 2}, field{dictionaryHeader, 2}, field{dataHeader2, 4}:
		h.encoding = parquet.Encoding(value)
	case field{dataHeader, 3}:
		h.levelEncoding = parquet.Encoding(value)
	case field{dataHeader2, 5}:
		h.levelsSize = int(value)
	case field{dataHeader2, 6}:
		h.repeatsSize = int(value)
	}
}
