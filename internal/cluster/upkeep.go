package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/thetagrid/thetagrid/internal/cluster/broker"
)

// keepTime calls the workers at every beat, and whenever their shares change.
func (j *Job) keepTime(ctx context.Context) {
	ticker := time.NewTicker(j.c.config.beat())
	defer ticker.Stop()
	reshared := j.reshared
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			j.beat()
		case <-reshared:
			j.announce(callSubject)
			// Workers come in crowds, and one call does for many.
			reshared, rested = nil, time.After(10*time.Millisecond)
		case <-rested:
			reshared = j.reshared
		}
	}
}

// beat counts time in beats, so that a coordinator that was frozen or cut off blames no worker.
func (j *Job) beat() {
	j.mu.Lock()
	defer j.mu.Unlock()
	connected := j.c.conn.IsConnected()
	if connected {
		for _, lost := range j.roster.age() {
			j.mourn(lost)
		}
	}
	if j.pass.open() {
		j.roster.judge(j.pass.began, false)
		j.bide(j.obstacle(connected))
		nudge(j.pass.news)
	}
	j.call(callSubject, true)
}

// obstacle returns what keeps the pass from going on, if anything does.
func (j *Job) obstacle(connected bool) error {
	switch {
	case !connected:
		return errors.New("the broker is gone")
	case j.trouble != nil:
		return fmt.Errorf("JetStream does not answer: %w", j.trouble)
	}
	return j.roster.shortage()
}

// bide says what the pass is waiting for, and ends the wait when it has been too long.
func (j *Job) bide(obstacle error) {
	p, config := j.pass, j.c.config
	if obstacle == nil {
		p.stalled = 0
		return
	}
	if p.stalled%(3*beats) == 0 {
		j.log.Info("waiting: " + obstacle.Error())
	}
	p.stalled++
	if time.Duration(p.stalled)*config.beat() < config.Wait {
		return
	}
	if j.roster.makeDo() {
		p.stalled = 0
		return
	}
	if suspects := p.suspects(); len(suspects) > 0 {
		obstacle = fmt.Errorf("%w, and workers were lost on %s", obstacle, j.describe(suspects))
	}
	p.fail(fmt.Errorf("%w; %w", obstacle, j.c.waitedInVain()))
}

// keepJetStream renews the lease, and replaces whatever a restart of the broker has lost.
func (j *Job) keepJetStream(ctx context.Context) {
	for pause(ctx, j.c.config.beat(), nil) {
		err := j.c.attempt(ctx, func(ctx context.Context) error {
			if j.lease != nil {
				if err := j.lease.renew(ctx); err != nil {
					return err
				}
			}
			return j.tendQueue(ctx)
		})
		j.mu.Lock()
		j.trouble = err
		if errors.Is(err, broker.ErrBusy) {
			j.ousted = err
			j.pass.fail(err)
			j.stop()
		}
		j.mu.Unlock()
	}
}

// tendQueue deals the tickets, if they have not been dealt or some are lost.
func (j *Job) tendQueue(ctx context.Context) error {
	queue := j.c.queue
	if j.deal != "" {
		if intact, err := queue.intact(ctx, j.deal, j.spec.Shards); intact || err != nil {
			return err
		}
		queue.withdraw(ctx, j.deal)
		j.checkpoint.doubt()
	}
	deal, err := queue.deal(ctx, j.spec.Shards)
	if err != nil && queue.prepare(ctx) == nil { // the stream may be lost too
		deal, err = queue.deal(ctx, j.spec.Shards)
	}
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.deal = deal
	j.call(callSubject, false)
	return nil
}

// keepCheckpoint saves each state as it comes, and tries again at every beat. Of
// states within a tenth of a beat it saves the last: redoing the others costs less.
func (j *Job) keepCheckpoint(ctx context.Context) {
	beat := j.c.config.beat()
	for pause(ctx, beat/10, nil) && pause(ctx, beat, j.checkpoint.changed) {
		saving, cancel := j.c.briefly(context.WithoutCancel(ctx)) // a save cut short would leave its pieces behind
		j.checkpoint.save(saving)
		cancel()
	}
}

// pause waits for the time or a nudge, and reports whether to go on.
func pause(ctx context.Context, length time.Duration, nudged <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-nudged:
	case <-time.After(length):
	}
	return ctx.Err() == nil
}
