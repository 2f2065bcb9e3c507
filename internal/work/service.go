package work

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// mostRaw caps the memory of shards in their raw form, which only a few passes
// read. The rest of the budget is for the packed form, which every iteration reads.
const mostRaw = 160 << 20

// A Service is a worker's side of every pass.
type Service struct {
	store       storage.Store
	inMemory    storage.Store
	raw, packed budget
}

// NewService returns a service that reads and writes through the store, and
// keeps up to so many bytes of shards in memory, over all jobs.
func NewService(store storage.Store, memory int64) *Service {
	s := &Service{store: store, inMemory: storage.Memory()}
	forRaw := min(memory/3, mostRaw)
	s.raw.left.Store(forRaw)
	s.packed.left.Store(memory - forRaw)
	return s
}

func (s *Service) partsOf(manifest Manifest) storage.Store {
	if manifest.InMemory {
		return s.inMemory
	}
	return s.store
}

// Open prepares for the job that the manifest describes.
func (s *Service) Open(_ context.Context, data []byte) (cluster.Session, error) {
	manifest, err := decode[Manifest](data)
	if err != nil {
		return nil, err
	}
	parts := s.partsOf(manifest)
	return &session{
		service: s, manifest: manifest, parts: parts, shards: map[int]*shard{},
		reader: response.NewReader(manifest.Plan, s.store, parts, manifest.Folder),
	}, nil
}

// A session is a worker's part in one job.
type session struct {
	service  *Service
	manifest Manifest
	parts    storage.Store
	reader   *response.Reader

	mu     sync.Mutex
	shards map[int]*shard
}

func (s *session) Start(_ context.Context, message []byte) (cluster.Task, error) {
	name, request, _ := bytes.Cut(message, []byte("\n"))
	start, known := starters[string(name)]
	if !known {
		return nil, fmt.Errorf("this worker knows no pass %.40q; give it the coordinator's version", name)
	}
	s.reader.Release() // the pass before has read what it needed
	return start(s, request)
}

func (s *session) shard(number int) *shard {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shards[number] == nil {
		s.shards[number] = &shard{session: s, number: number}
	}
	return s.shards[number]
}

func (s *session) Drop(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.shards[number]; held != nil {
		held.free()
		delete(s.shards, number)
	}
}

func (s *session) Close() {
	for number := range s.shards {
		s.Drop(number)
	}
	s.reader.Release()
}
