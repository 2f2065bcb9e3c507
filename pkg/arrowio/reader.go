package arrowio

import (
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/recent"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A Reader reads datasets from a store. It keeps what neighbouring chunks
// share (footers, pages, unpacked text), so it is quickest when chunks are read
// in roughly their order. It is safe for concurrent use and holds no file open.
type Reader struct {
	store     storage.Store
	footers   *recent.Cache[part, *parquetFile]
	rowGroups *recent.Cache[part, *rowGroup]
	arrows    *recent.Cache[part, *arrowFile]
	batches   *recent.Cache[part, arrow.RecordBatch]
	streams   *recent.Cache[part, *textStream]
}

// A part names a file, or a numbered piece of it, in a cache.
type part struct {
	path, version string
	number        int
}

func (f *File) part(number int) part { return part{f.Path, f.Version, number} }

// NewReader returns a Reader of the store's files.
func NewReader(store storage.Store) *Reader {
	inUse := runtime.GOMAXPROCS(0) + 1
	return &Reader{
		store:     store,
		footers:   recent.New[part, *parquetFile](inUse),
		rowGroups: recent.New[part, *rowGroup](inUse),
		arrows:    recent.New[part, *arrowFile](inUse),
		batches:   recent.New[part, arrow.RecordBatch](inUse),
		streams:   recent.New[part, *textStream](inUse),
	}
}

// Release frees what the Reader has kept. It can still be used.
func (r *Reader) Release() {
	r.footers.Clear()
	r.rowGroups.Clear()
	r.arrows.Clear()
	r.batches.Clear()
	r.streams.Clear()
}

// A target is a field of the file, with the builder that takes its cells.
type target struct {
	*builder
	field int
	name  string
}

// Read returns the wanted columns of one chunk of the dataset.
func (r *Reader) Read(ctx context.Context, data *Dataset, chunk int, wants []Want) (*Batch, error) {
	c := data.Chunks[chunk]
	file := &data.Files[c.File]
	builders, targets := make([]*builder, len(wants)), make([]target, 0, len(wants))
	for n, want := range wants {
		builders[n] = newBuilder(want.Form, c.Rows)
		if want.Column < len(file.Fields) {
			targets = append(targets, target{builders[n], file.Fields[want.Column], file.Columns[want.Column]})
			continue
		}
		value := []byte(file.Partition[want.Column-len(file.Fields)])
		for row := range c.Rows {
			builders[n].add(row, value)
		}
	}
	batch := &Batch{Rows: c.Rows, Cells: make([]Cells, len(wants))}
	err := r.withFile(ctx, file, func(s *source) (err error) {
		if file.Format.isText() {
			batch.Places, err = r.readText(s, data, chunk, targets)
			return err
		}
		batch.Places.add(0, c.Line)
		if file.Format == Arrow {
			return r.readArrow(s, c, chain(targets))
		}
		return r.readParquet(s, c, chain(stagger(targets, chunk)))
	})
	if err != nil {
		return nil, err
	}
	errs := make([]error, len(wants))
	for n, want := range wants {
		batch.Cells[n], errs[n] = builders[n].finish(columnPlace{file, file.Columns[want.Column], batch.Places})
	}
	if err := joinFaults(errs); err != nil {
		return nil, err
	}
	return batch, nil
}

// chain gives each target the one before it as its model.
func chain(targets []target) []target {
	for n := 1; n < len(targets); n++ {
		targets[n].model = &targets[n-1].codes
	}
	return targets
}

// stagger makes neighbouring chunks start at different columns, so that they
// load the pages that they share side by side, and do not wait for each other.
func stagger(targets []target, chunk int) []target {
	first := len(targets) * (chunk * 3 % 8) / 8
	return append(targets[first:], targets[:first]...)
}
