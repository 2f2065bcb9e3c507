package cluster

import (
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A toy is a Service whose sum lists its shards, and then repeats the request.
type toy struct {
	before func(ctx context.Context, request string, shard int) error // optional

	mu       sync.Mutex
	cached   map[int]bool
	reads    int
	sessions int
}

type toySession struct {
	*toy
	inUse sync.Map
}

type toyTask struct {
	*toySession
	request []byte
	shards  []byte
}

func (t *toy) Open(_ context.Context, manifest []byte) (Session, error) {
	if !strings.HasPrefix(string(manifest), "manifest") {
		return nil, fmt.Errorf("got the manifest %.20q", manifest)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sessions++
	t.cached = map[int]bool{}
	return &toySession{toy: t}, nil
}

func (t *toy) state() (cached, reads, sessions int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.cached), t.reads, t.sessions
}

func (s *toySession) Start(_ context.Context, request []byte) (Task, error) {
	return &toyTask{toySession: s, request: request}, nil
}

func (s *toySession) Drop(shard int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.cached, shard)
}

func (s *toySession) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions--
}

func (t *toyTask) Map(ctx context.Context, shard int) error {
	if _, twice := t.inUse.LoadOrStore(shard, true); twice {
		panic("two calls on one shard at once")
	}
	defer t.inUse.Delete(shard)
	if t.before != nil {
		if err := t.before(ctx, string(t.request), shard); err != nil {
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.cached[shard] {
		t.cached[shard] = true
		t.reads++
	}
	t.shards = binary.BigEndian.AppendUint32(t.shards, uint32(shard))
	return nil
}

func (t *toyTask) Sum() ([]byte, error) { return append(t.shards, t.request...), nil }

// tryPass runs a pass, and checks that each shard of that very request counted once.
func tryPass(ctx context.Context, job *Job, request string) (sums int, err error) {
	counts := make([]int, job.spec.Shards)
	err = job.Pass(ctx, []byte(request), func(sum []byte) error {
		shards, ok := strings.CutSuffix(string(sum), request)
		if !ok {
			return fmt.Errorf("a sum of another request than %.20q", request)
		}
		for ; shards != ""; shards = shards[4:] {
			counts[binary.BigEndian.Uint32([]byte(shards[:4]))]++
		}
		sums++
		return nil
	})
	for shard, count := range counts {
		if err == nil && count != 1 {
			err = fmt.Errorf("shard %d counted %d times", shard, count)
		}
	}
	return sums, err
}

func mustPass(t testing.TB, job *Job, request string) (sums int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	sums, err := tryPass(ctx, job, request)
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

const (
	patience     = time.Minute // turns a hang into a failure
	shortTimeout = 500 * time.Millisecond
)

func testLog(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// begin starts a coordinator and its job. The returned function closes it, as does the end of the test.
func begin(t testing.TB, config Config, service Service, spec Spec) (*Job, func()) {
	t.Helper()
	job, stop, err := tryBegin(t, config, service, spec)
	if err != nil {
		t.Fatal(err)
	}
	return job, stop
}

func tryBegin(t testing.TB, config Config, service Service, spec Spec) (*Job, func(), error) {
	if config.Log == nil {
		config.Log = testLog(t)
	}
	c, err := Connect(t.Context(), config, service)
	if err != nil {
		return nil, nil, err
	}
	stop := sync.OnceFunc(c.Close)
	t.Cleanup(stop)
	if spec.Manifest == nil {
		spec.Manifest = []byte("manifest")
	}
	job, err := c.Begin(t.Context(), spec)
	return job, stop, err
}

// A testWorker serves until it is stopped, or its test ends.
type testWorker struct {
	*Worker
	stop func()
}

func startWorker(t testing.TB, config WorkerConfig, service Service) testWorker {
	config.Log = testLog(t)
	w := NewWorker(config, service)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := w.Serve(ctx); err != nil {
			t.Error(err)
		}
	})
	stop := func() { cancel(); serving.Wait() }
	t.Cleanup(stop)
	return testWorker{w, stop}
}

// crash cuts a worker off for good, without a word to anyone.
func (w testWorker) crash() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conn.Close()
}

// startServer runs a NATS server on loopback; port -1 picks a free one.
func startServer(t testing.TB, options server.Options) *server.Server {
	t.Helper()
	options.Host, options.JetStream, options.NoSigs = "127.0.0.1", true, true
	if options.StoreDir == "" {
		options.StoreDir = t.TempDir()
	}
	if options.Port == 0 {
		options.Port = -1
	}
	s, err := server.NewServer(&options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if s.Addr() == nil {
		t.Fatal("the server does not listen")
	}
	return s
}

func BenchmarkInProcess(b *testing.B) {
	var untilMap, passes, closing time.Duration
	const rounds = 10
	for b.Loop() {
		start := time.Now()
		var first atomic.Int64
		service := &toy{before: func(context.Context, string, int) error {
			first.CompareAndSwap(0, int64(time.Since(start)))
			return nil
		}}
		job, stop := begin(b, Config{Folder: b.TempDir()}, service, Spec{Shards: 8})
		mustPass(b, job, "first")
		untilMap += time.Duration(first.Load())
		start2 := time.Now()
		for range rounds {
			mustPass(b, job, strings.Repeat("r", 2000))
			job.Checkpoint(make([]byte, 8000))
		}
		passes += time.Since(start2) / rounds
		start2 = time.Now()
		job.Finish()
		stop()
		closing += time.Since(start2)
	}
	for unit, total := range map[string]time.Duration{"µs/start": untilMap, "µs/pass": passes, "µs/close": closing} {
		b.ReportMetric(float64(total.Microseconds())/float64(b.N), unit)
	}
}
