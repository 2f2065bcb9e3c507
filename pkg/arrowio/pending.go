package arrowio

import "io"

const parquetTail = 8

type (
	parquetFile struct{}
	rowGroup    struct{}
	arrowFile   struct{}
	arrowBatch  struct{}
)

func (r *Reader) describeParquet(s *source) error                   { return notYet(s.file) }
func (r *Reader) readParquet(s *source, _ Chunk, _ []target) error  { return notYet(s.file) }
func (r *Reader) describeArrow(s *source) error                     { return notYet(s.file) }
func (r *Reader) readArrow(s *source, _ Chunk, _ []target) error    { return notYet(s.file) }
func openSheet(_ io.ReaderAt, f *File, _ string) (io.Reader, error) { return nil, notYet(f) }
func notYet(f *File) error                                          { return fault(f.Path, "this format is not read yet", "use CSV") }
