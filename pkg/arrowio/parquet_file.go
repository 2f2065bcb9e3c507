package arrowio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/pages"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// parquetTail is the size of what ends a file: the footer's size, and the magic.
const parquetTail = 8

// A parquetFile is a parsed footer.
type parquetFile struct {
	*metadata.FileMetaData
	starts []int64 // the first row of each row group, and the number of rows
}

func (r *Reader) parquetFile(s *source) (*parquetFile, error) {
	return r.footers.Get(s.file.part(0), func() (*parquetFile, error) {
		tail, err := s.read(s.file.Size-parquetTail, parquetTail)
		if err != nil || string(tail[4:]) != parquetMagic {
			return nil, io.ErrUnexpectedEOF
		}
		size := int64(binary.LittleEndian.Uint32(tail))
		footer, err := s.read(s.file.Size-parquetTail-size, size)
		if err != nil {
			return nil, err
		}
		meta, err := pages.ReadFooter(footer)
		if err != nil {
			return nil, err
		}
		if meta.IsSetEncryptionAlgorithm() {
			return nil, fault(s.file.Path, "the file is encrypted", "write it without encryption")
		}
		file := &parquetFile{FileMetaData: meta, starts: []int64{0}}
		for n, group := range meta.RowGroups {
			if group.NumRows < 0 || group.NumRows > meta.NumRows-file.starts[n] || len(group.Columns) != meta.NumColumns() {
				return nil, errors.New("a row group does not fit the footer")
			}
			file.starts = append(file.starts, file.starts[n]+group.NumRows)
		}
		if file.starts[len(meta.RowGroups)] != meta.NumRows {
			return nil, errors.New("the row groups hold fewer rows than the footer claims")
		}
		return file, nil
	})
}

func (r *Reader) describeParquet(s *source) error {
	file, err := r.parquetFile(s)
	if err != nil {
		return err
	}
	s.file.Rows = file.NumRows
	for leaf := range file.NumColumns() {
		// A nested column has several leaves, and is refused only if it is wanted.
		if root := file.Schema.ColumnRoot(leaf); leaf == 0 || root != file.Schema.ColumnRoot(leaf-1) {
			s.file.addTypedColumn(root.Name(), leaf)
		}
	}
	return nil
}

// addTypedColumn adds a column of Parquet or Arrow, unless it is an index.
func (f *File) addTypedColumn(name string, field int) {
	if name = string(delimited.Trim([]byte(name))); !delimited.IsIndexName(name) {
		f.Columns, f.Fields = append(f.Columns, name), append(f.Fields, field)
	}
}

// readParquet hands the cells of a chunk to the targets.
func (r *Reader) readParquet(s *source, c Chunk, targets []target) error {
	file, err := r.parquetFile(s)
	if err != nil {
		return err
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	return eachSpan(file.starts, span{from: c.Start, to: c.End}, func(n int, rows span) error {
		group, err := r.rowGroups.Get(s.file.part(n), func() (*rowGroup, error) { return openRowGroup(s, file, n) })
		if err != nil {
			return err
		}
		for _, t := range targets {
			if err := group.columns[t.field].read(s, t, rows, work); err != nil {
				return fmt.Errorf("column %q: %w", t.name, err)
			}
		}
		return nil
	})
}

// parquetSpelling returns how a column's values are written, if they are cells.
func parquetSpelling(column *schema.Column) (spell spelling, ok bool) {
	if len(column.ColumnPath()) > 1 || column.MaxRepetitionLevel() > 0 {
		return nil, false
	}
	physical := column.PhysicalType()
	units := map[schema.TimeUnitType]time.Duration{
		schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
	}
	switch logical := column.LogicalType().(type) {
	case schema.IntLogicalType:
		if !logical.IsSigned() {
			return spellUnsigned, true
		}
	case schema.DecimalLogicalType:
		if logical.Scale() < 0 || logical.Scale() > maxScale {
			return nil, false
		}
		return spellDecimal(int(logical.Scale()), physical != parquet.Types.Int32 && physical != parquet.Types.Int64), true
	case schema.DateLogicalType:
		return spellTime(day, dateLayout), true
	case schema.TimeLogicalType:
		return spellTime(units[logical.TimeUnit()], timeLayout), true
	case schema.TimestampLogicalType:
		return spellTime(units[logical.TimeUnit()], timestampLayout), true
	case schema.UUIDLogicalType:
		return spellUUID, true
	case schema.Float16LogicalType:
		return spellFloat, true
	}
	switch physical {
	case parquet.Types.Int32, parquet.Types.Int64:
		return spellSigned, true
	case parquet.Types.Float, parquet.Types.Double:
		return spellFloat, true
	case parquet.Types.Int96:
		return func(text, raw []byte) []byte {
			return parquet.Int96(raw).ToTime().UTC().AppendFormat(text, timestampLayout)
		}, true
	}
	return nil, true
}

func notCells(file *File, column string) error {
	return &problem.Problem{
		File: file.Path, Column: column, Cause: "the column holds lists, records or other values that are not text or numbers",
		Remedy: "give each value a column of its own, or list this one under data.ignore",
	}
}
