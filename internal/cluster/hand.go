package cluster

import (
	"context"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A hand counts the tickets of a shift.
type hand struct {
	held, asked, limit int
	renewed            time.Time
	fetchFailed        bool // wait for the next beat
}

// lapsed reports whether JetStream may have given the tickets to others.
func (s *shift) lapsed() bool { return time.Since(s.renewed) > s.timeout-s.timeout/beats }

func (s *shift) renewTickets() {
	s.renewed = time.Now()
	for shard := range s.shards {
		if ticket := s.shards[shard].ticket; ticket != nil {
			_ = ticket.InProgress() // if this is lost often, the ticket goes to another
		}
	}
}

// letGo forgets a ticket without telling the queue.
func (s *shift) letGo(shard int) {
	if s.shards[shard].ticket != nil {
		s.shards[shard].ticket = nil
		s.held--
	}
}

func (s *shift) forgetTickets() {
	s.abandon()
	for shard := range s.shards {
		s.letGo(shard)
	}
}

// returnSurplus gives back tickets over the limit, but none whose shard this pass has begun or counted.
func (s *shift) returnSurplus() {
	for shard := len(s.shards) - 1; shard >= 0 && s.held > s.limit; shard-- {
		if h := s.shards[shard]; h.ticket != nil && !h.batched && (h.wanted || s.limit == 0 || len(s.call.Missing) == 0) {
			_ = h.ticket.Nak() // if this is lost, the ticket lapses
			s.letGo(shard)
		}
	}
}

// fetchTickets asks the queue for as many tickets as the limit allows.
func (s *shift) fetchTickets() {
	count, deal := s.limit-s.held-s.asked, s.call.Deal
	if count <= 0 || deal == "" || s.fetchFailed {
		return
	}
	s.asked += count
	go func() {
		taken, err := s.fetch(deal, count)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked -= count - taken
		s.fetchFailed = err != nil && deal == s.call.Deal
		s.advance()
	}()
}

// fetch waits only a beat, so that a frozen worker's request is gone before its tickets are redelivered.
func (s *shift) fetch(deal string, count int) (taken int, err error) {
	ctx, cancel := context.WithTimeout(s.ctx, s.timeout/2)
	defer cancel()
	consumer, err := s.w.js.Consumer(ctx, ticketStream, deal)
	if err != nil {
		return 0, err
	}
	tickets, err := consumer.Fetch(count, jetstream.FetchMaxWait(s.timeout/beats))
	if err != nil {
		return 0, err
	}
	arriving := tickets.Messages()
	for ticket := range arriving {
		taken++
		s.take(deal, ticket, len(arriving) == 0)
	}
	return taken, tickets.Error()
}

func (s *shift) take(deal string, ticket jetstream.Msg, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked--
	shard, err := strconv.Atoi(string(ticket.Data()))
	switch {
	case err != nil, shard < 0, shard >= len(s.shards), deal != s.call.Deal:
	case s.shards[shard].ticket != nil:
		s.shards[shard].ticket = ticket
	case s.held >= s.limit:
		_ = ticket.Nak()
	default:
		s.shards[shard].ticket = ticket
		s.held++
	}
	if last {
		s.advance()
	}
}
