package cluster

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	checkpointBucket = "thetagrid-checkpoints"
	checkpointLife   = 7 * 24 * time.Hour // then the job counts as abandoned
)

// A checkpoint is a job's latest state, as an object named after the job.
type checkpoint struct {
	js                jetstream.JetStream
	name, fingerprint string
	log               *slog.Logger
	changed           chan struct{}

	mu      sync.Mutex
	latest  []byte
	unsaved bool

	failing bool // of the last save; saves never overlap
}

func (c *checkpoint) set(state []byte) {
	c.mu.Lock()
	c.latest, c.unsaved = state, true
	c.mu.Unlock()
	nudge(c.changed)
}

// doubt has the state saved again, for a broker that may have lost it.
func (c *checkpoint) doubt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unsaved = c.latest != nil
}

func (c *checkpoint) exists() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest != nil
}

// save writes the latest state, if it is not written yet. A failure costs only
// time after a crash, so the job goes on.
func (c *checkpoint) save(ctx context.Context) {
	c.mu.Lock()
	state, unsaved := c.latest, c.unsaved
	c.unsaved = false
	c.mu.Unlock()
	if !unsaved {
		return
	}
	err := c.put(ctx, state)
	if err != nil {
		c.doubt()
	}
	if err != nil && !c.failing {
		c.log.Info("cannot save a checkpoint; trying again", "cause", err)
	}
	c.failing = err != nil
}

func (c *checkpoint) put(ctx context.Context, state []byte) error {
	bucket, err := c.js.ObjectStore(ctx, checkpointBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = replicated(c.js, func(replicas int) (jetstream.ObjectStore, error) {
			return c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: checkpointBucket, TTL: checkpointLife, Replicas: replicas})
		})
	}
	if err != nil {
		return err
	}
	piece := min(len(state)+1, largestPiece, int(c.js.Conn().MaxPayload()))
	_, err = bucket.Put(ctx, jetstream.ObjectMeta{
		Name: c.name, Description: c.fingerprint, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(piece)},
	}, bytes.NewReader(state))
	return err
}

// load returns nil if nothing usable was saved under this fingerprint.
func (c *checkpoint) load(ctx context.Context) ([]byte, error) {
	var info *jetstream.ObjectInfo
	bucket, err := c.js.ObjectStore(ctx, checkpointBucket)
	if err == nil {
		info, err = bucket.GetInfo(ctx, c.name)
	}
	switch {
	case errors.Is(err, jetstream.ErrBucketNotFound), errors.Is(err, jetstream.ErrObjectNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Description != c.fingerprint:
		c.log.Info("the data or the settings have changed since the last checkpoint; starting afresh")
		return nil, nil
	}
	state, err := bucket.GetBytes(ctx, c.name)
	if err != nil {
		c.log.Info("cannot read the checkpoint; starting afresh", "cause", err)
		return nil, nil
	}
	return state, nil
}

// discard removes the checkpoint. If it cannot, the checkpoint expires.
func (c *checkpoint) discard(ctx context.Context) {
	if bucket, err := c.js.ObjectStore(ctx, checkpointBucket); err == nil && bucket.Delete(ctx, c.name) == nil {
		purge(ctx, c.js, "OBJ_"+checkpointBucket, "$O."+checkpointBucket+".M."+base64.URLEncoding.EncodeToString([]byte(c.name)))
	}
}

// nudge wakes the reader of a channel with room for one, without waiting.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
