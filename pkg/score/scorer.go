package score

import (
	"cmp"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A Scorer scores answers to one set of items. It tabulates them as examinees need
// it, so keep one for many. It serves many goroutines.
type Scorer struct {
	request     Request
	guesses     bool // an item has personal guessing
	priors      *integrator
	ownGroups   func() *integrator // for plausible values
	solvers     sync.Pool
	conversions conversions
}

// New returns the scorer of a request.
func New(request Request) *Scorer {
	request.Prior = cmp.Or(request.Prior, grid.Standard)
	pooled := grid.Test{Items: request.Items, Populations: []grid.Normal{request.Prior}, Guessing: request.Guessing}
	grouped, assumed := pooled, pooled
	if request.Groups != nil {
		grouped.Populations = request.Groups
	}
	if request.GroupPriors {
		assumed = grouped
	}
	s := &Scorer{request: request, guesses: HasGuessing(request.Items), priors: newIntegrator(assumed, request.Grid)}
	// Draws need an even grid that is fine enough, whatever the job sets.
	s.ownGroups = sync.OnceValue(func() *integrator { return newIntegrator(grouped, grid.Settings{}) })
	shared := sync.OnceValue(func() *tables { return newTables(request.Items, s.priors.layout) })
	s.solvers.New = func() any { return &solver{profile: newProfile(shared())} }
	return s
}

// One returns the estimate for one examinee's answers, in any order. With
// GroupPriors it assumes the first group. Without answers there is no estimate.
func (s *Scorer) One(estimator Estimator, answers []answer.Answer) Estimate {
	if len(answers) == 0 {
		return noEstimate
	}
	if estimator == Sum {
		return s.summedOne(answers)
	}
	cells := make([]uint16, 1, 1+len(answers))
	for _, given := range answers {
		cells = append(cells, uint16(s.priors.layout.Cell(int(given.Item), int(given.Category))))
	}
	var mean Estimate
	if estimator == EAP || s.guesses {
		if s.priors.walkOne(cells, gridFor(len(answers)), func(p *posterior) { mean = p.mean() }); estimator == EAP {
			return mean
		}
	}
	solver := s.solvers.Get().(*solver)
	defer s.solvers.Put(solver)
	solver.set(cells[1:], mean.Guessing)
	var estimate Estimate
	switch estimator {
	case MAP:
		estimate = solver.bayesModal(s.priors.test.Populations[0])
	case WLE:
		estimate = solver.wle()
	case MLE:
		estimate = solver.mle()
	case MLELord, MLESamejima:
		mle := solver.mle()
		estimate = solver.withError(solver.corrected(estimator, mle.Ability), 0)
		estimate.Modes = mle.Modes
	default:
		return noEstimate
	}
	estimate.Guessing, estimate.GuessingSE = mean.Guessing, mean.GuessingSE
	return estimate
}

// means returns the EAP estimates.
func (s *Scorer) means(sat sitting) []Estimate {
	estimates := slices.Repeat([]Estimate{noEstimate}, sat.Examinees)
	s.priors.walk(sat, func(examinees []int32, p *posterior) {
		mean := p.mean()
		for _, j := range examinees {
			estimates[j] = mean
		}
	})
	return estimates
}
