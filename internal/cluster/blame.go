package cluster

import (
	"fmt"
	"strings"
)

// tries is how often a shard or a worker may fail in one pass.
const tries = 3

// blame is what a pass remembers in order to tell a bad shard from a bad worker.
type blame struct {
	watch    bool
	lostOn   map[string]shardList // what each lost worker was mapping
	failures map[string]int       // by worker
}

// suspects are the shards on which a worker has failed or been lost.
func (p *pass) suspects() shardList {
	if !p.watch {
		return nil
	}
	return shardsWhere(p.shards, func(a *account) bool { return a.strikes > 0 && a.countedFor == "" })
}

// mourn closes in on a shard that crashes workers. After one loss in a pass,
// workers name each shard before they map it. The shards that a lost worker has
// named are then mapped one at a time, so that further losses strike only the culprit.
func (j *Job) mourn(lost *member) {
	p := j.pass
	if !p.open() {
		return
	}
	if !p.watch {
		p.watch, p.lostOn = true, map[string]shardList{}
		return
	}
	p.lostOn[lost.Worker] = lost.Running
	var culprits shardList
	for _, shard := range lost.Running {
		if p.shards[shard].strikes++; p.shards[shard].strikes >= tries {
			culprits = append(culprits, shard)
		}
	}
	if culprits != nil {
		p.fail(fmt.Errorf("%s has brought down %d workers, the last being %s; see its log, and its memory limit",
			j.describe(culprits), tries, lost.Worker))
	}
}

// forgive clears the shards of a worker that was taken for lost, and is back.
func (p *pass) forgive(worker string) {
	for _, shard := range p.lostOn[worker] {
		p.shards[shard].strikes--
	}
	delete(p.lostOn, worker)
}

// blameFailure gives a failed shard to other workers, since the fault may be this
// one's. So may a problem be, such as a file that only this worker cannot see.
func (j *Job) blameFailure(worker string, f failure) {
	p := j.pass
	if f.Shard < 0 || f.Shard >= len(p.shards) {
		return
	}
	if p.failures == nil {
		p.failures = map[string]int{}
	}
	p.failures[worker]++
	p.shards[f.Shard].strikes++
	j.roster.bench(worker)
	shard, problems := j.describe(shardList{f.Shard}), f.Problems.Err()
	switch {
	case problems != nil && (len(p.failures) >= tries || !j.roster.anyWorking()):
		p.fail(problems)
	case problems == nil && max(p.failures[worker], p.shards[f.Shard].strikes) >= tries:
		p.fail(fmt.Errorf("%s failed on worker %s, at the last of %d tries: %s", shard, worker, tries, f.Cause))
	default:
		j.log.Info(shard+" failed; trying again", "worker", worker, "cause", f.Cause)
		nudge(j.reshared)
	}
}

func (j *Job) describe(shards shardList) string {
	const shown = 4
	var names []string
	for _, shard := range shards[:min(len(shards), shown)] {
		name := fmt.Sprintf("shard %d", shard)
		if j.spec.Describe != nil {
			name += " (" + j.spec.Describe(shard) + ")"
		}
		names = append(names, name)
	}
	if len(shards) > shown {
		names = append(names, fmt.Sprintf("%d more", len(shards)-shown))
	}
	return strings.Join(names, " or ")
}
