package arrowio

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/messages"
)

// An arrowFile is the list of messages in a file or stream of Arrow IPC.
type arrowFile struct {
	stream   bool
	setup    []message // the dictionaries, after a stream's schema
	batches  []message
	starts   []int64 // the first row of each batch, and the number of rows
	parser   messages.Parser
	decoders sync.Pool
}

type message struct {
	offset, size int64
	messages.Message
}

// continuation comes before the size of a message.
const continuation = 0xffffffff

func (r *Reader) arrowFile(s *source) (*arrowFile, error) {
	return r.arrows.Get(s.file.part(0), func() (*arrowFile, error) {
		start, err := s.read(0, int64(len(arrowMagic)))
		if err != nil {
			return nil, err
		}
		file := &arrowFile{stream: string(start) != arrowMagic, starts: []int64{0}}
		if file.stream {
			return file, file.listStream(s)
		}
		return file, file.listFile(s)
	})
}

// listStream needs the stream's end mark: without it, batches may be missing.
func (f *arrowFile) listStream(s *source) error {
	for offset := int64(0); ; {
		m, err := f.readMessage(s, offset)
		if err != nil || m.size == 0 {
			return err
		}
		f.add(m)
		offset += m.size
	}
}

func (f *arrowFile) listFile(s *source) error {
	const tailSize = int64(4 + len(arrowMagic))
	tail, err := s.read(s.file.Size-tailSize, tailSize)
	if err != nil || string(tail[4:]) != arrowMagic {
		return io.ErrUnexpectedEOF
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	data, err := s.read(s.file.Size-tailSize-size, size)
	if err != nil {
		return err
	}
	offsets, err := f.parser.Footer(data)
	if err != nil {
		return err
	}
	for _, offset := range offsets {
		m, err := f.readMessage(s, offset)
		if err != nil {
			return err
		}
		f.add(m)
	}
	return nil
}

func (f *arrowFile) add(m message) {
	if m.IsBatch {
		f.starts = append(f.starts, f.starts[len(f.batches)]+m.Rows)
		f.batches = append(f.batches, m)
	} else {
		f.setup = append(f.setup, m)
	}
}

// readMessage describes the message at an offset. The end mark has no size.
func (f *arrowFile) readMessage(s *source, offset int64) (message, error) {
	prefix, err := s.read(offset, 8)
	if err != nil {
		return message{}, err
	}
	start, size := offset+8, int64(binary.LittleEndian.Uint32(prefix[4:]))
	if first := binary.LittleEndian.Uint32(prefix); first != continuation { // before Arrow 0.15
		start, size = offset+4, int64(first)
	}
	data, err := s.read(start, size)
	if err != nil || size == 0 {
		return message{}, err
	}
	parsed, err := f.parser.Message(data)
	switch {
	case err != nil:
		return message{}, err
	case parsed.BodySize > s.file.Size-start-size:
		return message{}, io.ErrUnexpectedEOF
	case parsed.Rows > expansionLimit(s.file.Size):
		return message{}, errors.New("a batch has an impossible length")
	}
	return message{offset, start + size + parsed.BodySize - offset, parsed}, nil
}
