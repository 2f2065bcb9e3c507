package work

import (
	"context"
	"sync"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// A Pass maps a request over every shard and adds up the results. Request and
// Sum travel by gob, and the zero Sum is that of no shard.
type Pass[Request, Sum any] struct {
	name  string
	merge func(total *Sum, part Sum)
}

// A mapper adds one shard to a total. It is called concurrently, each time with
// another total. It may meet the same shard again, so what it writes must be the
// same each time.
type mapper[Sum any] func(ctx context.Context, s *shard, total *Sum) error

// starters holds the worker's side of every pass, by name.
var starters = map[string]func(s *session, request []byte) (cluster.Task, error){}

// declare makes a pass known to workers. prepare does what all shards share.
// The order of the calls to merge must not change one bit of the total.
func declare[Request, Sum any](name string, prepare func(*Request) mapper[Sum], merge func(*Sum, Sum)) Pass[Request, Sum] {
	starters[name] = func(s *session, data []byte) (cluster.Task, error) {
		request, err := decode[Request](data)
		if err != nil {
			return nil, err
		}
		return &task[Sum]{session: s, add: prepare(&request), merge: merge}, nil
	}
	return Pass[Request, Sum]{name: name, merge: merge}
}

// Run makes the pass, and returns the sum of all shards.
func (p Pass[Request, Sum]) Run(ctx context.Context, job *Job, request Request) (total Sum, err error) {
	message, err := appendEncoded([]byte(p.name+"\n"), &request)
	if err != nil {
		return total, err
	}
	empty := true
	err = job.Pass(ctx, message, func(data []byte) error {
		part, err := decode[Sum](data)
		switch {
		case err != nil:
		case empty:
			total, empty = part, false
		default:
			p.merge(&total, part)
		}
		return err
	})
	return total, err
}

// A task is one worker's part in a pass. It keeps a total for each thread, so
// that a shard needs no memory of its own.
type task[Sum any] struct {
	session *session
	add     mapper[Sum]
	merge   func(*Sum, Sum)

	mu   sync.Mutex
	idle []*Sum
}

var rooms = sync.Pool{New: func() any { return new(response.Room) }}

func (t *task[Sum]) Map(ctx context.Context, number int) error {
	total, s := t.take(), t.session.shard(number)
	s.room = rooms.Get().(*response.Room)
	defer func() {
		rooms.Put(s.room)
		s.room = nil
	}()
	if err := t.add(ctx, s, total); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, total)
	return nil
}

// take returns a total that no other thread is adding to.
func (t *task[Sum]) take() (total *Sum) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.idle) == 0 {
		return new(Sum)
	}
	total, t.idle = t.idle[0], t.idle[1:]
	return total
}

func (t *task[Sum]) Sum() ([]byte, error) {
	total := t.take()
	for _, part := range t.idle {
		t.merge(total, *part)
	}
	return appendEncoded(nil, total)
}
