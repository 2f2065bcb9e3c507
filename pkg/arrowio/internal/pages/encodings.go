package pages

import (
	"encoding/binary"
	"fmt"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// toPlain has arrow-go decode values in any other encoding, and returns them
// in the plain one. It gives them to a column reader as a page without nulls.
func (c *Column) toPlain(encoding parquet.Encoding, data []byte, count int) ([]byte, error) {
	// A delta encoding starts with its block size, for which arrow-go makes room.
	block, _ := binary.Uvarint(data)
	if count > c.MaxSize/8 || strings.HasPrefix(encoding.String(), "DELTA") && block > uint64(c.MaxSize/8) {
		return nil, errSize
	}
	node, err := schema.NewPrimitiveNode("", parquet.Repetitions.Required, c.Schema.PhysicalType(), -1, int32(c.Schema.TypeLength()))
	if err != nil {
		return nil, err
	}
	rle := parquet.Encodings.RLE
	page := file.NewDataPageV1(memory.NewBufferBytes(data), int32(count), encoding, rle, rle, int32(len(data)))
	buffers := &sync.Pool{New: func() any { return memory.NewResizableBuffer(memory.DefaultAllocator) }}
	//nolint:staticcheck // Deprecated, but the only way to arrow-go's decoders that does not start at a column's first page.
	column := file.NewColumnReader(schema.NewColumn(node, 0, 0), &onePage{page: page}, memory.DefaultAllocator, buffers)
	switch reader := column.(type) {
	case *file.Int32ColumnChunkReader:
		return readNumbers(reader.ReadBatch, count)
	case *file.Int64ColumnChunkReader:
		return readNumbers(reader.ReadBatch, count)
	case *file.Float32ColumnChunkReader:
		return readNumbers(reader.ReadBatch, count)
	case *file.Float64ColumnChunkReader:
		return readNumbers(reader.ReadBatch, count)
	case *file.ByteArrayColumnChunkReader:
		return readTexts(reader.ReadBatch, count, true, c.MaxSize)
	case *file.FixedLenByteArrayColumnChunkReader:
		return readTexts(reader.ReadBatch, count, false, c.MaxSize)
	}
	return nil, fmt.Errorf("%s values cannot have the encoding %s", c.Schema.PhysicalType(), encoding)
}

type batchReader[T any] = func(size int64, values []T, definitions, repetitions []int16) (rows int64, read int, err error)

func readAll[T any](read batchReader[T], count int) ([]T, error) {
	values := make([]T, count)
	_, got, err := read(int64(count), values, nil, nil)
	if err == nil && got != count {
		err = errRuns
	}
	return values, err
}

func readNumbers[T int32 | int64 | float32 | float64](read batchReader[T], count int) ([]byte, error) {
	values, err := readAll(read, count)
	return arrow.GetBytes(values), err
}

func readTexts[T ~[]byte](read batchReader[T], count int, sized bool, maxSize int) (plain []byte, err error) {
	values, err := readAll(read, count)
	for _, value := range values {
		if sized {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(value)))
		}
		if plain = append(plain, value...); len(plain) > maxSize {
			return nil, errSize
		}
	}
	return plain, err
}

// onePage is as much of a page reader as reading a column forward uses.
type onePage struct {
	file.PageReader
	page file.Page
	read bool
}

func (p *onePage) Next() bool {
	first := !p.read
	p.read = true
	return first
}

func (p *onePage) Page() file.Page                                  { return p.page }
func (p *onePage) Err() error                                       { return nil }
func (p *onePage) GetDictionaryPage() (*file.DictionaryPage, error) { return nil, nil }
