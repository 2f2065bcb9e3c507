package adaptive

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// A Truth is how simulated examinees really answer an item.
type Truth struct {
	// Name decides the item's random numbers: an examinee gives an item of one name
	// the same answer under every design.
	Name string
	Item item.Item
	// Scored is the category that the test records for each of Item's; nil: the same.
	Scored []uint8
}

// Categories returns how many categories the test can record.
func (t *Truth) Categories() int {
	if t.Scored == nil {
		return t.Item.Categories
	}
	return int(slices.Max(t.Scored)) + 1
}

// A Study simulates examinees under one design. Studies with one seed see the same examinees.
type Study struct {
	Plan     *Plan
	Truths   []Truth       // of the pool's items, and then of any pretest items
	Pretest  int           // how many of those each examinee also answers, at random
	Guessing grid.Guessing // the true distribution, if a truth has personal guessing
	Seed     uint64
}

// The uses of an examinee's random numbers.
const (
	forSelection = iota
	forGuessing
	forPretest
)

// Simulate returns the finished test of one examinee, and the answers to pretest
// items, numbered as Truths are. They follow from seed, ability and replication.
func (s *Study) Simulate(theta float64, replication int) (*Test, []answer.Answer) {
	examinee := randomFor(randomFor(s.Seed, math.Float64bits(theta)).Uint64(), uint64(replication)).Uint64()
	guessing := 0.0
	if s.Guessing.Concentration > 0 {
		guessing = simulate.GuessingLevel(randomFor(examinee, forGuessing), s.Guessing, theta)
	}
	answerTo := func(i int) uint8 {
		truth := &s.Truths[i]
		category := simulate.Category(truth.Item, theta, guessing, float64(xxh3.HashStringSeed(truth.Name, examinee)>>11)/(1<<53))
		if truth.Scored != nil {
			return truth.Scored[category]
		}
		return category
	}
	test := s.Plan.Start(randomFor(examinee, forSelection).Uint64())
	for !test.Done() {
		test.record(test.next, answerTo(test.next))
	}
	var pretest []answer.Answer
	if pooled := len(s.Plan.pool.items); s.Pretest > 0 {
		for _, n := range randomFor(examinee, forPretest).Perm(len(s.Truths) - pooled)[:s.Pretest] {
			pretest = append(pretest, answer.Answer{Item: uint16(pooled + n), Category: answerTo(pooled + n)})
		}
	}
	return test, pretest
}
