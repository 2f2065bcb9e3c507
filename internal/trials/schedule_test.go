//go:build unix

package trials

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

var (
	schedules = flag.Int("schedules", 8, "how many schedules of faults to run")
	firstSeed = flag.Int("seed", 0, "the seed of the first schedule")
)

// timeout is nats.timeout. Faults last up to twice as long, so some are noticed and some are not.
const timeout = 600 * time.Millisecond

func TestSchedulesOfFaultsEndInTheSameBytes(t *testing.T) {
	exams := []string{newExam(t, "wide"), newExam(t, "long")}
	clean := []map[string]string{cleanResults(t, exams[0]), cleanResults(t, exams[1])}
	var faults atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d faults struck a running job", faults.Load())
		if faults.Load() == 0 {
			t.Error("so the schedules show nothing")
		}
	})
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		setUp, exam := []string{"url", "listen", "url", "in-process"}[seed%4], seed/4%2
		t.Run(fmt.Sprint(seed, "-", setUp), func(t *testing.T) {
			t.Parallel()
			s := newScene(t, exams[exam], setUp, uint64(seed))
			for range 3 + s.random.IntN(4) {
				if !s.awaitSomePasses() {
					break
				}
				s.strike()
				faults.Add(1)
			}
			s.coordinator.Succeed()
			if s.lateWriter {
				s.clearLateParts()
			}
			wantResults(t, s.output, clean[exam])
		})
	}
}

// A scene is one job with its processes, each of which reaches the broker through a link of its own.
type scene struct {
	t                   *testing.T
	random              *rand.Rand
	setUp, exam, output string
	address, monitor    string // of the broker, and of the coordinator's metrics
	store               string

	broker, coordinator *proctest.Process
	link                *proctest.Link // the coordinator's
	workers             []*worker
	lateWriter          bool // a worker may not have heard that the job is over
}

type worker struct {
	*proctest.Process
	link *proctest.Link
}

func newScene(t *testing.T, exam, setUp string, seed uint64) *scene {
	s := &scene{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), setUp: setUp, exam: exam, output: t.TempDir(),
		address: proctest.FreeAddress(t), monitor: proctest.FreeAddress(t), store: t.TempDir(),
	}
	if setUp == "url" {
		s.broker, s.link = startNATS(t, s.address, s.store), proctest.NewLink(t, s.address)
	}
	for range 1 + s.random.IntN(3) {
		if setUp != "in-process" {
			s.workers = append(s.workers, s.startWorker())
		}
	}
	s.startCoordinator()
	return s
}

// witness shows a process's output if the schedule fails.
func (s *scene) witness(party string, p *proctest.Process) *proctest.Process {
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("a %s said:\n%s", party, p.Output())
		}
	})
	return p
}

func (s *scene) startWorker() *worker {
	link := proctest.NewLink(s.t, s.address)
	return &worker{s.witness("worker", proctest.Start(s.t, s.exam, "TMPDIR="+s.t.TempDir(), "worker", "--nats-url", link.Address,
		"--allow", s.exam, "--allow", s.output, "--threads", fmt.Sprint(1+s.random.IntN(2)), "--memory", []string{"1GiB", "50KiB"}[s.random.IntN(2)])), link}
}

func (s *scene) startCoordinator() {
	settings := []string{fmt.Sprint("nats.timeout=", timeout), "monitor.listen=" + s.monitor}
	switch s.setUp {
	case "url":
		settings = append(settings, "nats.url=nats://"+s.link.Address)
	case "listen":
		settings = append(settings, "nats.listen="+s.address)
	}
	s.coordinator = s.witness("coordinator", calibrate(s.t, s.exam, s.output, settings...))
}

// awaitSomePasses waits for a random point of the job, and reports false if the job ends first.
func (s *scene) awaitSomePasses() bool {
	passes := func() float64 { return proctest.Metrics(s.monitor)["thetagrid_passes_total"] }
	target, extra := passes()+float64(s.random.IntN(8)), s.upTo(20*time.Millisecond)
	proctest.Eventually(s.t, "the job goes on", func() bool { return ended(s.coordinator) || passes() >= target })
	time.Sleep(extra)
	return !ended(s.coordinator)
}

func ended(p *proctest.Process) bool {
	select {
	case <-p.Ended():
		return true
	default:
		return false
	}
}

func (s *scene) upTo(longest time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(longest)))
}

type fault struct {
	name   string
	strike func()
}

func (s *scene) strike() {
	faults := []fault{
		{"kill the coordinator", func() { s.coordinator.Kill(); s.startCoordinator() }},
		{"stop the coordinator", func() { s.stop(s.coordinator); s.startCoordinator() }},
		{"freeze the coordinator", func() { s.freeze(s.coordinator) }},
	}
	if len(s.workers) > 0 {
		w := s.workers[s.random.IntN(len(s.workers))]
		faults = append(faults,
			fault{"kill a worker", func() { w.Kill(); *w = *s.startWorker() }},
			fault{"stop a worker", func() { s.stop(w.Process); *w = *s.startWorker() }},
			fault{"freeze a worker", func() { s.freeze(w.Process); s.lateWriter = true }},
			fault{"slow a worker", func() { s.slow(w.Process); s.lateWriter = true }},
			fault{"cut a worker off", func() { s.cut(w.link); s.lateWriter = true }},
			fault{"add a worker", func() { s.workers = append(s.workers, s.startWorker()) }},
		)
	}
	if s.broker != nil {
		faults = append(faults,
			fault{"cut the coordinator off", func() { s.cut(s.link) }},
			fault{"freeze the broker", func() { s.freeze(s.broker) }},
			fault{"kill the broker", func() { s.restartBroker(s.store) }},
			fault{"kill the broker and lose its storage", func() { s.restartBroker(s.t.TempDir()) }},
		)
	}
	chosen := faults[s.random.IntN(len(faults))]
	s.t.Log(time.Now().Format("15:04:05.000"), chosen.name)
	chosen.strike()
}

// clearLateParts stands in for the next run, which sweeps what such a worker writes.
func (s *scene) clearLateParts() {
	for _, w := range s.workers {
		w.Kill()
	}
	work := filepath.Join(s.output, ".thetagrid-work")
	_ = os.RemoveAll(filepath.Join(work, "calibrate"))
	_ = os.Remove(work)
}

func (s *scene) stop(p *proctest.Process) {
	p.Signal(syscall.SIGTERM)
	if code := p.Wait(); code > 1 {
		s.t.Errorf("exit code %d after SIGTERM", code)
	}
}

func (s *scene) freeze(p *proctest.Process) {
	p.Signal(syscall.SIGSTOP)
	time.Sleep(s.upTo(2 * timeout))
	p.Signal(syscall.SIGCONT)
}

func (s *scene) slow(p *proctest.Process) {
	for range 12 {
		p.Signal(syscall.SIGSTOP)
		time.Sleep(timeout / 6)
		p.Signal(syscall.SIGCONT)
		time.Sleep(time.Millisecond)
	}
}

// cut holds traffic back, and then loses it or delivers it late.
func (s *scene) cut(link *proctest.Link) {
	link.Stall()
	time.Sleep(s.upTo(2 * timeout))
	if s.random.IntN(3) > 0 {
		link.Cut()
	}
	link.Mend()
}

func (s *scene) restartBroker(store string) {
	s.broker.Kill()
	time.Sleep(s.upTo(2 * timeout))
	s.store, s.broker = store, startNATS(s.t, s.address, store)
}
