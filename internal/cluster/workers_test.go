package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func TestALostWorkersShardsGoToTheOthers(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(ctx context.Context, w testWorker, link *proctest.Link){
		"killed":  func(_ context.Context, w testWorker, _ *proctest.Link) { w.crash() },
		"frozen":  func(_ context.Context, _ testWorker, link *proctest.Link) { link.Stall() },
		"hung":    func(ctx context.Context, _ testWorker, _ *proctest.Link) { <-ctx.Done() },
		"stopped": func(ctx context.Context, w testWorker, _ *proctest.Link) { go w.stop(); <-ctx.Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := proctest.FreeAddress(t)
			config := Config{Listen: address, Workers: 2, Timeout: shortTimeout}
			if name == "stopped" {
				config.Timeout = longestTimeout // it hands its shards back, so nothing waits for a timeout
			}
			link := proctest.NewLink(t, address)
			var victim atomic.Pointer[testWorker]
			survivor := startWorker(t, WorkerConfig{URL: address, Threads: 1}, &toy{})
			victim.Store(new(startWorker(t, WorkerConfig{URL: link.Address, Threads: 1}, &toy{
				before: func(ctx context.Context, request string, _ int) error {
					if request == "fault" {
						fault(ctx, *victim.Load(), link)
					}
					return nil
				},
			})))
			job, _ := begin(t, config, nil, Spec{Shards: 10})
			mustPass(t, job, "first")
			mustPass(t, job, "fault")
			if held := survivor.Status().Shards; held != 10 {
				t.Errorf("the survivor holds %d shards", held)
			}
			link.Mend() // the late sum arrives now
			mustPass(t, job, "after")
		})
	}
}

func TestASlowWorkerLosesItsShardsOverShortPasses(t *testing.T) {
	t.Parallel()
	address := proctest.FreeAddress(t)
	quick := startWorker(t, WorkerConfig{URL: address, Threads: 1}, &toy{})
	startWorker(t, WorkerConfig{URL: address, Threads: 1}, &toy{before: func(context.Context, string, int) error {
		time.Sleep(shortTimeout / 10)
		return nil
	}})
	job, _ := begin(t, Config{Listen: address, Workers: 2, Timeout: shortTimeout}, nil, Spec{Shards: 4})
	proctest.Eventually(t, "the quick worker has all", func() bool { mustPass(t, job, "again"); return quick.Status().Shards == 4 })
}

func TestAWorkerThatJoinsTakesItsShareAtTheNextPass(t *testing.T) {
	t.Parallel()
	address, first, second := proctest.FreeAddress(t), &toy{}, &toy{}
	startWorker(t, WorkerConfig{URL: address, Threads: 1}, first)
	job, _ := begin(t, Config{Listen: address}, nil, Spec{Shards: 12})
	mustPass(t, job, "alone")
	startWorker(t, WorkerConfig{URL: address, Threads: 3}, second)
	proctest.Eventually(t, "it has joined", func() bool { return job.c.Status().Workers == 2 })
	mustPass(t, job, "together")
	kept, _, _ := first.state()
	if taken, _, _ := second.state(); kept != 3 || taken != 9 {
		t.Errorf("the caches hold %d and %d shards, want 3 and 9", kept, taken)
	}
}

func TestErrorsOfTheService(t *testing.T) {
	t.Parallel()
	bad := &problem.Problem{File: "r.csv", Row: 7, Column: "q", Value: "9", Cause: "found 9", Remedy: "correct it"}
	var calls atomic.Int32
	service := &toy{before: func(_ context.Context, request string, shard int) error {
		if shard != 2 {
			return nil
		}
		switch n := calls.Add(1); {
		case request == "problem":
			return fmt.Errorf("wrapped: %w", bad)
		case request == "panic":
			panic("out of range")
		case request == "once" && n == 1:
			return errors.New("a hiccup")
		}
		return nil
	}}
	job, _ := begin(t, Config{Timeout: 2 * shortTimeout}, service, Spec{Shards: 4, Describe: func(int) string { return "part.csv" }})
	mustPass(t, job, "once")
	_, err := tryPass(t.Context(), job, "panic")
	wantError(t, err, "shard 2 (part.csv)", "3 tries", "out of range")
	_, err = tryPass(t.Context(), job, "problem")
	if list, ok := problem.As(err); !ok || list.First[0] != *bad {
		t.Errorf("got %v, want %v", err, bad)
	}
	mustPass(t, job, "sound")
}

func TestOneBrokenWorkerDoesNotEndTheJob(t *testing.T) {
	t.Parallel()
	address := proctest.FreeAddress(t)
	startWorker(t, WorkerConfig{URL: address}, &toy{})
	startWorker(t, WorkerConfig{URL: address}, &toy{before: func(context.Context, string, int) error { return errors.New("no mount") }})
	job, _ := begin(t, Config{Listen: address, Workers: 2}, nil, Spec{Shards: 9})
	mustPass(t, job, "first")
	mustPass(t, job, "second")
}

func TestAShardThatCrashesEveryWorkerIsNamed(t *testing.T) {
	t.Parallel()
	address, crashed := proctest.FreeAddress(t), make(chan struct{}, 100)
	job, _ := begin(t, Config{Listen: address, Timeout: shortTimeout}, nil, Spec{Shards: 8})
	ended := make(chan error)
	go func() { _, err := tryPass(t.Context(), job, "poison"); ended <- err }()
	for range 20 {
		var w atomic.Pointer[testWorker]
		w.Store(new(startWorker(t, WorkerConfig{URL: address, Threads: 2}, &toy{before: func(_ context.Context, _ string, shard int) error {
			if shard == 5 {
				w.Load().crash()
				crashed <- struct{}{}
			}
			return nil
		}})))
		select {
		case <-crashed:
		case err := <-ended:
			wantError(t, err, "shard 5", "brought down 3 workers")
			return
		}
	}
	t.Fatal("the shard is tried for ever")
}

func TestWithoutAWorkerOfItsProtocolThePassEndsAndSaysWhy(t *testing.T) {
	t.Parallel()
	url := startServer(t, server.Options{}).ClientURL()
	other, err := nats.Connect(url)
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	oldPod, _ := other.Subscribe(callSubject, func(msg *nats.Msg) {
		c, _, _ := receive[call](msg)
		_ = other.Publish(reportSubject(c.Run), []byte(`{"Protocol": 99, "Worker": "old-pod", "Threads": "many"}`))
	})
	_ = other.Flush()
	job, _ := begin(t, Config{URL: url, Timeout: shortTimeout, Wait: shortTimeout}, nil, Spec{Shards: 1})
	_, err = tryPass(t.Context(), job, "nobody")
	wantError(t, err, "no worker is connected", "old-pod speaks protocol 99", "nats.wait")
	_ = oldPod.Unsubscribe()

	w := startWorker(t, WorkerConfig{URL: url}, &toy{})
	answers, _ := other.SubscribeSync(reportSubject("future"))
	proctest.Eventually(t, "the worker is there", func() bool { return w.Status().Jobs == 1 })
	_ = other.Publish(callSubject, []byte(`{"Protocol": 99, "Run": "future", "Shards": [1]}`))
	if msg, err := answers.NextMsg(patience); err != nil || !strings.Contains(string(msg.Data), fmt.Sprint(`"Protocol":`, protocol)) {
		t.Errorf("the worker answers %v, %v", msg, err)
	}
}

func TestTooFewWorkersDoAfterTheWait(t *testing.T) {
	t.Parallel()
	address := proctest.FreeAddress(t)
	startWorker(t, WorkerConfig{URL: address}, &toy{})
	job, _ := begin(t, Config{Listen: address, Workers: 3, Timeout: shortTimeout, Wait: shortTimeout}, nil, Spec{Shards: 3})
	proctest.Eventually(t, "it has joined", func() bool { return job.c.Status().Workers == 1 })
	mustPass(t, job, "one of three")
}

func TestEachShardCountsOnceWhileLinksFailAtRandom(t *testing.T) {
	t.Parallel()
	address := startServer(t, server.Options{}).Addr().String()
	var links []*proctest.Link
	for range 4 {
		links = append(links, proctest.NewLink(t, address))
	}
	for _, link := range links[1:] {
		startWorker(t, WorkerConfig{URL: link.Address, Threads: 2}, &toy{before: func(context.Context, string, int) error {
			time.Sleep(time.Millisecond)
			return nil
		}})
	}
	job, _ := begin(t, Config{URL: links[0].Address, Timeout: shortTimeout / 2}, nil, Spec{Shards: 17})
	var faults sync.WaitGroup
	var left atomic.Int32
	for n, link := range links {
		left.Add(1)
		faults.Go(func() {
			defer left.Add(-1)
			random := rand.New(rand.NewPCG(1, uint64(n)))
			for range 6 {
				time.Sleep(time.Duration(random.Int64N(int64(shortTimeout))))
				link.Stall()
				time.Sleep(time.Duration(random.Int64N(int64(shortTimeout))))
				if random.IntN(2) == 0 {
					link.Cut()
				}
				link.Mend()
			}
		})
	}
	defer faults.Wait()
	for pass := 0; left.Load() > 0; pass++ {
		mustPass(t, job, fmt.Sprint(pass, strings.Repeat(".", pass%2*largestBody)))
	}
}

func TestAHeavyShardIsNotHandedRoundForEver(t *testing.T) {
	t.Parallel()
	const workers, timeout = 8, shortTimeout / 2
	address := proctest.FreeAddress(t)
	var begun atomic.Int32
	for range workers {
		startWorker(t, WorkerConfig{URL: address, Threads: 1}, &toy{before: func(ctx context.Context, _ string, shard int) error {
			if shard == 0 {
				begun.Add(1)
				pause(ctx, 3*timeout, nil)
			}
			return ctx.Err()
		}})
	}
	job, _ := begin(t, Config{Listen: address, Workers: workers, Timeout: timeout}, nil, Spec{Shards: workers})
	mustPass(t, job, "first")
	mustPass(t, job, "second")
	if got := begun.Load(); got >= workers {
		t.Errorf("two passes began the shard %d times", got)
	}
}

func TestAWorkerThatCannotSeeTheDataIsOutvoted(t *testing.T) {
	t.Parallel()
	address := proctest.FreeAddress(t)
	refusing := func(requests ...string) *toy {
		return &toy{before: func(_ context.Context, request string, _ int) error {
			if slices.Contains(requests, request) {
				return problem.New("there is no such file", "mount it")
			}
			return nil
		}}
	}
	startWorker(t, WorkerConfig{URL: address}, refusing("gone"))
	startWorker(t, WorkerConfig{URL: address}, refusing("gone", "there"))
	job, _ := begin(t, Config{Listen: address, Workers: 2}, nil, Spec{Shards: 9})
	mustPass(t, job, "there")
	if _, err := tryPass(t.Context(), job, "gone"); !problem.Is(err) {
		t.Errorf("got %v, want the problem", err)
	}
}

func TestAWorkerOfAnotherVersionGetsNoWork(t *testing.T) {
	t.Parallel()
	job, _ := begin(t, Config{Listen: proctest.FreeAddress(t), Timeout: shortTimeout, Wait: shortTimeout}, nil, Spec{Shards: 1})
	send(job.c.conn, reportSubject(job.run), report{Protocol: protocol, Version: "v0.0.1", Worker: "old-pod", Threads: 1}, nil)
	_, err := tryPass(t.Context(), job, "nobody")
	wantError(t, err, "no worker is connected", "old-pod is version v0.0.1")
}
