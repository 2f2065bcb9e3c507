package cluster

import (
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// replicated makes a stream or a bucket on three servers of a cluster, so that
// no job waits for one that is down. Where three are not to be had, one does.
func replicated[T any](js jetstream.JetStream, create func(replicas int) (T, error)) (T, error) {
	if js.Conn().ConnectedClusterName() != "" {
		made, err := create(3)
		if _, refused := errors.AsType[*jetstream.APIError](err); !refused {
			return made, err
		}
	}
	return create(1)
}
