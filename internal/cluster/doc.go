// Package cluster runs passes over NATS JetStream. A pass maps a request over
// numbered shards and sums the results; requests and sums are opaque bytes.
// A coordinator starts with [Connect], and a worker with [NewWorker].
//
// Each shard is a ticket in a JetStream queue. A worker holds its tickets
// unacknowledged for the whole job and marks them in progress, so a shard stays
// where it is cached, and JetStream redelivers those of a worker that is gone.
//
// The coordinator broadcasts a call: the pass, its request, the shards still
// missing, and how many tickets each worker should hold. A worker maps its
// shards and offers one sum that names them. The coordinator accepts a sum only
// if none of those has been counted, and answers with a verdict. That rule alone
// makes a pass right; all else only makes it finish.
//
// Calls and offers are repeated at every beat, a tenth of the timeout, so any
// message may be lost. The checkpoint is in an object store, and the lease in a
// key-value bucket.
package cluster
