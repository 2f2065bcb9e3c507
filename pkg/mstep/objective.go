package mstep

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// An Objective is the expected log-likelihood that an E-step's counts define, plus
// the priors. Where the counts were taken, its gradient is the marginal one.
type Objective struct {
	Rules   Rules
	Grid    grid.Grid
	Groups  [][]float64   // expected examinees: [group][node]
	Items   [][][]float64 // expected answers: [item][category][node]
	Counted *grid.Subset  // the nodes that Items has
}

// ItemGrid returns the nodes of the items' counts.
func (o *Objective) ItemGrid() grid.Grid { return o.Counted.Of(o.Grid) }

// A Step is what an M-step finds.
type Step struct {
	Next     []float64 // the vector at the maximum of each block
	Gradient []float64 // at the estimates where the step began
	LogPrior float64   // likewise
	// Reach is the longest Fisher scoring move of any coordinate. Unlike the move
	// to Next, it cannot be small because a line search was blocked.
	Reach float64
	// Needed holds a stabiliser for each item that runs off and has none yet.
	Needed map[int]Stabiliser
}

// Maximise makes one M-step from the estimates, on every core. Blocks do not see
// each other's new values, so their order cannot matter.
func (o *Objective) Maximise(from Estimates) Step {
	step := Step{Next: o.Rules.Vector(from), Needed: map[int]Stabiliser{}}
	step.Gradient = make([]float64, len(step.Next))
	logPriors, examinees := make([]float64, len(from.Items)+len(from.Populations)+1), from.Typical(o.masses())
	reaches := make([]float64, len(logPriors))
	var needed sync.Mutex
	o.eachBlock(from, func(b *solver, s surface, block, low, high int) {
		x, gradient := step.Next[low:high], step.Gradient[low:high]
		value := s.evaluate(x, gradient)
		logPriors[block] = s.logPrior()
		w := whitener(s, len(x))
		if it, isItem := s.(*itemSurface); isItem && it.rule.Stabiliser.Weight == 0 && it.runsOff(w, examinees.SD) {
			needed.Lock()
			step.Needed[block] = it.newStabiliser(examinees)
			needed.Unlock()
		}
		reaches[block] = b.maximise(s, x, value, gradient, w)
	})
	step.LogPrior, step.Reach = floats.Sum(logPriors), slices.Max(reaches)
	return step
}

// Gradient returns the objective's gradient anywhere, the counts staying as they are.
func (o *Objective) Gradient(at Estimates) []float64 {
	moved := *o
	if len(o.Rules.Guessing.Free) > 0 {
		moved.Grid = o.Grid.WithGuessing(at.Guessing, o.Grid.Levels)
	}
	vector := o.Rules.Vector(at)
	gradient := make([]float64, len(vector))
	moved.eachBlock(at, func(_ *solver, s surface, _, low, high int) { s.evaluate(vector[low:high], gradient[low:high]) })
	return gradient
}

func (o *Objective) masses() (masses []float64) {
	for _, counts := range o.Groups {
		masses = append(masses, floats.Sum(counts))
	}
	return masses
}

// eachBlock visits, concurrently, the surface of each block that has a free
// coordinate, with its place in the vector.
func (o *Objective) eachBlock(e Estimates, visit func(b *solver, s surface, block, low, high int)) {
	offsets := o.Rules.Offsets()
	var remaining atomic.Int64 // counts down, since the last block takes longest
	remaining.Store(int64(len(offsets) - 1))
	work := func() {
		b, items := new(solver), &itemSurface{grid: o.ItemGrid()}
		for block := int(remaining.Add(-1)); block >= 0; block = int(remaining.Add(-1)) {
			low, high, group := offsets[block], offsets[block+1], block-len(e.Items)
			switch {
			case low == high:
			case group < 0:
				items.reset(e.Items[block], o.Rules.Items[block], o.Items[block])
				visit(b, items, block, low, high)
			case group < len(e.Populations):
				visit(b, o.groupSurface(e, group), block, low, high)
			default:
				visit(b, o.guessingSurface(e), block, low, high)
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(offsets)/8) {
		others.Go(work)
	}
	work()
	others.Wait()
}
