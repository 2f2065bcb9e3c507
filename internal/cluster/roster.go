package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"
)

const (
	// lostAfter is a little short of a timeout, so that the new shares are out
	// by the time JetStream redelivers a lost worker's tickets.
	lostAfter = beats - 1
	// benchedFor is how many beats a slow or failing worker goes without shards.
	benchedFor = 30 * beats
)

// A roster shares the shards among the workers that answer a job's calls.
type roster struct {
	shards  int
	quorum  int // workers to wait for; 0 once they have come
	timeout time.Duration
	log     *slog.Logger

	members   []*member // in order of arrival
	byName    map[string]*member
	strangers map[string]header // workers of another protocol or version
	lost      int
	coldPace  time.Duration // the slowest usual pace of any pass: that of reading the data
	dragged   map[int]int   // by shard: how many workers were benched as slow while on it
}

// A member is a worker, with its latest report.
type member struct {
	report
	silent    int // beats
	benched   int // beats to go
	slowSince time.Time
	excuse    int // the most that a shard of its own in this pass has dragged
}

func newRoster(config Config, shards int) roster {
	r := roster{
		shards: shards, quorum: config.Workers, timeout: config.Timeout, log: config.Log,
		byName: map[string]*member{}, strangers: map[string]header{}, dragged: map[int]int{},
	}
	if config.inProcess() {
		r.log = slog.New(slog.DiscardHandler)
	}
	return r
}

// note takes a report, and says whether its worker has joined or left.
func (r *roster) note(latest report) bool {
	m, known := r.byName[latest.Worker]
	switch {
	case latest.Leaving:
		if known {
			r.remove(m)
			r.log.Info("a worker has left", "worker", m.Worker, "workers", len(r.members))
		}
		return known
	case !known:
		m = &member{}
		r.members, r.byName[latest.Worker] = append(r.members, m), m
		r.log.Info("a worker has joined", "worker", latest.Worker, "threads", latest.Threads, "workers", len(r.members))
		if len(r.members) >= r.quorum {
			r.quorum = 0
		}
	}
	m.report, m.silent = latest, 0
	return !known
}

func (r *roster) remove(m *member) {
	delete(r.byName, m.Worker)
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
}

func (r *roster) turnAway(h header) {
	if _, known := r.strangers[h.Worker]; !known {
		r.strangers[h.Worker] = h
		r.log.Warn(stranger(h) + "; it gets no work")
	}
}

func stranger(h header) string {
	if h.Protocol != protocol {
		return fmt.Sprintf("worker %s speaks protocol %d, and this coordinator %d", h.Worker, h.Protocol, protocol)
	}
	return fmt.Sprintf("worker %s is version %s, and this coordinator %s", h.Worker, h.Version, ownVersion())
}

// age lets a beat go by, and returns the workers that are lost with it.
func (r *roster) age() (lost []*member) {
	for _, m := range slices.Clone(r.members) {
		m.benched = max(0, m.benched-1)
		if m.silent++; m.silent >= lostAfter {
			r.remove(m)
			r.lost++
			lost = append(lost, m)
			r.log.Info("a worker is lost; its shards go to the others", "worker", m.Worker, "workers", len(r.members))
		}
	}
	return lost
}

// shortage returns an error while there are too few workers.
func (r *roster) shortage() error {
	if len(r.members) >= max(1, r.quorum) {
		return nil
	}
	text := "no worker is connected"
	if len(r.members) > 0 {
		text = fmt.Sprintf("%d of %d workers are connected", len(r.members), r.quorum)
	}
	for _, h := range r.strangers {
		return fmt.Errorf("%s, but %s", text, stranger(h))
	}
	return errors.New(text)
}

// makeDo stops waiting for the quorum, if that lets the job begin.
func (r *roster) makeDo() bool {
	if r.quorum == 0 || len(r.members) == 0 {
		return false
	}
	r.log.Warn(fmt.Sprintf("going on with %d of %d workers", len(r.members), r.quorum))
	r.quorum = 0
	return true
}

// team returns the workers that get shards: all, if all are benched.
func (r *roster) team() []*member {
	team := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return m.benched > 0 })
	if len(team) == 0 {
		return r.members
	}
	return team
}

// shares divides the shards in proportion to threads.
func (r *roster) shares() map[string]int {
	if r.quorum > 0 {
		return nil
	}
	team, total := r.team(), 0
	for _, m := range team {
		total += m.Threads
	}
	shares, threads, given := make(map[string]int, len(team)), 0, 0
	for _, m := range team {
		threads += m.Threads
		shares[m.Worker] = (r.shards*threads+total-1)/total - given
		given += shares[m.Worker]
	}
	return shares
}

func (r *roster) working(worker string) bool {
	m := r.byName[worker]
	return m != nil && m.benched == 0
}

func (r *roster) anyWorking() bool {
	return slices.ContainsFunc(r.members, func(m *member) bool { return m.benched == 0 })
}

func (r *roster) bench(worker string) {
	if m := r.byName[worker]; m != nil {
		m.benched, m.slowSince = benchedFor, time.Time{}
	}
}

// rest forgets the reports of the last pass.
func (r *roster) rest() {
	for _, m := range r.members {
		m.report, m.excuse = report{header: m.header, Threads: m.Threads}, 0
	}
}

// settle notes that a worker's sum has had its verdict.
func (r *roster) settle(worker string) {
	if m := r.byName[worker]; m != nil {
		m.Mapped, m.Effort.Busy = 0, false
	}
}

// mapped counts the shards that are done, in sums still to come.
func (r *roster) mapped() (shards int) {
	for _, m := range r.members {
		shards += m.Mapped
	}
	return shards
}
