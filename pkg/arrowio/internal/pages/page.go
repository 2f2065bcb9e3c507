package pages

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/recent"
)

var errShort = errors.New("a page is shorter than its content")

// A Column says how the pages of one flat column are stored.
type Column struct {
	Schema  *schema.Column
	Codec   compress.Compression
	MaxSize int // of an unpacked page
	Nulls   Nulls
}

// Nulls remembers the last few pages' bitmaps of values, for the columns of one row
// group: those of a booklet have the same.
type Nulls struct {
	bitmaps *recent.Cache[levelsKey, []uint64]
}

type levelsKey struct {
	hash xxh3.Uint128
	rows int
}

// NewNulls returns a memory that is empty.
func NewNulls() Nulls { return Nulls{recent.New[levelsKey, []uint64](16)} }

func (n Nulls) bitmap(levels []byte, rows int) ([]uint64, error) {
	return n.bitmaps.Get(levelsKey{xxh3.Hash128(levels), rows}, func() ([]uint64, error) {
		return (&Runs{Width: 1, data: levels}).bitmap(rows)
	})
}

// A Page is a run of rows. Its values, one for each row that is not null, are
// either Indices into the column's dictionary, or Plain. Booleans are indices:
// 0 is false.
type Page struct {
	Present []byte // a bit for each row, lowest first; nil: no row is null
	Indices *Runs
	Plain   Values
}

// Values is a list of values in Parquet's plain encoding.
type Values struct {
	Count int
	Width int // of each, in bytes; 0 if they vary
	Data  []byte

	starts []int32 // of each value's length, and of the end
}

// At returns the bytes of value n.
func (v *Values) At(n int) []byte {
	if v.Width > 0 {
		return v.Data[n*v.Width : (n+1)*v.Width]
	}
	return v.Data[v.starts[n]+4 : v.starts[n+1]]
}

// Dictionary decodes a dictionary page, given with its header.
func (c *Column) Dictionary(h *Header, stored []byte) (Values, error) {
	data, err := c.unpack(h, stored[h.Size:])
	if err != nil {
		return Values{}, err
	}
	return c.plain(data, h.Values)
}

// Decode decodes a data page, given with its header.
func (c *Column) Decode(h *Header, stored []byte) (*Page, error) {
	data, err := c.unpack(h, stored[h.Size:])
	if err != nil {
		return nil, err
	}
	page, count := &Page{}, h.Values
	levels, data, err := c.splitLevels(h, data)
	if err != nil {
		return nil, err
	}
	if c.Schema.MaxDefinitionLevel() > 0 {
		present, err := c.Nulls.bitmap(levels, h.Values)
		if err != nil {
			return nil, err
		}
		if present != nil {
			page.Present = arrow.Uint64Traits.CastToBytes(present)
			count = page.Before(h.Values)
		}
	}
	boolean := c.Schema.PhysicalType() == parquet.Types.Boolean
	switch encodings := parquet.Encodings; {
	case count == 0:
	case h.encoding == encodings.RLEDict || h.encoding == encodings.PlainDict:
		if len(data) == 0 || data[0] > 32 {
			return nil, errShort
		}
		page.Indices = &Runs{Width: int(data[0]), data: data[1:]}
	case boolean && h.encoding == encodings.RLE:
		runs, _, err := cutSized(data)
		page.Indices = &Runs{Width: 1, data: runs}
		return page, err
	case boolean && h.encoding == encodings.Plain:
		run := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64+len(data)+slack), uint64(len(data))<<1|1)
		page.Indices = &Runs{Width: 1, data: append(run, data...)}
	case h.encoding == encodings.Plain:
		page.Plain, err = c.plain(data, count)
	default:
		if data, err = c.toPlain(h.encoding, data, count); err == nil {
			page.Plain, err = c.plain(data, count)
		}
	}
	return page, err
}

// splitLevels parts a page into definition levels and values.
func (c *Column) splitLevels(h *Header, data []byte) (levels, values []byte, err error) {
	switch {
	case h.kind == file.PageTypeDataPageV2:
		end := h.repeatsSize + h.levelsSize
		return data[h.repeatsSize:end], data[end:], nil
	case c.Schema.MaxDefinitionLevel() == 0:
		return nil, data, nil
	case h.levelEncoding != parquet.Encodings.RLE:
		return nil, nil, fmt.Errorf("nulls are stored as %s, which the format has withdrawn", h.levelEncoding)
	}
	return cutSized(data)
}

// cutSized parts data after a piece that starts with its own length.
func cutSized(data []byte) (piece, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func (c *Column) plain(data []byte, count int) (Values, error) {
	v := Values{Count: count, Data: data}
	switch kind := c.Schema.PhysicalType(); kind {
	case parquet.Types.ByteArray:
	case parquet.Types.FixedLenByteArray:
		v.Width = c.Schema.TypeLength()
	default:
		v.Width = kind.ByteSize()
	}
	if v.Width > 0 && count <= len(data)/v.Width {
		return v, nil
	}
	if v.Width != 0 || count > len(data)/4 {
		return Values{}, errShort
	}
	v.starts = make([]int32, count+1)
	at := 0
	for n := range count {
		if at+4 > len(data) {
			return Values{}, errShort
		}
		at += 4 + int(binary.LittleEndian.Uint32(data[at:]))
		v.starts[n+1] = int32(at)
	}
	if at > len(data) {
		return Values{}, errShort
	}
	return v, nil
}

// Before returns how many values the rows before this one hold.
func (p *Page) Before(row int) int {
	if p.Present == nil {
		return row
	}
	return bitutil.CountSetBits(p.Present, 0, row)
}
