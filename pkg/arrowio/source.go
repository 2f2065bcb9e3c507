package arrowio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const damagedRemedy = "copy or export the file again"

// A source is an open file. It notes a failure of the store, so that this is
// not taken for a fault of the file. One goroutine uses it.
type source struct {
	file    *File
	object  storage.Object
	ctx     context.Context // io.ReaderAt cannot be given one
	failure error
}

// ReadAt implements io.ReaderAt.
func (s *source) ReadAt(buffer []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		s.failure = err
		return 0, err
	}
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := s.object.ReadAt(buffer, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	return n, err
}

// read returns size bytes from an offset.
func (s *source) read(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || offset > s.file.Size-size {
		return nil, io.ErrUnexpectedEOF
	}
	buffer := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(s, offset, size), buffer)
	return buffer, err
}

// A relay lets a library's reader outlive the source that it was opened on.
type relay struct{ source *source }

func (r *relay) ReadAt(buffer []byte, offset int64) (int, error) {
	return r.source.ReadAt(buffer, offset)
}

// withFile opens a file for use, and says whose fault an error is. A file that
// is not the one described, before or after, is refused.
func (r *Reader) withFile(ctx context.Context, file *File, use func(*source) error) error {
	object, err := r.store.Open(ctx, file.Path)
	if err != nil {
		return file.unchanged(storage.Info{}, err)
	}
	defer object.Close()
	if err := file.unchanged(object.Info(), nil); err != nil {
		return err
	}
	s := &source{file: file, object: object, ctx: ctx}
	err = withoutPanic(s, use)
	if err := file.unchanged(r.store.Stat(ctx, file.Path)); err != nil {
		return err
	}
	switch {
	case err == nil || s.failure == nil && problem.Is(err):
		return err
	case s.failure != nil:
		return fmt.Errorf("reading %s: %w", file.Path, s.failure)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fault(file.Path, "the file is cut short", damagedRemedy)
	}
	return fault(file.Path, fmt.Sprintf("the file is damaged (%v)", err), damagedRemedy)
}

// withoutPanic is needed because the libraries that decode Parquet and Arrow
// trust the lengths and offsets in a file.
func withoutPanic(s *source, use func(*source) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return use(s)
}

// Unchanged refuses files that are no longer those that were opened.
func Unchanged(ctx context.Context, store storage.Store, files []File) error {
	const atOnce = 16 // hides the latency of an object store
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for n := range files {
		group.Go(func() error {
			errs[n] = files[n].unchanged(store.Stat(ctx, files[n].Path))
			return nil
		})
	}
	_ = group.Wait()
	return joinFaults(errs)
}

// unchanged compares the file with what the store now says of it.
func (f *File) unchanged(now storage.Info, err error) error {
	const remedy = "run the job again once nothing is writing to the data"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &problem.Problem{File: f.Path, Local: true, Cause: "the file has gone since the run began, or this worker cannot see it",
			Remedy: remedy + " and every worker has it under this path"}
	case err != nil:
		return err
	case now.Size != f.Size || now.Version != f.Version:
		return &problem.Problem{File: f.Path, Local: true, Cause: "the file changed during the run", Remedy: remedy}
	}
	return nil
}

func fault(path, cause, remedy string) error {
	return &problem.Problem{File: path, Cause: cause, Remedy: remedy}
}

// joinFaults returns the first error that is no problem, or else all problems.
func joinFaults(errs []error) error {
	var all problem.List
	for _, err := range errs {
		if err == nil {
			continue
		}
		list, ok := problem.As(err)
		if !ok {
			return err
		}
		all.Merge(list)
	}
	return all.Err()
}

// Typed data above wholeChecksumSize are not read only for a checksum. That of
// a file's ends covers its footer, with the size and range of every column.
const (
	wholeChecksumSize = 256 << 20
	checksumEnds      = 256 << 10
)

func checksum(s *source, whole bool) (string, error) {
	size := s.file.Size
	kind, content := "xxh3", io.Reader(io.NewSectionReader(s, 0, size))
	if !whole && size > 2*checksumEnds {
		kind = "xxh3-ends"
		content = io.MultiReader(io.NewSectionReader(s, 0, checksumEnds), io.NewSectionReader(s, size-checksumEnds, checksumEnds))
	}
	hash := xxh3.New()
	_, err := io.CopyBuffer(hash, content, make([]byte, min(size+1, readSize(s.file))))
	return formatChecksum(kind, hash), err
}

func formatChecksum(kind string, hash *xxh3.Hasher) string {
	return fmt.Sprintf("%s:%016x", kind, hash.Sum64())
}

// readSize is how much of a file is read at a time: what the processor's cache
// holds, or what is worth a request.
func readSize(file *File) int64 {
	if storage.IsS3(file.Path) {
		return 8 << 20
	}
	return 128 << 10
}
