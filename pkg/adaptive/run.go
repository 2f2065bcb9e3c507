package adaptive

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

// A Result says how a design did.
type Result struct {
	Rows     []Row     // by ability
	Exposure []float64 // for each of the study's Truths, the share of all tests that presented it
}

// A Batch is some tests of one ability.
type Batch struct {
	Ability float64
	Answers [][]answer.Answer // by test, in the order given; pretest items come last

	first int
	tally tally
}

// batchSize is fixed, so that sums do not depend on the number of threads.
const batchSize = 100

// Run simulates so many examinees at each ability, on every core. It hands each
// batch to visit, in order.
func (s *Study) Run(ctx context.Context, abilities []float64, replications int, visit func(*Batch) error) (Result, error) {
	result := Result{Exposure: make([]float64, len(s.Truths))}
	for _, theta := range abilities {
		var total tally
		for first := 0; first < replications; {
			if err := ctx.Err(); err != nil {
				return Result{}, err
			}
			var wave []*Batch
			var running sync.WaitGroup
			for ; first < replications && len(wave) < 8*runtime.GOMAXPROCS(0); first += batchSize {
				batch := &Batch{Ability: theta, Answers: make([][]answer.Answer, min(batchSize, replications-first)), first: first}
				wave = append(wave, batch)
				running.Go(func() { s.fill(batch) })
			}
			running.Wait()
			for _, batch := range wave {
				total.merge(batch.tally)
				for _, given := range slices.Concat(batch.Answers...) {
					result.Exposure[given.Item]++
				}
				if err := visit(batch); err != nil {
					return Result{}, err
				}
			}
		}
		result.Rows = append(result.Rows, total.row(theta))
	}
	for i := range result.Exposure {
		result.Exposure[i] /= float64(len(abilities) * replications)
	}
	return result, nil
}

func (s *Study) fill(batch *Batch) {
	for n := range batch.Answers {
		test, pretest := s.Simulate(batch.Ability, batch.first+n)
		batch.tally.add(test, batch.Ability)
		batch.Answers[n] = append(test.answers, pretest...)
	}
}
