package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/thetagrid/thetagrid/internal/cluster/broker"
)

const (
	leaseBucket = "thetagrid-leases"
	leaseLife   = 10 * time.Minute // only clears away the leases of abandoned jobs
)

// A lease keeps a second coordinator off a job. Its holder rewrites it at every
// beat; another may take it once it has not changed for the holder's timeout.
// No two clocks are compared.
type lease struct {
	js  jetstream.JetStream
	key string
	me  holder

	mu    sync.Mutex
	rival struct {
		revision uint64
		since    time.Time
	}
}

type holder struct {
	Run     string
	Process string
	Timeout time.Duration
}

var errLeased = errors.New("the job's last coordinator may still be alive")

// take returns errLeased until it is clear whether a rival holder is alive.
func (l *lease) take(ctx context.Context) error {
	return l.write(ctx, func(rival holder, revision uint64) error {
		switch {
		case l.rival.revision == 0:
			l.rival.revision, l.rival.since = revision, time.Now()
		case l.rival.revision != revision:
			return busy(rival)
		case time.Since(l.rival.since) > rival.Timeout:
			return nil
		}
		return errLeased
	})
}

// renew also restores a lease that the broker has lost.
func (l *lease) renew(ctx context.Context) error {
	return l.write(ctx, func(rival holder, _ uint64) error { return busy(rival) })
}

func busy(rival holder) error { return fmt.Errorf("%w: %s", broker.ErrBusy, rival.Process) }

// write stores the lease as ours, unless another holds it and contest objects.
func (l *lease) write(ctx context.Context, contest func(rival holder, revision uint64) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, err := l.js.KeyValue(ctx, leaseBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = replicated(l.js, func(replicas int) (jetstream.KeyValue, error) {
			return l.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: leaseBucket, TTL: leaseLife, Replicas: replicas})
		})
	}
	if err != nil {
		return err
	}
	mine, err := json.Marshal(l.me)
	if err != nil {
		return err
	}
	entry, err := bucket.Get(ctx, l.key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		_, err = bucket.Create(ctx, l.key, mine)
		return err
	}
	if err != nil {
		return err
	}
	var current holder
	if json.Unmarshal(entry.Value(), &current) != nil || current.Run != l.me.Run {
		if err := contest(current, entry.Revision()); err != nil {
			return err
		}
	}
	_, err = bucket.Update(ctx, l.key, mine, entry.Revision())
	return err
}

// release lets the next coordinator in at once. If it cannot, that one waits a timeout.
func (l *lease) release(ctx context.Context) {
	if l.renew(ctx) == nil {
		purge(ctx, l.js, "KV_"+leaseBucket, "$KV."+leaseBucket+"."+l.key)
	}
}

// purge removes a bucket's entry without the marker that deleting it would leave.
func purge(ctx context.Context, js jetstream.JetStream, stream, subject string) {
	if s, err := js.Stream(ctx, stream); err == nil {
		_ = s.Purge(ctx, jetstream.WithPurgeSubject(subject))
	}
}
