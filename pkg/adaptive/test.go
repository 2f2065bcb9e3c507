package adaptive

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// A Test is one examinee's. Its state is its seed and its answers: to resume it
// elsewhere, start it again and record them. It serves one goroutine.
type Test struct {
	plan     *Plan
	seed     uint64
	answers  []answer.Answer
	items    []item.Item // those answered
	used     []bool
	estimate score.Estimate

	next      int // −1: the test is done
	exhausted bool
	room      []ranked
}

// Start begins a test, at θ = 0. The seed decides its randomesque choices.
func (p *Plan) Start(seed uint64) *Test {
	t := &Test{plan: p, seed: seed, used: make([]bool, len(p.pool.items))}
	t.estimate = score.Estimate{SE: math.Inf(1), Guessing: p.pool.guessing.Mean}
	t.choose()
	return t
}

// Next returns the item to present, as its place in the pool, or false if the test is done.
func (t *Test) Next() (i int, ok bool) { return t.next, !t.Done() }

// Done reports whether the test has ended.
func (t *Test) Done() bool { return t.next < 0 }

// Exhausted reports whether it ended, before its rule was met, for want of an item to offer.
func (t *Test) Exhausted() bool { return t.exhausted }

// Estimate returns the ability that the answers so far give.
func (t *Test) Estimate() score.Estimate { return t.estimate }

// Answers returns the answers so far, in their order. The caller must not change them.
func (t *Test) Answers() []answer.Answer { return t.answers }

// Record takes the answer to an item, which need not be the one that Next proposed.
func (t *Test) Record(i, category int) error {
	pool := t.plan.pool
	switch {
	case i < 0 || i >= len(pool.items):
		return fmt.Errorf("adaptive: the pool has no item %d", i)
	case t.used[i]:
		return fmt.Errorf("adaptive: item %d is already answered", i)
	case category < 0 || category >= pool.items[i].Categories:
		return fmt.Errorf("adaptive: item %d has the categories 0 to %d, not %d", i, pool.items[i].Categories-1, category)
	}
	t.record(i, uint8(category))
	return nil
}

func (t *Test) record(i int, category uint8) {
	pool := t.plan.pool
	t.answers, t.items, t.used[i] = append(t.answers, answer.Answer{Item: uint16(i), Category: category}), append(t.items, pool.items[i]), true
	for _, estimator := range [...]score.Estimator{t.plan.design.Estimator, score.WLE} {
		if estimate := pool.scorer.One(estimator, t.answers); math.Abs(estimate.Ability) < math.Inf(1) {
			t.estimate = estimate
			break
		}
	}
	t.choose()
}

// choose sets the next item.
func (t *Test) choose() {
	t.next, t.exhausted = -1, false
	if t.longEnough() {
		return
	}
	pool, design, stage := t.plan.pool, &t.plan.design, t.plan.stage(len(t.answers))
	among := func(stage []bool) []ranked {
		return pool.best(t.room, max(design.Randomesque, 1), t.estimate.Ability, t.estimate.Guessing, func(i int) bool {
			return stage[i] && !t.used[i] && !(design.UniqueMaximum && t.estimate.Ability < pool.critical[i])
		})
	}
	if t.room = among(stage); len(t.room) == 0 { // an opening that runs dry gives way to the rest of the pool
		t.room = among(t.plan.offered)
	}
	switch len(t.room) {
	case 0:
		t.exhausted = true
	case 1:
		t.next = t.room[0].item
	default:
		t.next = t.room[randomFor(t.seed, uint64(len(t.answers))).IntN(len(t.room))].item
	}
}

// randomFor returns a generator that is independent of those of neighbouring numbers.
func randomFor(seed, number uint64) *rand.Rand {
	return rand.New(rand.NewPCG(rand.NewPCG(seed, number).Uint64(), number))
}

func (t *Test) longEnough() bool {
	design, length := &t.plan.design, len(t.answers)
	switch {
	case design.MaxItems > 0 && length >= design.MaxItems:
		return true
	case design.Rule == Length || length < max(design.MinItems, 1):
		return false
	}
	precision := score.PrecisionAt(t.items, t.estimate.Ability, t.estimate.Guessing)
	amount := precision.Information
	switch design.Rule {
	case Upsilon:
		amount = precision.Upsilon
	case Xi:
		amount = precision.Xi
	}
	return 1/math.Sqrt(amount) <= design.SE
}
