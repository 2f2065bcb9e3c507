package diagnose

import (
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// An examineRequest asks for the second pass, which sees every single answer.
type examineRequest struct {
	Means    []float64 // the items' mean scores
	Heaviest float64   // the largest weight
	Pairs    pairing
}

// The sums over an option's choosers, each times the mass.
const (
	optionMass     = iota
	optionWeight   // the sampling weight
	restSum        // the ability from the other items, in sds from the pooled mean
	restSquares    // its square
	totalSum       // the raw score on the other items, as a share of the highest total
	totalSquares   // its square
	residualSquare // the posterior mean of (x − E(θ))², in shares of the highest score
	hiddenVariance // the part of that which comes from not knowing θ
	pairedSquare   // residualSquare times the examinee's other answers
	optionSums
)

// The sums behind alpha, each times the mass, over the examinees who have a score.
const (
	alphaMass    = iota
	alphaLength  // the number of scored answers, L
	alphaPairs   // L(L − 1)
	alphaSquares // the square of the sum of the answers' distances from their items' means
	alphaSums
)

type examineSums struct {
	All   lensSums
	Core  lensSums // only where some items are anchors and others are not
	Alpha fixed.Sums
}

// lensSums are what the posteriors from one set of items show.
type lensSums struct {
	Options      fixed.Sums // optionSums of each option
	Plausibility fixed.Sums // by option and shown ability: its choosers' posteriors from the other items
	Pairs        fixed.Sums // pairSums of each pair
}

func (s *examineSums) merge(other examineSums) {
	s.All.merge(other.All)
	s.Core.merge(other.Core)
	s.Alpha.Merge(other.Alpha)
}

func (s *lensSums) merge(other lensSums) {
	s.Options.Merge(other.Options)
	s.Plausibility.Merge(other.Plausibility)
	s.Pairs.Merge(other.Pairs)
}

type examiner struct {
	*model
	*examineRequest
	all, core *lens
}

func newExaminer(m *model, request *examineRequest) *examiner {
	e := &examiner{model: m, examineRequest: request, all: m.newLens(m.Populations, nil)}
	if m.hasCore() {
		e.core = m.newLens(m.Populations, isAnchor)
	}
	return e
}

func (e *examiner) add(total *Sums, shard Shard) {
	answers := e.categorised(shard.Options)
	w := e.all.newWalk(shard.Options, estep.Pack(answers, estep.LayoutOf(len(e.Populations), e.curves(nil))))
	defer w.release()
	totals := e.sumByExaminee(answers, func(i, x int) float64 { return e.score(i, x) / e.topTotal })
	sums := &total.Examination
	sums.Alpha.Merge(e.sumAlpha(answers))
	e.look(&sums.All, w, e.all, totals, e.core == nil)
	if e.core != nil {
		e.look(&sums.Core, w, e.core, totals, true)
	}
}

func (e *examiner) sumAlpha(answers *answer.Shard) fixed.Sums {
	distances := e.sumByExaminee(answers, func(i, x int) float64 {
		if e.Items[i].Pretest {
			return 0
		}
		return e.score(i, x) - e.Means[i]
	})
	sums := make([]float64, alphaSums)
	for j, count := range e.answeredOf(answers, isScored) {
		if mass, length := answers.Mass(j), float64(count); count > 0 {
			sums[alphaMass] += mass
			sums[alphaLength] += mass * length
			sums[alphaPairs] += mass * length * (length - 1)
			sums[alphaSquares] += mass * distances[j] * distances[j]
		}
	}
	return toFixed(sums, e.Mass*e.topTotal*e.topTotal)
}

// A look is one walk through one lens.
type look struct {
	*lens
	totals   []float64 // by examinee
	answered []int32   // likewise, of the lens's items
	seated   []seated

	options []float64
	curves  *curveSums // nil where none are wanted
	pairs   pairer

	scales    [batchSize]float64
	residuals [batchSize]residual
}

// seated is what a look knows of a chunk's examinee, besides the person.
type seated struct{ total, others float64 }

func (e *examiner) look(sums *lensSums, w *walk, l *lens, totals []float64, curves bool) {
	k := &look{lens: l, totals: totals, answered: e.answeredOf(w.shard, l.counts), options: make([]float64, e.options()*optionSums)}
	if curves {
		k.curves = l.newCurveSums()
	}
	pairs := make([]float64, e.Pairs.len()*pairSums)
	k.pairs = newPairer(&e.Pairs, pairs, k.answered)
	w.through(l, k)

	// Residuals are shares of the highest score, and their mean squares stay below 2.
	bound := 4 * e.Mass * max(e.Heaviest, 1)
	addFloats(&sums.Options, k.options, bound*max(e.reach(), float64(len(e.Items))))
	addFloats(&sums.Pairs, pairs, bound)
	if curves {
		k.curves.addTo(&sums.Plausibility)
	}
}

func (k *look) begin(c *chunk) {
	k.seated = resized(k.seated, len(c.examinees))
	for seat, j := range c.examinees {
		k.seated[seat] = seated{k.totals[j], float64(k.answered[j] - 1)}
	}
	k.pairs.begin(c)
	if k.curves != nil {
		k.curves.begin(c)
	}
}

func (k *look) end(c *chunk) { k.pairs.end(c) }

func (k *look) visit(c *chunk, b *batch) {
	score := k.score(b.item, k.Items[b.item].Options[b.option].Category)
	share, own := score/k.top(b.item), score/k.topTotal
	var sums [optionSums]float64
	for n, seat := range b.seats {
		p, s, dots := &c.people[seat], &k.seated[seat], (*[products]float64)(b.dots[n*products:])
		perRest, predicted := 1/dots[restTotal], dots[expected]*p.perTotal
		ability, total := dots[restAbility]*perRest, s.total-own
		r := residual{mean: share - predicted, spread: (dots[expectedTilt]*p.perTotal - predicted*p.mean) * p.perSD}
		k.scales[n], k.residuals[n] = p.mass*perRest, r
		square := p.mass * r.square()
		sums[optionMass] += p.mass
		sums[optionWeight] += p.mass * p.weight
		sums[restSum] += p.mass * ability
		sums[restSquares] += p.mass * ability * ability
		sums[totalSum] += p.mass * total
		sums[totalSquares] += p.mass * total * total
		sums[residualSquare] += square
		sums[hiddenVariance] += p.mass * r.spread * r.spread
		sums[pairedSquare] += square * s.others
	}
	option := k.firstOption[b.item] + b.option
	for n, sum := range sums {
		k.options[option*optionSums+n] += sum
	}
	if k.curves != nil {
		k.curves.add(c, option, b.seats, k.scales[:])
	}
	if k.includes(b.item) {
		k.pairs.add(c, b.item, b.seats, k.residuals[:len(b.seats)])
	}
}

// A residual is x − E(θ) over an examinee's posterior. Taken as linear in θ, two
// items' residuals have the mean product mean·mean′ + spread·spread′. The first
// term alone is Yen's Q3, and the second is what that falls short of 0 under the model.
type residual struct{ mean, spread float64 }

func (r residual) square() float64 { return r.mean*r.mean + r.spread*r.spread }
