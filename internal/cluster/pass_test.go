package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestEverySetUpCountsEachShardOnceAndReadsItOnce(t *testing.T) {
	t.Parallel()
	address := proctest.FreeAddress(t)
	for name, config := range map[string]Config{
		"in process": {},
		"listen":     {Listen: address, Workers: 3},
		"url":        {URL: startServer(t, server.Options{}).ClientURL(), Workers: 3},
	} {
		t.Run(name, func(t *testing.T) {
			config.Timeout = longestTimeout // at a beat, an idle worker may take the tickets of one that is late
			toys := []*toy{{}}
			for range config.Workers {
				toys = append(toys, &toy{})
				startWorker(t, WorkerConfig{URL: config.URL + config.Listen, Threads: 2}, toys[len(toys)-1])
			}
			job, stop := begin(t, config, toys[0], Spec{Shards: 50})
			sums := 0
			for pass := range 5 {
				sums = mustPass(t, job, fmt.Sprint("pass ", pass))
			}
			if want := max(1, config.Workers); sums != want {
				t.Errorf("the last pass had %d sums, want %d", sums, want)
			}
			stop()
			total := 0
			for _, toy := range toys {
				proctest.Eventually(t, "the session is closed", func() bool { _, _, sessions := toy.state(); return sessions == 0 })
				_, reads, _ := toy.state()
				total += reads
			}
			if total != 50 {
				t.Errorf("50 shards were read %d times", total)
			}
		})
	}
}

func TestMessagesOfAnySize(t *testing.T) {
	t.Parallel()
	url := startServer(t, server.Options{}).ClientURL()
	for range 2 {
		startWorker(t, WorkerConfig{URL: url}, &toy{})
	}
	manifest := []byte("manifest" + strings.Repeat("m", 3<<20))
	job, _ := begin(t, Config{URL: url, Workers: 2}, nil, Spec{Shards: 4, Manifest: manifest})
	for _, size := range []int{0, largestBody - 8, largestBody, largestBody + 1, largestPiece, 1 << 20, 30 << 20} {
		mustPass(t, job, strings.Repeat("0123456", size/7+1)[:size])
	}
}

func TestAllThreadsWorkAtOnce(t *testing.T) {
	t.Parallel()
	const threads = 5
	var together sync.WaitGroup
	together.Add(threads)
	service := &toy{before: func(context.Context, string, int) error {
		together.Done()
		together.Wait()
		return nil
	}}
	job, _ := begin(t, Config{Threads: threads}, service, Spec{Shards: threads})
	mustPass(t, job, "meet")
}

func TestJobsShareWorkersWithoutMixing(t *testing.T) {
	t.Parallel()
	url := startServer(t, server.Options{}).ClientURL()
	for range 2 {
		startWorker(t, WorkerConfig{URL: url, Threads: 1}, &toy{})
	}
	var jobs sync.WaitGroup
	for n := range 3 {
		job, _ := begin(t, Config{URL: url}, nil, Spec{Name: fmt.Sprint("job.* >", n), Shards: 1 + 10*n})
		jobs.Go(func() {
			for pass := range 20 {
				if _, err := tryPass(t.Context(), job, fmt.Sprint("job ", n, " pass ", pass)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	jobs.Wait()
}

func TestShardListsSurviveTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := shardsWhere(rapid.SliceOf(rapid.Bool()).Draw(t, "members"), func(in *bool) bool { return *in })
		data, err := list.MarshalJSON()
		var back shardList
		if err != nil || back.UnmarshalJSON(data) != nil || fmt.Sprint(back) != fmt.Sprint(list) {
			t.Fatalf("%v came back as %v (%v)", list, back, err)
		}
	})
	for _, bad := range []string{"[1]", "[-1,2]", "[3,3]", "[0,5,4,6]", "[0,99999999999]"} {
		if new(shardList).UnmarshalJSON([]byte(bad)) == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
}
