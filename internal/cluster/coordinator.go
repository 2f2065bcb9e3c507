package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/thetagrid/thetagrid/internal/cluster/broker"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Access holds NATS credentials and TLS files.
type Access = broker.Access

// Config says where a coordinator finds its broker and its workers. With neither
// URL nor Listen, both run in this process and no port is opened.
type Config struct {
	URL    string // of an existing server with JetStream
	Listen string // host:port on which to run a server for outside workers
	Access Access
	Folder string // the embedded server's own; it may be on S3, or empty for a temporary one

	Workers int           // to wait for before the first pass
	Threads int           // of the worker in this process; 0 for all
	Wait    time.Duration // how long to go without a broker or a worker; 0 for 5 minutes
	Timeout time.Duration // the silence after which a party counts as gone; 0 for 10 seconds
	Log     *slog.Logger
}

const (
	shortestTimeout = 100 * time.Millisecond
	longestTimeout  = leaseLife / 2
)

// A Coordinator runs one job.
type Coordinator struct {
	config Config
	cancel context.CancelFunc
	job    atomic.Pointer[Job]

	ready    chan struct{} // closed once the fields below are set
	err      error
	embedded *broker.Embedded
	conn     *nats.Conn
	depot    *depot
	queue    queue
	worker   *Worker
}

// Connect returns at once, and starts or dials the broker while the caller opens
// the data. The service is for the worker in this process, if there is one.
func Connect(ctx context.Context, config Config, service Service) (*Coordinator, error) {
	config.Wait = cmp.Or(config.Wait, 5*time.Minute)
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.inProcess() || config.Workers < 1 {
		config.Workers = 1
	}
	if config.Timeout < shortestTimeout || config.Timeout > longestTimeout {
		return nil, problem.New(fmt.Sprintf("nats.timeout is %v", config.Timeout), fmt.Sprintf("keep it between %v and %v", shortestTimeout, longestTimeout))
	}
	if err := config.embedding().Check(); err != nil {
		return nil, err
	}
	c := &Coordinator{config: config, ready: make(chan struct{})}
	ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		defer close(c.ready)
		c.err = c.start(ctx, service)
	}()
	return c, nil
}

func (c Config) inProcess() bool     { return c.URL == "" && c.Listen == "" }
func (c Config) beat() time.Duration { return c.Timeout / beats }

func (c Config) embedding() broker.Settings {
	return broker.Settings{Listen: c.Listen, Access: c.Access, Folder: c.Folder}
}

func (c *Coordinator) start(ctx context.Context, service Service) (err error) {
	c.queue = queue{storage: jetstream.FileStorage, timeout: c.config.Timeout} // servers often allow no other
	if c.config.URL != "" {
		dialing, cancel := context.WithTimeoutCause(ctx, c.config.Wait, c.waitedInVain())
		defer cancel()
		c.conn, err = broker.Dial(dialing, c.config.URL, c.config.Access, c.config.Log)
	} else if c.embedded, err = broker.Embed(c.config.embedding(), c.config.Log); err == nil {
		c.conn, c.queue.storage = c.embedded.Conn, jetstream.MemoryStorage
	}
	if err != nil {
		return err
	}
	if c.queue.js, err = jetstream.New(c.conn); err != nil {
		return err
	}
	if c.depot, err = openDepot(c.conn); err != nil {
		return err
	}
	if c.config.inProcess() {
		c.worker = NewWorker(WorkerConfig{Threads: c.config.Threads}, service)
		if err := c.worker.attach(c.depot); err != nil {
			return err
		}
	}
	return c.persist(ctx, c.queue.prepare)
}

func (c *Coordinator) waitedInVain() error {
	return fmt.Errorf("gave up after %v (nats.wait)", c.config.Wait)
}

// briefly bounds an exchange with JetStream, whose answer may be lost.
func (c *Coordinator) briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(c.config.Timeout/2, 2*time.Second))
}

func (c *Coordinator) attempt(ctx context.Context, exchange func(context.Context) error) error {
	ctx, cancel := c.briefly(ctx)
	defer cancel()
	return exchange(ctx)
}

// persist repeats an exchange at every beat, for as long as a broker may be away.
func (c *Coordinator) persist(ctx context.Context, exchange func(context.Context) error) error {
	for start, first := time.Now(), true; ; first = false {
		err := c.attempt(ctx, exchange)
		switch {
		case err == nil, errors.Is(err, broker.ErrBusy):
			return err
		case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
			return problem.New("the NATS account may not use JetStream", "enable JetStream for it")
		case time.Since(start) > c.config.Wait && !errors.Is(err, errLeased):
			return fmt.Errorf("JetStream does not answer: %w; %w", err, c.waitedInVain())
		case first && errors.Is(err, errLeased):
			c.config.Log.Info("waiting: " + err.Error())
		case first && ctx.Err() == nil:
			c.config.Log.Info("waiting: JetStream does not answer: " + err.Error())
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(c.config.beat()):
		}
	}
}

// Close ends the job, and all that Connect started. Unless the job is finished,
// its checkpoint stays for the next run.
func (c *Coordinator) Close() {
	c.cancel()
	<-c.ready
	job := c.job.Load()
	if job != nil {
		job.end()
	}
	if c.worker != nil {
		c.worker.detach()
	}
	switch {
	case c.embedded == nil && c.conn != nil:
		c.conn.Close()
	case c.embedded != nil && job == nil:
		c.embedded.Close(c.embedded.Inherited())
	case c.embedded != nil:
		c.embedded.Close(!job.finished && (c.embedded.Inherited() || job.checkpoint.exists()))
	}
}

// Status is a coordinator's state, for monitoring.
type Status struct {
	Progress
	Traffic
	Passes      int // begun
	WorkersLost int
}

// Traffic is the state of a connection to the broker.
type Traffic struct {
	Connected      bool
	Sent, Received uint64 // bytes
}

func trafficOf(conn *nats.Conn) Traffic {
	if conn == nil {
		return Traffic{}
	}
	statistics := conn.Stats()
	return Traffic{Connected: conn.IsConnected(), Sent: statistics.OutBytes, Received: statistics.InBytes}
}

// Status may be called at any time, from any goroutine.
func (c *Coordinator) Status() Status {
	j := c.job.Load()
	if j == nil {
		return Status{}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return Status{Progress: j.progress(), Traffic: trafficOf(c.conn), Passes: j.pass.number, WorkersLost: j.roster.lost}
}
