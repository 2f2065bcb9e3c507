package arrowio

import "io"

type (
	arrowFile  struct{}
	arrowBatch struct{}
)

func (r *Reader) describeArrow(s *source) error                     { return notYet(s.file) }
func (r *Reader) readArrow(s *source, _ Chunk, _ []target) error    { return notYet(s.file) }
func openSheet(_ io.ReaderAt, f *File, _ string) (io.Reader, error) { return nil, notYet(f) }
func notYet(f *File) error                                          { return fault(f.Path, "this format is not read yet", "use CSV") }
