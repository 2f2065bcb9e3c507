package cluster

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func startCluster(t *testing.T, size int) (servers []*server.Server, urls string) {
	var routes, clients []string
	for range size {
		routes = append(routes, proctest.FreeAddress(t))
	}
	for n, route := range routes {
		s := startServer(t, server.Options{
			ServerName: fmt.Sprint("n", n), Routes: server.RoutesFromStr("nats://" + strings.Join(routes, ",nats://")),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: int(netip.MustParseAddrPort(route).Port())},
		})
		servers, clients = append(servers, s), append(clients, s.ClientURL())
	}
	proctest.Eventually(t, "every server has joined", func() bool {
		return slices.ContainsFunc(servers, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == size })
	})
	return servers, strings.Join(clients, ",")
}

func TestAClusterThatLosesAServerKeepsTheJob(t *testing.T) {
	t.Parallel()
	servers, urls := startCluster(t, 3)
	startWorker(t, WorkerConfig{URL: urls}, &toy{})
	config, spec := Config{URL: urls, Timeout: 2 * time.Second}, Spec{Shards: 9}
	job, _ := begin(t, config, nil, spec)
	job.Checkpoint([]byte("state"))
	saved := func() bool { return string(restored(t, job)) == "state" }
	proctest.Eventually(t, "the checkpoint is saved", saved)
	mustPass(t, job, "before")

	var holder int
	proctest.Eventually(t, "a server leads the queue", func() bool {
		holder = slices.IndexFunc(servers, func(s *server.Server) bool {
			return s.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, ticketStream)
		})
		return holder >= 0
	})
	servers[holder].Shutdown()
	startWorker(t, WorkerConfig{URL: urls}, &toy{})
	proctest.Eventually(t, "it has joined", func() bool { return job.c.Status().Workers == 2 })
	mustPass(t, job, "after")
	if err := job.Confirm(t.Context()); err != nil {
		t.Error(err)
	}
	proctest.Eventually(t, "the checkpoint is still there", saved)
}

func TestAClusterOfTwoServesAJob(t *testing.T) {
	t.Parallel()
	_, urls := startCluster(t, 2)
	startWorker(t, WorkerConfig{URL: urls}, &toy{})
	job, _ := begin(t, Config{URL: urls}, nil, Spec{Shards: 3})
	mustPass(t, job, "first")
}
