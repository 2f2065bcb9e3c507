package cluster

import (
	"slices"
	"time"
)

// slowness is how many times the usual pace counts as slow.
const slowness = 4

// judge benches a worker that has been slow for a timeout, in one long pass or
// through many short ones. Only the end of a pass can clear a worker.
//
// The cause may be a heavy shard, which would then go from worker to worker and
// never be finished. So each benching gives the shard's next holder four times as long.
func (r *roster) judge(passBegan time.Time, passEnded bool) {
	team := r.team()
	usual, paces := usualPace(team)
	if passEnded {
		r.coldPace = max(r.coldPace, usual)
	}
	for _, m := range team {
		for _, shard := range m.Running {
			m.excuse = max(m.excuse, r.dragged[shard])
		}
		limit := slowness * usual
		switch {
		case paces == 1 && len(team) > 1 && !passEnded: // nobody to compare with, but others stand idle
			limit = r.timeout / 2
		case m.Effort.Cold:
			limit = slowness * max(usual, r.coldPace)
		}
		switch slow := m.Effort.Pace > limit; {
		case passEnded && (!slow || m.excuse > 0):
			m.slowSince = time.Time{}
		case !slow, !passEnded && !m.Effort.Busy:
		case m.slowSince.IsZero():
			m.slowSince = passBegan
		case time.Since(m.slowSince) >= r.timeout<<(2*m.excuse):
			r.log.Info("a worker is slow; its shards go to the others", "worker", m.Worker, "pace", m.Effort.Pace, "usual", usual)
			r.bench(m.Worker)
			for _, shard := range m.Running {
				r.dragged[shard]++
			}
		}
	}
}

// usualPace returns the median pace of the workers that have one, and how many do.
func usualPace(team []*member) (usual time.Duration, known int) {
	var paces []time.Duration
	for _, m := range team {
		if m.Effort.Pace > 0 {
			paces = append(paces, m.Effort.Pace)
		}
	}
	if len(paces) == 0 {
		return 0, 0
	}
	slices.Sort(paces)
	return paces[(len(paces)-1)/2], len(paces)
}
