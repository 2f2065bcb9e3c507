package arrowio

import (
	"errors"
	"fmt"
	"io"
)

// Encode returns a whole file, in CSV or Parquet, that holds the columns. The
// same columns always give the same bytes.
func Encode(format Format, columns []Column) ([]byte, error) {
	if len(columns) == 0 {
		return nil, errors.New("arrowio: a table needs a column")
	}
	for n := range columns {
		if c := &columns[n]; c.rows != columns[0].rows {
			return nil, fmt.Errorf("arrowio: column %q has %d rows, but %q has %d", c.name, c.rows, columns[0].name, columns[0].rows)
		}
	}
	switch format {
	case CSV:
		return encodeCSV(columns), nil
	case Parquet:
		return encodeParquet(columns)
	default:
		return nil, fmt.Errorf("arrowio: cannot write %s", format)
	}
}

// A Joiner streams parts from [Encode], all with the same columns, into one
// file. It copies their rows without decoding them.
type Joiner interface {
	// Add appends the rows of a part.
	Add(part []byte) error
	// Close ends the file, which needs at least one part. The writer stays open.
	Close() error
}

var (
	errNoPart       = errors.New("arrowio: no part to join")
	errOtherColumns = errors.New("arrowio: the parts to join have different columns")
)

// NewJoiner returns a Joiner of CSV or Parquet parts.
func NewJoiner(w io.Writer, format Format) Joiner {
	if format == Parquet {
		return &parquetJoiner{w: w}
	}
	return &csvJoiner{w: w}
}
