package cluster

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/thetagrid/thetagrid/internal/cluster/broker"
	"github.com/thetagrid/thetagrid/internal/proctest"
)

func restored(t *testing.T, job *Job) []byte {
	t.Helper()
	state, err := job.Restore(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// leftovers counts the messages and consumers in JetStream.
func leftovers(t *testing.T, s *server.Server) int {
	info, err := s.Jsz(nil)
	if err != nil {
		t.Fatal(err)
	}
	return int(info.Messages) + info.Consumers
}

func TestOnlyTheSameUnfinishedJobResumes(t *testing.T) {
	t.Parallel()
	outside, top := startServer(t, server.Options{}), t.TempDir()
	for name, config := range map[string]Config{
		"in process": {Folder: filepath.Join(top, "broker")},
		"listen":     {Folder: filepath.Join(top, "broker"), Listen: proctest.FreeAddress(t)},
		"url":        {URL: outside.ClientURL()},
	} {
		t.Run(name, func(t *testing.T) {
			spec, state := Spec{Name: "results", Fingerprint: "monday", Shards: 2}, bytes.Repeat([]byte("state"), 1<<20)
			job, stop := begin(t, config, &toy{}, spec)
			job.Checkpoint([]byte("earlier"))
			job.Checkpoint(state)
			if _, _, err := tryBegin(t, config, &toy{}, spec); !errors.Is(err, broker.ErrBusy) {
				t.Errorf("a second coordinator gets %v", err)
			}
			stop()

			job, stop = begin(t, config, &toy{}, Spec{Name: "results", Fingerprint: "tuesday", Shards: 2})
			if restored(t, job) != nil {
				t.Error("a changed job resumes")
			}
			stop()

			job, stop = begin(t, config, &toy{}, spec)
			if got := restored(t, job); !bytes.Equal(got, state) {
				t.Errorf("restored %d bytes, want %d", len(got), len(state))
			}
			job.Finish()
			stop()
			if entries, _ := os.ReadDir(top); len(entries) > 0 {
				t.Errorf("a finished job leaves %v", entries)
			}
			proctest.Eventually(t, "JetStream is empty", func() bool { return leftovers(t, outside) == 0 })
		})
	}
}

func TestACutOffCoordinatorIsSucceededAndKnowsIt(t *testing.T) {
	t.Parallel()
	address := startServer(t, server.Options{}).Addr().String()
	link, spec := proctest.NewLink(t, address), Spec{Name: "results", Shards: 3}
	startWorker(t, WorkerConfig{URL: address}, &toy{})
	first, stopFirst := begin(t, Config{URL: link.Address, Timeout: shortTimeout}, nil, spec)
	mustPass(t, first, "first")
	link.Stall()
	second, _ := begin(t, Config{URL: address, Timeout: shortTimeout}, nil, spec)
	link.Mend()
	if err := first.Confirm(t.Context()); !errors.Is(err, broker.ErrBusy) {
		t.Errorf("the first may publish: %v", err)
	}
	first.Finish()
	stopFirst()
	mustPass(t, second, "second")
	if err := second.Confirm(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAnAbandonedJobLeavesNoTicketsAndNoSession(t *testing.T) {
	t.Parallel()
	outside, service := startServer(t, server.Options{}), &toy{}
	w := startWorker(t, WorkerConfig{URL: outside.ClientURL()}, service)
	job, _ := begin(t, Config{URL: outside.ClientURL(), Timeout: shortTimeout / 2}, nil, Spec{Shards: 30})
	mustPass(t, job, "first")
	job.c.conn.Close()
	proctest.Eventually(t, "only the lease is left to expire", func() bool {
		_, _, sessions := service.state()
		return sessions == 0 && w.Status().Jobs == 0 && leftovers(t, outside) == 1
	})
}

func TestABrokerRestartIsSurvived(t *testing.T) {
	t.Parallel()
	for name, lost := range map[string]bool{"storage kept": false, "storage lost": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := server.Options{StoreDir: t.TempDir()}
			outside := startServer(t, options)
			options.Port = outside.Addr().(*net.TCPAddr).Port
			config, spec := Config{URL: outside.ClientURL(), Timeout: 2 * shortTimeout}, Spec{Shards: 9}
			for range 2 {
				startWorker(t, WorkerConfig{URL: config.URL}, &toy{})
			}
			job, stop := begin(t, config, nil, spec)
			job.Checkpoint([]byte("state"))
			mustPass(t, job, "before")
			outside.Shutdown()
			outside.WaitForShutdown()
			if lost {
				options.StoreDir = t.TempDir()
			}
			outside = startServer(t, options)
			mustPass(t, job, "after")
			proctest.Eventually(t, "tickets, consumer, lease and checkpoint are back", func() bool { return leftovers(t, outside) >= 9+1+1+2 })
			stop()
			if job, stop = begin(t, config, nil, spec); string(restored(t, job)) != "state" {
				t.Error("the checkpoint is lost")
			}
			job.Finish()
			stop()
			proctest.Eventually(t, "no ticket from before the restart is left", func() bool { return leftovers(t, outside) == 0 })
		})
	}
}

func TestAWorkerFreesAJobWhoseBrokerDiedWithItsCoordinator(t *testing.T) {
	t.Parallel()
	address, service := proctest.FreeAddress(t), &toy{}
	startWorker(t, WorkerConfig{URL: address}, service)
	job, stop := begin(t, Config{Listen: address, Timeout: shortTimeout / 2, Wait: 4 * shortTimeout}, nil, Spec{Shards: 3})
	mustPass(t, job, "first")
	job.c.conn.Close() // so that no last call goes out
	stop()
	proctest.Eventually(t, "the session is closed", func() bool { _, _, sessions := service.state(); return sessions == 0 })
}
