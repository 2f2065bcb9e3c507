package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A shift is a worker's part in one run. Every event takes the lock, changes the
// state and calls advance, which starts whatever that state asks for.
type shift struct {
	w        *Worker
	run, job string
	timeout  time.Duration
	wait     time.Duration
	ctx      context.Context
	cancel   context.CancelFunc
	silent   atomic.Int64   // beats since the last call, with a broker
	cutOff   atomic.Int64   // and without one
	busy     sync.WaitGroup // goroutines that use the session

	opening sync.Mutex
	session Session

	mu     sync.Mutex
	call   call // the latest
	body   []byte
	shards []holding
	hand
	batch   *batch
	running int
	resting bool // after a failure, until the next beat
	tally   tally
}

// A holding is what a worker has to do with one shard.
type holding struct {
	ticket  jetstream.Msg // nil unless the shard is this worker's
	wanted  bool          // in this pass
	batched bool          // in the sum being made
	running bool          // perhaps for an abandoned sum
	began   time.Time     // while it has a thread
	cached  bool          // the session has met it
}

func newShift(w *Worker, c call) *shift {
	s := &shift{w: w, run: c.Run, job: c.Job, timeout: c.Timeout, wait: c.Wait, shards: make([]holding, c.Shards)}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.renewed = time.Now()
	return s
}

// hear brings the shift in line with a call.
func (s *shift) hear(c call, body []byte) {
	s.silent.Store(0)
	s.cutOff.Store(0)
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.call
	if c.Pass < last.Pass || c.Shards != len(s.shards) {
		return
	}
	if c.Deal != last.Deal || s.lapsed() {
		s.forgetTickets()
		s.renewed = time.Now()
	}
	s.call, s.body = c, body
	newPass, share := c.Pass != last.Pass, c.Shares[s.w.name]
	if newPass || share == 0 || len(c.Missing) == 0 {
		s.abandon()
	}
	s.want(c.Missing, newPass)
	if newPass || share != last.Shares[s.w.name] {
		s.limit = share
		s.returnSurplus()
	}
	if newPass {
		s.resting, s.tally = false, tally{}
		s.dropMoved()
	}
	if c.Beat {
		s.onBeat(share)
	}
	if c.Beat || last.Run == "" {
		s.report(nil)
	}
	s.advance()
}

// want notes the missing shards. Within a pass they only become fewer, and a verdict may have overtaken this call.
func (s *shift) want(missing shardList, newPass bool) {
	for shard := range s.shards {
		h := &s.shards[shard]
		listed := len(missing) > 0 && missing[0] == shard
		if listed {
			missing = missing[1:]
		}
		h.wanted = listed && (newPass || h.wanted)
	}
}

func (s *shift) onBeat(share int) {
	s.renewTickets()
	// Shares add up to all tickets, unless one is held twice. So an idle worker looks for strays.
	if s.batch == nil && !s.resting && len(s.call.Missing) > 0 {
		s.limit = max(s.limit, s.held+share)
	}
	s.resting, s.fetchFailed = false, false
}

// dropMoved frees the caches of shards that are no longer this worker's.
func (s *shift) dropMoved() {
	for shard := range s.shards {
		if h := &s.shards[shard]; h.cached && h.ticket == nil && !h.running {
			h.cached = false
			s.session.Drop(shard)
		}
	}
}

func (s *shift) advance() {
	if s.ctx.Err() != nil {
		return
	}
	if s.lapsed() {
		s.forgetTickets()
		return
	}
	s.fetchTickets()
	if s.resting || s.batch != nil && s.batch.sealed {
		return
	}
	for shard := 0; shard < len(s.shards) && s.running < s.w.config.Threads; shard++ {
		if h := &s.shards[shard]; h.ticket != nil && h.wanted && !h.batched && !h.running {
			s.launch(shard)
		}
	}
	if s.batch != nil && s.batch.running == 0 {
		s.seal()
	}
}

// report tells the coordinator the shift's state, with the sum that awaits its verdict.
func (s *shift) report(f *failure) {
	r := report{
		header: s.w.header(s.run), Threads: s.w.config.Threads, Pass: s.call.Pass, Failure: f, Effort: s.effort(),
		Running: shardsWhere(s.shards, func(h *holding) bool { return !h.began.IsZero() }),
	}
	var body []byte
	if b := s.batch; b != nil {
		r.Mapped, r.Offer, body = b.mapped, b.offer, b.body
	}
	send(s.w.conn, reportSubject(s.run), r, body)
}

// settle acts on the verdict on an offer.
func (s *shift) settle(v verdict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.batch
	if b == nil || b.offer == nil || b.offer.Serial != v.Serial || !v.Counted.within(len(s.shards)) || !v.Yield.within(len(s.shards)) {
		return
	}
	for _, shard := range v.Counted {
		s.shards[shard].wanted = false
	}
	for _, shard := range v.Yield {
		s.letGo(shard)
	}
	s.abandon()
	s.advance()
}

// resign hands everything back, so that nobody waits for a timeout.
func (s *shift) resign() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	s.abandon()
	send(s.w.conn, reportSubject(s.run), report{header: s.w.header(s.run), Threads: s.w.config.Threads, Leaving: true}, nil)
	s.limit = 0
	s.returnSurplus()
}

// close follows the end of the shift's context.
func (s *shift) close() {
	s.mu.Lock()
	s.abandon()
	s.mu.Unlock()
	s.busy.Wait()
	if s.session != nil {
		s.session.Close()
	}
}

// open returns the session, and opens it if no earlier try has succeeded.
func (s *shift) open(manifest parcel) (Session, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.session != nil {
		return s.session, nil
	}
	data, err := s.w.depot.unpack(s.ctx, manifest, nil, s.timeout/2)
	if err != nil {
		return nil, err
	}
	session, err := s.w.service.Open(s.ctx, data)
	if err != nil {
		return nil, err
	}
	s.session = session
	return session, nil
}
