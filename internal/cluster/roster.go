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
	// slowness is how many times the usual pace counts as slow.
	slowness = 4
)

// A roster shares the shards among the workers that answer a job's calls.
type roster struct {
	shards  int
	quorum  int // workers to wait for; 0 once they have come
	timeout time.Duration
	log     *slog.Logger

	members   []*member // in order of arrival
	byName    map[string]*member
	strangers map[string]int // workers of another protocol
	lost      int
	coldPace  time.Duration // the slowest usual pace of any pass: that of reading the data
}

// A member is a worker, with its latest report.
type member struct {
	report
	silent    int // beats
	benched   int // beats to go
	slowSince time.Time
}

func newRoster(config Config, shards int) roster {
	r := roster{
		shards: shards, quorum: config.Workers, timeout: config.Timeout, log: config.Log,
		byName: map[string]*member{}, strangers: map[string]int{},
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
		r.strangers[h.Worker] = h.Protocol
		r.log.Warn(stranger(h.Worker, h.Protocol) + "; it gets no work")
	}
}

func stranger(worker string, protocol int) string {
	return fmt.Sprintf("worker %s speaks protocol %d, and this coordinator %d", worker, protocol, Protocol)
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
	for worker, protocol := range r.strangers {
		return fmt.Errorf("%s, but %s", text, stranger(worker, protocol))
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

func (r *roster) bench(worker string) {
	if m := r.byName[worker]; m != nil {
		m.benched, m.slowSince = benchedFor, time.Time{}
	}
}

// judge benches a worker that has been slow for a timeout, in one long pass or
// through many short ones. Only the end of a pass can clear a worker.
func (r *roster) judge(passBegan time.Time, passEnded bool) {
	team := r.team()
	var paces []time.Duration
	for _, m := range team {
		if m.Effort.Pace > 0 {
			paces = append(paces, m.Effort.Pace)
		}
	}
	slices.Sort(paces)
	var usual time.Duration
	if len(paces) > 0 {
		usual = paces[(len(paces)-1)/2]
	}
	if passEnded {
		r.coldPace = max(r.coldPace, usual)
	}
	for _, m := range team {
		limit := slowness * usual
		switch {
		case len(paces) == 1 && len(team) > 1 && !passEnded: // nobody to compare with, but others stand idle
			limit = r.timeout / 2
		case m.Effort.Cold:
			limit = slowness * max(usual, r.coldPace)
		}
		switch slow := m.Effort.Pace > limit; {
		case !slow && passEnded:
			m.slowSince = time.Time{}
		case !slow, !passEnded && !m.Effort.Busy:
		case m.slowSince.IsZero():
			m.slowSince = passBegan
		case time.Since(m.slowSince) >= r.timeout:
			r.log.Info("a worker is slow; its shards go to the others", "worker", m.Worker, "pace", m.Effort.Pace, "usual", usual)
			r.bench(m.Worker)
		}
	}
}

// rest forgets the reports of the last pass.
func (r *roster) rest() {
	for _, m := range r.members {
		m.report = report{header: m.header, Threads: m.Threads}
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
