package calibrate

import (
	"cmp"
	"context"

	"github.com/thetagrid/thetagrid/pkg/covariance"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// Data makes passes over all the answers: a map over shards, and a sum.
type Data interface {
	// Count makes [estep.Tables.Add] add up every shard.
	Count(ctx context.Context, request estep.Request) (estep.Counts, error)
	// Inform makes [covariance.Tables.Add] add up every shard.
	Inform(ctx context.Context, request covariance.Request) (covariance.Sums, error)
}

// A Design says what is to be estimated, in the order in which the shards number
// items and groups.
type Design struct {
	Items     []Item
	Groups    []Group // at least one
	Reference int     // the group that is N(0, 1) unless anchors set the scale

	MostAnswers int  // the most items that one examinee answered; 0: all
	Weighted    bool // the shards hold sampling weights

	Guessing         grid.Guessing // needed for personal guessing items
	EstimateGuessing GuessingParts

	Priors mstep.Priors
	Grid   grid.Settings
}

// An Item is an item to be calibrated, or an anchor.
type Item struct {
	Name         string
	Model        item.Model
	D            float64          // 0 means 1
	Answered     float64          // how many examinees answered it; 0: the sum of Counts
	Counts       []float64        // the mass of the answers in each category
	Alternatives int              // a 3PL's c has its prior from this, unless Design.Priors has one
	Given        []item.Parameter // starting values, for any of its parameters
	Held         []string         // those of Given that stay; all of them in an anchor
}

// A Group is examinees who share an ability distribution.
type Group struct {
	Name      string
	Examinees float64 // 0: Mass
	Mass      float64 // Σ frequency × weight
}

func (g Group) examinees() float64 { return cmp.Or(g.Examinees, g.Mass) }

// GuessingParts picks parameters of the distribution of guessing levels.
type GuessingParts struct{ Mean, Concentration, Slope bool }

// Options steer a fit. The zero Options are the defaults, without standard errors.
type Options struct {
	// Tolerance is how far from the maximum the slopes, intercepts and populations
	// may end; 1e-5 unless set.
	Tolerance      float64
	MaxIterations  int // passes of the E-step; 500 unless set
	StandardErrors bool

	// AfterIteration, if set, is called after each pass. Given the state, in any
	// later process, as Resume, Fit goes on to the very same result. The state
	// changes once the call returns, and can be encoded with gob.
	AfterIteration func(Iteration, *State) error
	Resume         *State
}

// An Iteration is the record of one pass.
type Iteration struct {
	Number        int
	LogLikelihood float64
	Distance      float64 // how far the maximum is thought to be; always finite
	Rejected      bool    // an extrapolation overshot, and was taken back
}

// A Result is a calibration. The log-likelihood is that of its estimates.
type Result struct {
	mstep.Estimates

	Pooled        grid.Normal // all groups together
	Converged     bool
	LogLikelihood float64 // marginal, without priors
	Parameters    int     // how many were estimated
	Iterations    []Iteration
	Grid          grid.Grid
	Stabilised    []bool  // by item: it ran off, and has a weak prior
	Errors        *Errors // nil unless asked for and possible
	Warnings      []string
}

// Errors are standard errors, each in the place of its estimate. Whatever was not
// estimated has 0.
type Errors struct {
	Method      string
	Items       [][]float64 // in the order of [item.Item.Parameters]
	Populations []grid.Normal
	Pooled      grid.Normal
	Guessing    grid.Guessing
}

func (d Design) masses() (byGroup []float64, total float64) {
	for _, group := range d.Groups {
		byGroup, total = append(byGroup, group.Mass), total+group.Mass
	}
	return byGroup, total
}
