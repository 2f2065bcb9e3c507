package cluster

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/thetagrid/thetagrid/internal/cluster/broker"
)

// WorkerConfig says where a worker finds its broker.
type WorkerConfig struct {
	URL     string
	Access  Access
	Threads int // shards mapped at once, over all jobs; 0 for as many as the process may use cores
	Log     *slog.Logger
}

// A Worker serves every job that calls on its broker.
type Worker struct {
	config  WorkerConfig
	service Service
	name    string
	threads *semaphore.Weighted

	serial           atomic.Int64 // of offers
	mapped, failures atomic.Uint64
	closing          sync.WaitGroup // shifts whose sessions are not closed yet

	mu       sync.Mutex
	conn     *nats.Conn
	js       jetstream.JetStream
	depot    *depot
	shifts   map[string]*shift // by run
	refused  string            // the last run that was foreign
	detached bool
}

// NewWorker returns a worker that is not connected yet.
func NewWorker(config WorkerConfig, service Service) *Worker {
	config.Threads = cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Worker{
		config: config, service: service, name: processName() + "/" + newID()[:4],
		threads: semaphore.NewWeighted(int64(config.Threads)), shifts: map[string]*shift{},
	}
}

// Serve waits for the broker and works until ctx ends. It then hands its shards back, and returns nil.
func (w *Worker) Serve(ctx context.Context) error {
	conn, err := broker.Dial(ctx, w.config.URL, w.config.Access, w.config.Log)
	if err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return err
	}
	defer conn.Close()
	depot, err := openDepot(conn)
	if err != nil {
		return err
	}
	if err := w.attach(depot); err != nil {
		return err
	}
	w.config.Log.Info("ready", "worker", w.name, "threads", w.config.Threads, "version", ownVersion())
	<-ctx.Done()
	w.detach()
	_ = conn.FlushTimeout(time.Second) // or else the tickets lapse
	return nil
}

// attach starts to listen on the depot's connection.
func (w *Worker) attach(depot *depot) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	conn := depot.conn
	w.conn, w.depot = conn, depot
	if w.js, err = jetstream.New(conn); err != nil {
		return err
	}
	inbox := conn.NewInbox()
	for subject, handler := range map[string]nats.MsgHandler{
		callSubject: w.hearCall, inbox: w.hearCall, verdictSubject(w.name): w.hearVerdict,
	} {
		if _, err := conn.Subscribe(subject, handler); err != nil {
			return err
		}
	}
	hello := func(*nats.Conn) { _ = conn.PublishRequest(helloSubject, inbox, nil) } // only saves a beat
	logReturn := conn.ReconnectHandler()
	conn.SetReconnectHandler(func(*nats.Conn) { logReturn(conn); hello(conn) })
	hello(conn)
	return nil
}

// detach leaves every job, and waits until their sessions are closed.
func (w *Worker) detach() {
	w.mu.Lock()
	w.detached = true
	for _, s := range w.shifts {
		s.resign()
		w.dismiss(s, "the worker is stopping")
	}
	w.mu.Unlock()
	w.closing.Wait()
}

func (w *Worker) hearCall(msg *nats.Msg) {
	c, body, err := receive[call](msg)
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.shifts[c.Run]
	switch {
	case w.detached:
	case c.foreign():
		w.refuse(c.header)
	case err != nil, c.Timeout < shortestTimeout, c.Shards < 0, c.Shards > maxShards, !c.Missing.within(c.Shards):
	case c.Over && s != nil:
		w.dismiss(s, "it is over")
	case s != nil:
		s.hear(c, body)
	case !c.Over:
		w.engage(c).hear(c, body)
	}
}

// refuse tells a coordinator of another protocol or version who we are.
func (w *Worker) refuse(h header) {
	if w.refused != h.Run {
		w.refused = h.Run
		w.config.Log.Warn("cannot serve a coordinator of another protocol or version",
			"its_protocol", h.Protocol, "protocol", protocol, "its_version", h.Version, "version", ownVersion())
	}
	send(w.conn, reportSubject(h.Run), report{header: w.header(h.Run)}, nil)
}

func (w *Worker) header(run string) header { return newHeader(run, w.name) }

func (w *Worker) engage(c call) *shift {
	for _, earlier := range w.shifts {
		if earlier.job == c.Job {
			w.dismiss(earlier, "it has been started again")
		}
	}
	s := newShift(w, c)
	w.shifts[c.Run] = s
	w.closing.Add(1)
	go w.outlive(s)
	w.config.Log.Info("joined a job", "run", c.Run, "shards", c.Shards)
	return s
}

// outlive waits for a shift to end, which it does if its coordinator falls silent, and frees what it held.
func (w *Worker) outlive(s *shift) {
	defer w.closing.Done()
	beat := s.timeout / beats
	for pause(s.ctx, beat, nil) {
		silent, limit := &s.silent, int64(2*beats)
		if !w.conn.IsConnected() { // the coordinator may be waiting for the broker too, or have been the broker
			silent, limit = &s.cutOff, limit+int64(s.wait/beat)
		}
		if silent.Add(1) > limit {
			w.mu.Lock()
			w.dismiss(s, "its coordinator is gone")
			w.mu.Unlock()
		}
	}
	s.close()
}

func (w *Worker) dismiss(s *shift, reason string) {
	if w.shifts[s.run] == s {
		delete(w.shifts, s.run)
		s.cancel()
		w.config.Log.Info("left a job: "+reason, "run", s.run)
	}
}

func (w *Worker) hearVerdict(msg *nats.Msg) {
	v, _, err := receive[verdict](msg)
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.shifts[v.Run]; s != nil && err == nil {
		s.settle(v)
	}
}

// WorkerStatus is a worker's state, for monitoring.
type WorkerStatus struct {
	Traffic
	Jobs, Shards     int // held now
	Mapped, Failures uint64
}

// Status may be called at any time, from any goroutine.
func (w *Worker) Status() WorkerStatus {
	w.mu.Lock()
	defer w.mu.Unlock()
	status := WorkerStatus{Traffic: trafficOf(w.conn), Jobs: len(w.shifts), Mapped: w.mapped.Load(), Failures: w.failures.Load()}
	for _, s := range w.shifts {
		s.mu.Lock()
		status.Shards += s.held
		s.mu.Unlock()
	}
	return status
}
