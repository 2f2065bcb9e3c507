package arrowio

import (
	"io"
	"sync"
)

// maxPassed is how many bytes of the chunks that it passed a stream keeps.
const maxPassed = 64 << 20

// A textStream serves the chunks of a text that can only be read from its
// start. It keeps the chunks that it has just passed, for threads that are
// behind, and starts again only for a chunk from before those.
type textStream struct {
	mutex  sync.Mutex
	relay  // to the source of the goroutine that holds the mutex
	text   io.Reader
	offset int64
	passed map[int][]byte // by chunk
}

// unpack returns the text of a chunk of a packed file.
func (r *Reader) unpack(s *source, data *Dataset, chunk int) ([]byte, error) {
	t, _ := r.streams.Get(s.file.part(0), func() (*textStream, error) { return &textStream{passed: map[int][]byte{}}, nil })
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if _, ok := t.passed[chunk]; !ok {
		t.source = s
		if err := t.advance(data, chunk); err != nil {
			t.text = nil
			return nil, err
		}
	}
	content := t.passed[chunk]
	delete(t.passed, chunk)
	return content, nil
}

// advance reads to the end of a chunk.
func (t *textStream) advance(data *Dataset, chunk int) error {
	goal := data.Chunks[chunk]
	if t.text == nil || t.offset > goal.Start {
		text, err := openText(t, t.source.file, data.Options)
		if err != nil {
			return err
		}
		t.text, t.offset = text, 0
	}
	near := func(c Chunk) bool {
		return c.File == goal.File && max(goal.Start-c.Start, c.Start-goal.Start) <= maxPassed
	}
	for kept := range t.passed {
		if !near(data.Chunks[kept]) {
			delete(t.passed, kept)
		}
	}
	first := chunk
	for first > 0 && near(data.Chunks[first-1]) && data.Chunks[first-1].Start >= t.offset {
		first--
	}
	for n := first; n <= chunk; n++ {
		c := data.Chunks[n]
		if _, err := io.CopyN(io.Discard, t.text, c.Start-t.offset); err != nil {
			return err
		}
		content := make([]byte, c.End-c.Start)
		if _, err := io.ReadFull(t.text, content); err != nil {
			return err
		}
		t.passed[n], t.offset = content, c.End
	}
	return nil
}
