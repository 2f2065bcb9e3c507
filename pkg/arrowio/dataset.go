package arrowio

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/delimited"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Options say how files are read. The zero value suits most.
type Options struct {
	Encoding string   // of delimited text that has no byte order mark; "" is UTF-8
	Sheet    string   // of a workbook that has several
	Named    []string // columns that are expected; they tell a header from a title

	// Numbered says that a row is known by its position. A row of empty cells
	// between others is then kept, so that those after it keep their numbers.
	Numbered bool

	// ChunkScale multiplies the rows in a chunk, for files whose rows are light.
	ChunkScale int
}

// A Dataset is some files, cut into chunks. It travels by gob.
type Dataset struct {
	Options Options
	Files   []File
	Chunks  []Chunk
}

// A File describes one file of a [Dataset].
type File struct {
	Path     string
	Size     int64
	Version  string // the store's; reading is refused once it changes
	Checksum string // "xxh3:…" of every byte, or "xxh3-ends:…" in large typed data
	Format   Format
	Rows     int64

	// Columns are distinct and trimmed. A data frame's index is left out.
	Columns []string
	// Fields gives each column's position in the file. Columns past its end
	// come from key=value folders, and Partition gives their values.
	Fields    []int
	Partition []string

	Header delimited.Header // of delimited text and sheets
	Packed bool             // the text must be unpacked or decoded from its start
}

// A Chunk is a run of rows in one file.
type Chunk struct {
	File  int   // index into Dataset.Files
	First int64 // how many rows of the dataset come before it
	Rows  int

	Start, End int64 // its bytes in text; its rows in other formats
	Line       int64 // the row that the user sees at Start
}

// Rows returns the number of rows in all files.
func (d *Dataset) Rows() (rows int64) {
	for n := range d.Files {
		rows += d.Files[n].Rows
	}
	return rows
}

// Open finds the files that the patterns name (files, folders or globs), reads
// their columns and cuts them into chunks. It reads text files to their end.
func (r *Reader) Open(ctx context.Context, patterns []string, options Options) (*Dataset, error) {
	found, err := findFiles(ctx, r.store, patterns)
	if err != nil {
		return nil, err
	}
	var size int64
	for _, f := range found {
		size += f.Size
	}
	data := &Dataset{Options: options, Files: make([]File, len(found))}
	cuts, errs := make([][]cut, len(found)), make([]error, len(found))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for n, f := range found {
		group.Go(func() error {
			file := &data.Files[n]
			*file = File{Path: f.Path, Size: f.Size, Version: f.Version}
			errs[n] = r.withFile(ctx, file, func(s *source) (err error) {
				cuts[n], err = r.describe(s, options, size <= wholeChecksumSize)
				return err
			})
			file.addPartition(f.partition)
			return nil
		})
	}
	_ = group.Wait()
	if err := joinFaults(errs); err != nil {
		return nil, err
	}
	data.cut(cuts)
	return data, nil
}

// describe fills in the source's File. For text, it returns where it can be cut.
func (r *Reader) describe(s *source, options Options, wholeChecksum bool) (cuts []cut, err error) {
	if s.file.Format, err = recognise(s); err != nil {
		return nil, err
	}
	switch s.file.Format {
	case Parquet:
		err = r.describeParquet(s)
	case Arrow:
		err = r.describeArrow(s)
	case CSV, XLSX:
		cuts, err = describeText(s, options)
	}
	if err != nil {
		return nil, err
	}
	if err := s.file.check(); err != nil {
		return nil, err
	}
	if s.file.Checksum == "" {
		s.file.Checksum, err = checksum(s, wholeChecksum || s.file.Format.isText())
	}
	return cuts, err
}

// check refuses a file whose columns cannot be told apart, or that is too big.
func (f *File) check() error {
	if len(f.Columns) == 0 {
		return fault(f.Path, "the file has no columns", "export it again")
	}
	if len(f.Columns) > maxColumns {
		return fault(f.Path, fmt.Sprintf("the file has %d columns, and at most %d are read", len(f.Columns), maxColumns),
			"give a row for each answer, with data.layout: long")
	}
	if f.Rows < 0 || f.Rows > expansionLimit(f.Size) {
		return fault(f.Path, fmt.Sprintf("the file claims %d rows in %d bytes", f.Rows, f.Size), damagedRemedy)
	}
	seen := make(map[string]bool, len(f.Columns))
	for _, name := range f.Columns {
		if seen[name] {
			remedy := "give each column a name of its own"
			if f.Format.isText() {
				remedy += ", in a header row above the data"
			}
			return &problem.Problem{
				File: f.Path, Row: f.Header.Line, Column: name, Value: name,
				Cause: "this column name is repeated", Remedy: remedy,
			}
		}
		seen[name] = true
	}
	return nil
}

// addPartition adds the columns that the file's folders give and it lacks.
func (f *File) addPartition(partition []keyValue) {
	for _, p := range partition {
		if !slices.Contains(f.Columns, p.key) {
			f.Columns, f.Partition = append(f.Columns, p.key), append(f.Partition, p.value)
		}
	}
}

// A cut is a place where a chunk can start or end.
type cut struct {
	row, offset, line int64
}

// The size of chunks. Larger ones share their set-up among more rows; smaller
// ones share the work among more cores. 40·√rows balances the two.
const (
	minChunkRows  = 2048
	maxChunkRows  = 65_536
	maxChunkCells = 32 << 20
	maxChunkBytes = 64 << 20
)

// cut divides each file into an even number of equal chunks, or leaves it whole.
func (d *Dataset) cut(textCuts [][]cut) {
	usual := min(max(int64(40*math.Sqrt(float64(d.Rows()))), minChunkRows), maxChunkRows)
	usual *= int64(max(d.Options.ChunkScale, 1))
	var before int64
	for n := range d.Files {
		file, cuts := &d.Files[n], textCuts[n]
		size := min(usual, maxChunkCells/int64(len(file.Columns)))
		count := (file.Rows + size - 1) / size
		at := func(row int64) cut { return cut{row: row, offset: row, line: row + 1} }
		if cuts != nil {
			count = max(count, cuts[len(cuts)-1].offset/maxChunkBytes)
			at = func(row int64) cut {
				first, _ := slices.BinarySearchFunc(cuts, row, func(c cut, row int64) int { return int(c.row - row) })
				return cuts[first]
			}
		}
		if count > 1 {
			count += count % 2
		}
		for k := range count {
			from, to := at(k*file.Rows/count), at((k+1)*file.Rows/count)
			if to.row > from.row {
				d.Chunks = append(d.Chunks, Chunk{
					File: n, First: before + from.row, Rows: int(to.row - from.row),
					Start: from.offset, End: to.offset, Line: from.line,
				})
			}
		}
		before += file.Rows
	}
}
