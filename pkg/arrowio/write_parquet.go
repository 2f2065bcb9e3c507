package arrowio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// encodeParquet writes one row group, in which every column may hold nulls.
func encodeParquet(columns []Column) ([]byte, error) {
	fields := make(schema.FieldList, len(columns))
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithStats(false),
	}
	for n := range columns {
		c := &columns[n]
		logical, physical := c.parquetType()
		field, err := schema.NewPrimitiveNodeLogical(c.name, parquet.Repetitions.Optional, logical, physical, -1, -1)
		if err != nil {
			return nil, err
		}
		if fields[n] = field; c.kind == codeKind {
			properties = append(properties, parquet.WithDictionaryFor(c.name, true))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	writer, err := file.NewParquetWriterWithError(&out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	if err != nil {
		return nil, err
	}
	if columns[0].rows > 0 {
		if err := writeRowGroup(writer, columns); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return out.Bytes(), err
}

func writeRowGroup(writer *file.Writer, columns []Column) error {
	group, err := writer.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	levels := make([]int16, columns[0].rows)
	for n := range columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		if err := columns[n].writeParquet(chunk, levels); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) parquetType() (schema.LogicalType, parquet.Type) {
	switch {
	case c.kind == intKind:
		return schema.NoLogicalType{}, parquet.Types.Int64
	case c.kind == floatKind:
		return schema.NoLogicalType{}, parquet.Types.Double
	case c.kind == codeKind && c.wholeCodes() != nil:
		return schema.NoLogicalType{}, parquet.Types.Int32
	}
	return schema.StringLogicalType{}, parquet.Types.ByteArray
}

// writeParquet writes the column, using levels to mark the cells that it has.
func (c *Column) writeParquet(chunk file.ColumnChunkWriter, levels []int16) (err error) {
	switch chunk := chunk.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err = chunk.WriteBatch(present(levels, func(row int) (int64, bool) { return c.ints[row], true }), levels, nil)
	case *file.Float64ColumnChunkWriter:
		values := present(levels, func(row int) (float64, bool) { return c.floats[row], !math.IsNaN(c.floats[row]) })
		_, err = chunk.WriteBatch(values, levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = chunk.WriteBatch(presentCodes(c, levels, c.wholeCodes()), levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		var values []parquet.ByteArray
		if c.kind == codeKind {
			words := make([]parquet.ByteArray, len(c.codes.Texts))
			for n, text := range c.codes.Texts {
				words[n] = []byte(text)
			}
			values = presentCodes(c, levels, words)
		} else {
			values = present(levels, func(row int) (parquet.ByteArray, bool) { return c.text.At(row), len(c.text.At(row)) > 0 })
		}
		_, err = chunk.WriteBatch(values, levels, nil)
	}
	return errors.Join(err, chunk.Close())
}

// present returns the values of the cells that have one, and sets their levels.
func present[T any](levels []int16, cell func(row int) (T, bool)) []T {
	clear(levels)
	values := make([]T, 0, len(levels))
	for row := range levels {
		if value, ok := cell(row); ok {
			values, levels[row] = append(values, value), 1
		}
	}
	return values
}

func presentCodes[T any](c *Column, levels []int16, words []T) []T {
	clear(levels)
	values, rows := make([]T, len(c.codes.Cells)), c.codeRows()
	for n, code := range c.codes.Cells {
		values[n], levels[rows.row(n)] = words[code], 1
	}
	return values
}

// A parquetJoiner copies the row groups of each part, and ends with one footer
// that lists them at their new offsets.
type parquetJoiner struct {
	w       io.Writer
	written int64
	footer  *metadata.FileMetaData
}

func (j *parquetJoiner) Add(part []byte) error {
	reader, err := file.NewParquetReader(bytes.NewReader(part))
	if err != nil {
		return err
	}
	footer := reader.MetaData()
	body := part[:len(part)-parquetTail-int(binary.LittleEndian.Uint32(part[len(part)-parquetTail:]))]
	if j.footer == nil {
		j.footer = footer
	} else {
		body = body[len(parquetMagic):]
		shiftRowGroups(footer, j.written-int64(len(parquetMagic)))
		if j.footer.AppendRowGroups(footer) != nil {
			return errOtherColumns
		}
	}
	j.written += int64(len(body))
	_, err = j.w.Write(body)
	return err
}

func shiftRowGroups(footer *metadata.FileMetaData, by int64) {
	shift := func(offset *int64) {
		if offset != nil && *offset > 0 {
			*offset += by
		}
	}
	for _, group := range footer.RowGroups {
		shift(group.FileOffset)
		for _, column := range group.Columns {
			shift(&column.FileOffset)
			shift(&column.MetaData.DataPageOffset)
			shift(column.MetaData.DictionaryPageOffset)
		}
	}
}

func (j *parquetJoiner) Close() error {
	if j.footer == nil {
		return errNoPart
	}
	for _, group := range j.footer.RowGroups {
		group.Ordinal = nil // optional, and each part counts from 0
	}
	var tail bytes.Buffer
	if _, err := j.footer.WriteTo(&tail, nil); err != nil {
		return err
	}
	_, err := j.w.Write(append(binary.LittleEndian.AppendUint32(tail.Bytes(), uint32(tail.Len())), parquetMagic...))
	return err
}
