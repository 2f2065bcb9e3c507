package arrowio

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	flatbuffers "github.com/google/flatbuffers/go"
)

// An arrowFile is the list of messages in a file or stream of Arrow IPC. The
// library gives a batch's length only by decoding it, so the list is made here.
type arrowFile struct {
	stream   bool
	setup    []message // a stream's schema and dictionaries
	batches  []message
	starts   []int64 // the first row of each batch, and the number of rows
	decoders sync.Pool
}

type message struct {
	offset, size int64
	batch        bool
	rows         int64
}

// Slots in the tables of Message.fbs and File.fbs, and other facts of them.
const (
	messageKindSlot   = 6
	messageHeaderSlot = 8
	messageBodySlot   = 10
	batchLengthSlot   = 4
	footerBatchesSlot = 10
	recordBatchKind   = 3
	blockSize         = 24
	continuation      = 0xffffffff
)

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
		m, err := readMessage(s, offset)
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
	footer := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	blocks := flatbuffers.UOffsetT(footer.Offset(footerBatchesSlot))
	for n := 0; blocks != 0 && n < footer.VectorLen(blocks); n++ {
		m, err := readMessage(s, footer.GetInt64(footer.Vector(blocks)+flatbuffers.UOffsetT(n*blockSize)))
		if err != nil {
			return err
		}
		if !m.batch {
			return errors.New("the footer lists a batch that is none")
		}
		f.add(m)
	}
	return nil
}

func (f *arrowFile) add(m message) {
	if m.batch {
		f.starts = append(f.starts, f.starts[len(f.batches)]+m.rows)
		f.batches = append(f.batches, m)
	} else {
		f.setup = append(f.setup, m)
	}
}

// readMessage describes the message at an offset. The end mark has no size.
func readMessage(s *source, offset int64) (message, error) {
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
	table := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	body := table.GetInt64Slot(messageBodySlot, 0)
	if body < 0 || body > s.file.Size-start-size {
		return message{}, io.ErrUnexpectedEOF
	}
	m := message{offset: offset, size: start + size + body - offset}
	if m.batch = table.GetByteSlot(messageKindSlot, 0) == recordBatchKind; m.batch {
		var header flatbuffers.Table
		table.Union(&header, flatbuffers.UOffsetT(table.Offset(messageHeaderSlot)))
		if m.rows = header.GetInt64Slot(batchLengthSlot, 0); m.rows < 0 || m.rows > expansionLimit(s.file.Size) {
			return message{}, errors.New("a batch has an impossible length")
		}
	}
	return m, nil
}
