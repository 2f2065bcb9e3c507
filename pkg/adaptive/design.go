package adaptive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// A Rule says when a test is long enough.
type Rule string

// The first three stop once 1/√(the function, at the estimate) is at most the
// design's SE (Samejima 1998, V).
const (
	Information Rule = "information"
	Upsilon     Rule = "upsilon"
	Xi          Rule = "xi"
	Length      Rule = "length" // only MaxItems ends the test
)

// A Design is one way to run a test. Estimator and Rule must be set.
type Design struct {
	// The test opens with so many graded items, and then with so many from the
	// least discriminating third of the pool (section III).
	Graded, LowDiscrimination int

	// Any but the summed score. While an MLE is infinite, or has no correction,
	// the WLE stands in for it.
	Estimator score.Estimator

	Randomesque   int          // pick at random among so many of the most informative items
	UniqueMaximum bool         // offer no 3PL item below its θ_g (section II)
	Models        []item.Model // after the graded opening, offer only these; nil: all

	Rule               Rule
	SE                 float64
	MinItems, MaxItems int // 0: no limit
}

// A Plan is a design that fits a pool. It serves many goroutines.
type Plan struct {
	pool   *Pool
	design Design
	// By item, whether each stage of a test may offer it.
	graded, flat, offered []bool
}

// Plan checks a design against the pool.
func (p *Pool) Plan(design Design) (*Plan, error) {
	if err := design.check(); err != nil {
		return nil, err
	}
	n := len(p.items)
	plan := &Plan{pool: p, design: design, graded: make([]bool, n), flat: make([]bool, n), offered: make([]bool, n)}
	var offered []int
	graded := 0
	for i, it := range p.items {
		if traits := it.Model.Traits(); it.Categories > 2 && !traits.Nominal && !traits.Multimodal {
			plan.graded[i] = true
			graded++
		}
		if plan.offered[i] = design.Models == nil || slices.Contains(design.Models, it.Model); plan.offered[i] {
			offered = append(offered, i)
		}
	}
	switch {
	case graded < design.Graded:
		return nil, fmt.Errorf("it opens with %d graded items, but the pool has %d", design.Graded, graded)
	case len(offered) == 0:
		return nil, errors.New("the pool has no item of the models that it selects")
	}
	slices.SortStableFunc(offered, func(a, b int) int { return cmp.Compare(steepness(p.items[a]), steepness(p.items[b])) })
	// Items as flat as the last of the third belong to it too.
	last := min(max(len(offered)/3, design.Graded+design.LowDiscrimination, 1), len(offered)) - 1
	for _, i := range offered {
		plan.flat[i] = steepness(p.items[i]) <= steepness(p.items[offered[last]])
	}
	return plan, nil
}

func (d Design) check() error {
	switch {
	case !slices.Contains([]score.Estimator{score.EAP, score.MAP, score.MLE, score.WLE, score.MLELord, score.MLESamejima}, d.Estimator):
		return fmt.Errorf("the estimator %q cannot steer a test", d.Estimator)
	case !slices.Contains([]Rule{Information, Upsilon, Xi, Length}, d.Rule):
		return fmt.Errorf("there is no stopping rule %q", d.Rule)
	case d.Rule != Length && !(d.SE > 0):
		return errors.New("it has no error to stop at")
	}
	return nil
}

// stage returns which items may be offered after so many answers.
func (p *Plan) stage(answered int) []bool {
	switch {
	case answered < p.design.Graded:
		return p.graded
	case answered < p.design.Graded+p.design.LowDiscrimination:
		return p.flat
	}
	return p.offered
}
