package cluster

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const ticketStream = "thetagrid-shards"

func ticketSubject(deal string) string { return "thetagrid.shards." + deal }

// A queue holds a ticket for each shard of a job. A deal is one filling of it,
// with a consumer of its own that the workers share.
type queue struct {
	js      jetstream.JetStream
	storage jetstream.StorageType
	timeout time.Duration
}

// prepare makes the stream, unless an operator or another job has.
func (q queue) prepare(ctx context.Context) error {
	_, err := replicated(q.js, func(replicas int) (jetstream.Stream, error) {
		return q.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: ticketStream, Subjects: []string{ticketSubject("*")}, Storage: q.storage, Replicas: replicas,
			// With one consumer a subject this is a work queue, but one whose
			// tickets vanish with their consumer when a job is abandoned.
			Retention: jetstream.InterestPolicy,
		})
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil
	}
	return err
}

// deal issues a fresh ticket for every shard.
func (q queue) deal(ctx context.Context, shards int) (string, error) {
	deal := newID()
	_, err := q.js.CreateConsumer(ctx, ticketStream, jetstream.ConsumerConfig{
		Name: deal, FilterSubject: ticketSubject(deal), MemoryStorage: true,
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.timeout, MaxAckPending: -1, MaxWaiting: 1 << 16,
		InactiveThreshold: 3 * q.timeout,
	})
	const burst = 1000 // far below what a stream buffers before it drops messages
	for shard := 0; shard < shards && err == nil; shard++ {
		ticket := strconv.AppendInt(nil, int64(shard), 10)
		if shard%burst == burst-1 || shard == shards-1 {
			_, err = q.js.Publish(ctx, ticketSubject(deal), ticket)
		} else {
			err = q.js.Conn().Publish(ticketSubject(deal), ticket)
		}
	}
	return deal, err
}

// intact reports whether a deal still has all its tickets, held or waiting.
func (q queue) intact(ctx context.Context, deal string, shards int) (bool, error) {
	consumer, err := q.js.Consumer(ctx, ticketStream, deal)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	info := consumer.CachedInfo()
	return int(info.NumPending)+info.NumAckPending == shards, nil
}

// withdraw removes a deal. If it cannot, the deal expires.
func (q queue) withdraw(ctx context.Context, deal string) {
	_ = q.js.DeleteConsumer(ctx, ticketStream, deal)
}
