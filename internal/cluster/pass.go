package cluster

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
)

// pullsAtOnce bounds the coordinator's memory when sums are large.
const pullsAtOnce = 4

// A pass is the coordinator's account of one request. The job's lock guards it.
type pass struct {
	number  int
	request parcel
	body    []byte
	began   time.Time

	ctx      context.Context
	cancel   context.CancelCauseFunc
	arrivals chan arrival
	pulls    chan struct{}
	news     chan struct{}

	shards     []account
	left       int
	collecting map[string]bool // workers whose sums are on their way in
	stalled    int             // beats without a broker or a worker
	blame
}

// An account is what has become of one shard in a pass.
type account struct {
	countedFor string // a worker
	strikes    int
}

// An arrival is an offer with its sum at hand.
type arrival struct {
	worker string
	offer  offer
	sum    []byte
}

func (p *pass) open() bool { return p.ctx != nil && p.ctx.Err() == nil }

func (p *pass) fail(err error) {
	if p.open() {
		p.cancel(err)
	}
}

func (p *pass) missing() shardList {
	if !p.open() {
		return nil
	}
	return shardsWhere(p.shards, func(a *account) bool { return a.countedFor == "" })
}

// Pass maps the request over all shards. It calls accept with sums that between
// them hold every shard exactly once, in no fixed order or grouping.
func (j *Job) Pass(ctx context.Context, request []byte, accept func(sum []byte) error) (err error) {
	p, err := j.openPass(ctx, request)
	if err != nil {
		return err
	}
	defer func() { j.closePass(p, err) }()
	for p.left > 0 {
		select {
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		case <-p.news:
		case a := <-p.arrivals:
			if j.count(p, a) {
				if err := accept(a.sum); err != nil {
					return err
				}
			}
		}
		if j.spec.Progress != nil {
			j.spec.Progress(j.c.Status().Progress)
		}
	}
	return nil
}

func (j *Job) openPass(ctx context.Context, request []byte) (*pass, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ousted != nil {
		return nil, j.ousted
	}
	p := &pass{
		number: j.pass.number + 1, began: time.Now(), shards: make([]account, j.spec.Shards), left: j.spec.Shards,
		arrivals: make(chan arrival), pulls: make(chan struct{}, pullsAtOnce), news: make(chan struct{}, 1),
		collecting: map[string]bool{},
	}
	p.request, p.body = j.c.depot.pack(request)
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	j.pass = p
	j.roster.rest()
	j.call(callSubject, false)
	return p, nil
}

func (j *Job) closePass(p *pass, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p.cancel(nil)
	j.c.depot.discard(p.request)
	p.body = nil
	if err != nil {
		j.call(callSubject, false) // nothing is missing, so the workers stop
	} else {
		j.roster.judge(p.began, true)
	}
}

// hear takes a worker's report.
func (j *Job) hear(msg *nats.Msg) {
	r, body, err := receive[report](msg)
	j.mu.Lock()
	defer j.mu.Unlock()
	if r.foreign() {
		j.roster.turnAway(r.header)
		return
	}
	if err != nil || r.Worker == "" || r.Threads < 1 || !r.Running.within(j.spec.Shards) {
		return
	}
	p := j.pass
	if r.Pass != p.number || !p.open() {
		r = report{header: r.header, Threads: r.Threads, Leaving: r.Leaving}
	}
	if j.roster.note(r) {
		p.forgive(r.Worker)
		nudge(j.reshared)
	}
	switch {
	case r.Failure != nil:
		j.blameFailure(r.Worker, *r.Failure)
	case r.Offer != nil && r.Offer.Shards.within(j.spec.Shards) && !p.collecting[r.Worker]:
		p.collecting[r.Worker] = true
		go j.collect(p, arrival{worker: r.Worker, offer: *r.Offer, sum: body})
	}
}

// collect fetches an offered sum and hands it to Pass. If it fails, the worker will offer the sum again.
func (j *Job) collect(p *pass, a arrival) {
	select {
	case p.pulls <- struct{}{}:
		defer func() { <-p.pulls }()
	case <-p.ctx.Done():
		return
	}
	var err error
	if a.sum, err = j.c.depot.unpack(p.ctx, a.offer.Sum, a.sum, j.c.config.Timeout/2); err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(p.collecting, a.worker)
		return
	}
	select {
	case p.arrivals <- a:
	case <-p.ctx.Done():
	}
}

// count enters a sum's shards, and reports true, unless any of them is counted already.
func (j *Job) count(p *pass, a arrival) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(p.collecting, a.worker)
	v := verdict{header: newHeader(j.run, ""), Serial: a.offer.Serial}
	for _, shard := range a.offer.Shards {
		if first := p.shards[shard].countedFor; first != "" {
			v.Counted = append(v.Counted, shard)
			if first != a.worker && j.roster.working(first) {
				v.Yield = append(v.Yield, shard)
			}
		}
	}
	fresh := len(v.Counted) == 0 && len(a.offer.Shards) > 0
	if fresh {
		for _, shard := range a.offer.Shards {
			p.shards[shard].countedFor = a.worker
		}
		p.left -= len(a.offer.Shards)
		v.Counted = a.offer.Shards
	}
	j.roster.settle(a.worker)
	send(j.c.conn, verdictSubject(a.worker), v, nil)
	return fresh
}

func (j *Job) progress() Progress {
	done := len(j.pass.shards) - j.pass.left + j.roster.mapped()
	return Progress{Done: min(done, j.spec.Shards), Shards: j.spec.Shards, Workers: len(j.roster.members)}
}
