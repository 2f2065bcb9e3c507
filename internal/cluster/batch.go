package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A batch is one sum, from its first shard to its verdict.
type batch struct {
	ctx    context.Context
	cancel context.CancelFunc
	task   func() (Task, error)
	began  time.Time

	running, mapped int
	sealed          bool // it takes no more shards
	offer           *offer
	body            []byte
}

// A tally is a shift's work in one pass.
type tally struct {
	launched int
	spent    time.Duration // on batches that have ended
	cold     bool
}

func (s *shift) newBatch() *batch {
	b, c, body := &batch{began: time.Now()}, s.call, s.body
	b.ctx, b.cancel = context.WithCancel(s.ctx)
	b.task = sync.OnceValues(func() (Task, error) {
		session, err := s.open(c.Manifest)
		if err != nil {
			return nil, err
		}
		request, err := s.w.depot.unpack(b.ctx, c.Request, body, s.timeout/2)
		if err != nil {
			return nil, err
		}
		return session.Start(b.ctx, request)
	})
	return b
}

// launch maps a shard into the batch, on a goroutine of its own.
func (s *shift) launch(shard int) {
	if s.batch == nil {
		s.batch = s.newBatch()
	}
	b, h := s.batch, &s.shards[shard]
	h.batched, h.running = true, true
	s.running++
	b.running++
	s.tally.launched++
	s.tally.cold = s.tally.cold || !h.cached
	threads := 1
	if slices.Contains(s.call.Suspects, shard) {
		threads = s.w.config.Threads
	}
	s.busy.Go(func() {
		met := false
		err := s.w.onThreads(b.ctx, threads, func() error {
			s.begin(shard)
			task, err := b.task()
			if err != nil {
				return err
			}
			met = true
			return task.Map(b.ctx, shard)
		})
		s.finish(b, shard, met, err)
	})
}

// onThreads runs the Service's code once the threads are free. A panic is an error of that shard alone.
func (w *Worker) onThreads(ctx context.Context, threads int, work func() error) (err error) {
	if err := w.threads.Acquire(ctx, int64(threads)); err != nil {
		return err
	}
	defer w.threads.Release(int64(threads))
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return work()
}

// begin notes that a shard has its thread. Under watch, the coordinator must know that before a crash.
func (s *shift) begin(shard int) {
	s.mu.Lock()
	s.shards[shard].began = time.Now()
	watch := s.call.Watch
	if watch {
		s.report(nil)
	}
	s.mu.Unlock()
	if watch {
		_ = s.w.conn.FlushTimeout(s.timeout / beats)
	}
}

func (s *shift) finish(b *batch, shard int, met bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := &s.shards[shard]
	h.running, h.began, h.cached = false, time.Time{}, h.cached || met
	s.running--
	b.running--
	if err == nil {
		b.mapped++
		s.w.mapped.Add(1)
	} else {
		s.fail(b, shard, err)
	}
	s.advance()
}

// fail gives up a batch, whose sum may now hold part of a shard.
func (s *shift) fail(b *batch, shard int, err error) {
	if b.ctx.Err() != nil {
		return
	}
	s.abandon()
	s.resting = true
	if errors.Is(err, errUndelivered) {
		return
	}
	s.w.failures.Add(1)
	s.w.config.Log.Warn("a shard failed", "run", s.run, "shard", shard, "cause", err)
	problems, _ := problem.As(err)
	s.report(&failure{Shard: shard, Cause: err.Error(), Problems: problems})
}

// seal offers the batch's sum.
func (s *shift) seal() {
	b := s.batch
	b.sealed = true
	shards := shardsWhere(s.shards, func(h *holding) bool { return h.batched })
	s.busy.Go(func() {
		var sum []byte
		err := s.w.onThreads(b.ctx, 1, func() error {
			task, err := b.task()
			if err == nil {
				sum, err = task.Sum()
			}
			return err
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		if err != nil {
			s.fail(b, shards[0], err)
		} else if s.batch == b {
			b.offer = &offer{Serial: int(s.w.serial.Add(1)), Shards: shards}
			b.offer.Sum, b.body = s.w.depot.pack(sum)
			s.report(nil)
		}
	})
}

// abandon ends the batch, if there is one. Its shards can then be mapped again.
func (s *shift) abandon() {
	b := s.batch
	if b == nil {
		return
	}
	s.batch = nil
	b.cancel()
	s.tally.spent += time.Since(b.began)
	if b.offer != nil {
		s.w.depot.discard(b.offer.Sum)
	}
	for shard := range s.shards {
		s.shards[shard].batched = false
	}
}

// effort takes the pace as the mean over this pass, or the age of a shard that hangs.
func (s *shift) effort() effort {
	e := effort{Busy: s.batch != nil || s.running > 0, Cold: s.tally.cold}
	if shards := s.tally.launched; shards > 0 {
		spent := s.tally.spent
		if s.batch != nil {
			spent += time.Since(s.batch.began)
		}
		e.Pace = spent * time.Duration(min(shards, s.w.config.Threads)) / time.Duration(shards)
	}
	for shard := range s.shards {
		if began := s.shards[shard].began; !began.IsZero() {
			e.Pace = max(e.Pace, time.Since(began))
		}
	}
	return e
}
