package arrowio

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// An arrowDecoder is the library's reader of one file, with the dictionaries
// that it has read. Each goroutine borrows one, so batches decode side by side.
type arrowDecoder struct {
	relay
	memory boundedMemory
	schema *arrow.Schema

	file *ipc.FileReader

	stream *ipc.Reader
	input  struct{ io.Reader } // the messages that stream is to read next
	setup  int                 // how many of the stream's setup messages it has had
}

func newArrowDecoder(s *source, f *arrowFile) (d *arrowDecoder, err error) {
	d = &arrowDecoder{relay: relay{s}, memory: boundedMemory{left: expansionLimit(s.file.Size)}}
	options := []ipc.Option{ipc.WithAllocator(&d.memory), ipc.WithMetadataSizeLimit(s.file.Size), ipc.WithBodySizeLimit(s.file.Size)}
	if !f.stream {
		if d.file, err = ipc.NewFileReader(io.NewSectionReader(d, 0, s.file.Size), options...); err == nil {
			d.schema = d.file.Schema()
		}
		return d, err
	}
	if len(f.setup) == 0 {
		return nil, errors.New("the stream has no schema")
	}
	d.input.Reader, d.setup = d.section(f.setup[0]), 1
	if d.stream, err = ipc.NewReader(&d.input, options...); err == nil {
		d.schema = d.stream.Schema()
	}
	return d, err
}

func (d *arrowDecoder) section(m message) io.Reader { return io.NewSectionReader(d, m.offset, m.size) }

// decode returns one batch of the file.
func (f *arrowFile) decode(s *source, n int) (arrow.RecordBatch, error) {
	d, _ := f.decoders.Get().(*arrowDecoder)
	// A stream may replace a dictionary, so a decoder cannot go back past one.
	if d == nil || f.stream && f.setup[d.setup-1].offset > f.batches[n].offset {
		var err error
		if d, err = newArrowDecoder(s, f); err != nil {
			return nil, err
		}
	}
	d.source, d.memory.left = s, expansionLimit(s.file.Size)
	batch, err := d.decode(f, n)
	if err == nil {
		f.decoders.Put(d)
	}
	return batch, err
}

func (d *arrowDecoder) decode(f *arrowFile, n int) (arrow.RecordBatch, error) {
	if !f.stream {
		return d.file.RecordBatchAt(n)
	}
	var messages []io.Reader
	for ; d.setup < len(f.setup) && f.setup[d.setup].offset < f.batches[n].offset; d.setup++ {
		messages = append(messages, d.section(f.setup[d.setup]))
	}
	d.input.Reader = io.MultiReader(append(messages, d.section(f.batches[n]))...)
	batch, err := d.stream.Read()
	if err == nil {
		batch.Retain() // the garbage collector frees it, not the next Read
	}
	return batch, err
}

// boundedMemory stops a batch whose buffers claim to unpack to a huge size.
// An allocator has no way to refuse but to panic.
type boundedMemory struct {
	memory.GoAllocator
	left int64
}

func (m *boundedMemory) Allocate(size int) []byte {
	if m.left -= int64(size); m.left < 0 || size < 0 {
		panic("a batch unpacks to an implausible size")
	}
	return m.GoAllocator.Allocate(size)
}

func (m *boundedMemory) Reallocate(size int, old []byte) []byte {
	grown := m.Allocate(size)
	copy(grown, old)
	return grown
}

func (r *Reader) describeArrow(s *source) error {
	file, err := r.arrowFile(s)
	if err != nil {
		return err
	}
	decoder, err := newArrowDecoder(s, file)
	if err != nil {
		return err
	}
	s.file.Rows = file.starts[len(file.batches)]
	for n, field := range decoder.schema.Fields() {
		s.file.addTypedColumn(field.Name, n)
	}
	return nil
}

// readArrow hands the cells of a chunk to the targets.
func (r *Reader) readArrow(s *source, c Chunk, targets []target) error {
	file, err := r.arrowFile(s)
	if err != nil {
		return err
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)
	return eachSpan(file.starts, span{from: c.Start, to: c.End}, func(n int, rows span) error {
		batch, err := r.batches.Get(s.file.part(n), func() (arrow.RecordBatch, error) { return file.decode(s, n) })
		if err != nil {
			return err
		}
		if batch.NumRows() != file.batches[n].Rows {
			return errors.New("a batch is not the one that the footer lists")
		}
		for _, t := range targets {
			if err := t.addArray(batch.Column(t.field), rows, work); errors.Is(err, errNotCells) {
				return notCells(s.file, t.name)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}
