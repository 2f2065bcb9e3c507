package work

import (
	"context"
	"sync/atomic"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A budget is the memory that is left for one form of shards. It evicts nothing:
// a pass visits every shard in turn, so those that came first are as good as any.
type budget struct{ left atomic.Int64 }

func (b *budget) take(bytes int64) bool {
	if b.left.Add(-bytes) < 0 {
		b.give(bytes)
		return false
	}
	return true
}

func (b *budget) give(bytes int64) { b.left.Add(bytes) }

// A shard gives a pass its examinees in the form that it needs. What the budget
// allows stays in memory. A raw form that does not is spilled to the job's
// folder, and a packed form is made again from the raw one.
type shard struct {
	*session
	number int
	room   *response.Room // lent while the shard is being mapped

	keptRaw    *response.Raw
	spilled    bool
	keptPacked *estep.Patterns
	packedFor  uint64 // the digest of its view
}

// raw returns the shard as it was read.
func (s *shard) raw(ctx context.Context) (*response.Raw, error) {
	if s.keptRaw != nil {
		return s.keptRaw, nil
	}
	if s.spilled {
		return s.unspill(ctx)
	}
	raw, err := s.reader.Load(ctx, s.number)
	if err != nil {
		return nil, err
	}
	if s.service.raw.take(raw.Size()) {
		s.keptRaw = raw
		return raw, nil
	}
	return raw, s.spill(ctx, raw)
}

func (s *shard) spill(ctx context.Context, raw *response.Raw) error {
	data, err := raw.MarshalBinary()
	if err == nil {
		err = storage.WriteFile(ctx, s.service.store, s.manifest.part("spilled", s.number), data)
	}
	s.spilled = err == nil
	return err
}

func (s *shard) unspill(ctx context.Context) (*response.Raw, error) {
	data, err := storage.ReadFile(ctx, s.service.store, s.manifest.part("spilled", s.number))
	if err != nil {
		s.spilled = false // another try reads the data again
		return nil, err
	}
	raw := new(response.Raw)
	return raw, raw.UnmarshalBinary(data)
}

// answers returns the shard's answers under a view, and the raw form that they came from.
// The answers hold until the mapper returns, or asks for answers or patterns again.
func (s *shard) answers(ctx context.Context, view *View) (*answer.Shard, *response.Raw, error) {
	coding, err := view.coding()
	if err != nil {
		return nil, nil, err
	}
	raw, err := s.raw(ctx)
	if err != nil {
		return nil, nil, err
	}
	return raw.CodeIn(s.room, coding), raw, nil
}

// patterns returns the shard's answers packed for the E-step. A view must always
// come with the same layout.
func (s *shard) patterns(ctx context.Context, view *View, layout estep.Layout) (*estep.Patterns, error) {
	if s.keptPacked != nil && s.packedFor == view.Digest {
		return s.keptPacked, nil
	}
	s.freePacked()
	answers, _, err := s.answers(ctx, view)
	if err != nil {
		return nil, err
	}
	patterns := estep.Pack(answers, layout)
	if s.service.packed.take(int64(patterns.Bytes())) {
		s.keptPacked, s.packedFor = patterns, view.Digest
	}
	return patterns, nil
}

func (s *shard) freePacked() {
	if s.keptPacked != nil {
		s.service.packed.give(int64(s.keptPacked.Bytes()))
		s.keptPacked = nil
	}
}

func (s *shard) free() {
	s.freePacked()
	if s.keptRaw != nil {
		s.service.raw.give(s.keptRaw.Size())
		s.keptRaw = nil
	}
}
