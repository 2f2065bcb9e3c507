package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Spec describes a job.
type Spec struct {
	Name        string // no two coordinators run the same name at once
	Fingerprint string // a checkpoint is restored only under the same name and fingerprint
	Manifest    []byte // for Service.Open
	Shards      int

	Describe func(shard int) string // optional: names a shard in an error
	Progress func(Progress)         // optional: called from within Pass
}

// Progress is how far a pass has come.
type Progress struct {
	Done, Shards int
	Workers      int
}

// A Job is a series of passes over the same shards. Its methods are for one goroutine.
type Job struct {
	c          *Coordinator
	spec       Spec
	log        *slog.Logger
	key, run   string
	manifest   parcel
	lease      *lease // nil where a file lock does its work
	checkpoint *checkpoint
	finished   bool

	stop          context.CancelFunc
	background    sync.WaitGroup
	subscriptions []*nats.Subscription
	reshared      chan struct{}

	mu      sync.Mutex
	deal    string
	roster  roster
	pass    *pass // the latest, open or not
	trouble error // of the last exchange with JetStream
	ousted  error // another coordinator has the lease
	over    bool
}

// Begin waits for the broker, takes the job's lock or lease, and offers its shards to the workers.
func (c *Coordinator) Begin(ctx context.Context, spec Spec) (*Job, error) {
	if spec.Shards > maxShards {
		return nil, problem.New(fmt.Sprintf("the data makes %d shards, and the limit is %d", spec.Shards, maxShards), "join small files into larger ones")
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.ready:
	}
	if c.err != nil {
		return nil, c.err
	}
	j := c.newJob(spec)
	if j.lease != nil {
		if err := c.persist(ctx, j.lease.take); err != nil {
			return nil, err
		}
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	j.stop = stop
	c.job.Store(j)
	if err := j.listen(); err != nil {
		return nil, err
	}
	j.announce(callSubject) // workers sign on while the tickets are dealt
	if err := c.persist(ctx, j.tendQueue); err != nil {
		return nil, err
	}
	j.background.Go(func() { j.keepTime(background) })
	j.background.Go(func() { j.keepJetStream(background) })
	j.background.Go(func() { j.keepCheckpoint(background) })
	return j, nil
}

func (c *Coordinator) newJob(spec Spec) *Job {
	j := &Job{
		c: c, spec: spec, log: c.config.Log, key: digest(spec.Name), run: newID(),
		manifest: c.depot.shelve(spec.Manifest), reshared: make(chan struct{}, 1), pass: &pass{},
		roster: newRoster(c.config, spec.Shards),
	}
	j.checkpoint = &checkpoint{
		js: c.queue.js, name: j.key, fingerprint: digest(spec.Fingerprint), log: j.log, changed: make(chan struct{}, 1),
	}
	if c.embedded == nil {
		j.lease = &lease{js: c.queue.js, key: j.key, me: holder{j.run, processName(), c.config.Timeout}}
	}
	return j
}

// digest makes any text safe in a subject.
func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

func (j *Job) listen() error {
	for subject, handler := range map[string]nats.MsgHandler{
		reportSubject(j.run): j.hear,
		helloSubject:         func(msg *nats.Msg) { j.announce(msg.Reply) },
	} {
		subscription, err := j.c.conn.Subscribe(subject, handler)
		if err != nil {
			return err
		}
		j.subscriptions = append(j.subscriptions, subscription)
	}
	return nil
}

func (j *Job) announce(subject string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.call(subject, false)
}

// call sends the job's state. The lock is held, so that calls leave in order.
func (j *Job) call(subject string, beat bool) {
	if j.ousted != nil && !j.over {
		return
	}
	p := j.pass
	send(j.c.conn, subject, call{
		header: newHeader(j.run, ""),
		Job:    j.key, Timeout: j.c.config.Timeout, Wait: j.c.config.Wait, Shards: j.spec.Shards, Manifest: j.manifest,
		Deal: j.deal, Shares: j.roster.shares(), Beat: beat, Over: j.over,
		Pass: p.number, Request: p.request, Missing: p.missing(), Watch: p.watch, Suspects: p.suspects(),
	}, p.body)
}

// Checkpoint saves the state in the background. The caller must not change it afterwards.
func (j *Job) Checkpoint(state []byte) { j.checkpoint.set(state) }

// Restore returns the last checkpoint of an unfinished run of this job, or nil.
func (j *Job) Restore(ctx context.Context) (state []byte, err error) {
	if j.c.embedded != nil && !j.c.embedded.Inherited() {
		return nil, nil
	}
	err = j.c.persist(ctx, func(ctx context.Context) error {
		state, err = j.checkpoint.load(ctx)
		return err
	})
	return state, err
}

// Confirm returns an error unless the job is still this coordinator's. Ask before publishing results.
func (j *Job) Confirm(ctx context.Context) error {
	j.mu.Lock()
	ousted := j.ousted
	j.mu.Unlock()
	if ousted != nil || j.lease == nil {
		return ousted
	}
	return j.c.persist(ctx, j.lease.renew)
}

// Finish says that there is nothing to resume, so that Close discards the checkpoint.
func (j *Job) Finish() { j.finished = true }

// end releases the workers, and clears up as much as the broker allows within a moment.
func (j *Job) end() {
	j.stop()
	j.background.Wait()
	j.mu.Lock()
	j.over = true
	j.call(callSubject, false)
	ours := j.ousted == nil
	j.mu.Unlock()
	for _, subscription := range j.subscriptions {
		_ = subscription.Unsubscribe()
	}
	ctx, cancel := j.c.briefly(context.Background())
	defer cancel()
	if ours && !j.finished {
		j.checkpoint.save(ctx)
	}
	if !j.c.config.inProcess() {
		j.c.queue.withdraw(ctx, j.deal) // its answer also shows that the last call has gone out
	}
	if ours && j.lease != nil {
		if j.finished {
			j.checkpoint.discard(ctx)
		}
		j.lease.release(ctx)
	}
}
