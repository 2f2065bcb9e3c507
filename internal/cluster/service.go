package cluster

import "context"

// A Service is what a worker does with shards. An error or a panic is tried again
// a few times. A problem is tried only on other workers, and then ends the pass as it is.
type Service interface {
	// Open prepares for the job that the manifest describes.
	Open(ctx context.Context, manifest []byte) (Session, error)
}

// A Session is a worker's part in one job. It never gets two calls for the same
// shard at once, and may meet any shard for the first time in any pass.
type Session interface {
	// Start begins an empty sum. A pass may start several, and abandon some.
	Start(ctx context.Context, request []byte) (Task, error)
	// Drop forgets a shard that has moved to another worker.
	Drop(shard int)
	// Close is called once all other calls have returned.
	Close()
}

// A Task adds up shards.
type Task interface {
	// Map adds one shard, concurrently with others. A shard may be mapped again
	// by another task, so what Map writes must be the same each time.
	Map(ctx context.Context, shard int) error
	// Sum is called once, after every Map has succeeded.
	Sum() ([]byte, error)
}
