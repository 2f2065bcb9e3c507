package calibrate

import (
	"cmp"
	"context"
	"math"

	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/knots"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// State is all that a fit carries from one pass to the next. Its fields are
// exported for gob alone.
type State struct {
	Rules       mstep.Rules
	Trial       mstep.Estimates // where the next pass goes
	Best        mstep.Estimates // the last estimates that a pass did not reject
	BestGrid    grid.Grid
	BestFit     float64
	Converged   bool
	Turned      bool // the scale has been turned round once
	Iterations  []Iteration
	Accelerator accelerator
	Springs     []spring
	Warps       mstep.Warps
	Stride      float64 // the most by which the linkage has lengthened a step

	Plan    grid.Plan
	Basis   *knots.Basis // nil where every node is counted
	Planned []float64    // the vector when the plan was last confirmed

	Suspects     []int // the items, and after them the groups, that seemed to run off at the last pass
	Undetermined []int // guessing parameters that were given up
	Checked      int   // the pass at which their errors were last looked at
}

type fit struct {
	State

	data    Data
	design  Design
	options Options
	scale   scale
	mass    float64
	linkage *linkage // it follows from the data alone, so a checkpoint does without
}

const usualTolerance = 1e-5

// Fit calibrates. Estimates that do not converge are still returned, and say so.
// A design that cannot be estimated is a [problem.Problem].
func Fit(ctx context.Context, data Data, design Design, options Options) (*Result, error) {
	options.Tolerance, options.MaxIterations = cmp.Or(options.Tolerance, usualTolerance), cmp.Or(options.MaxIterations, 500)
	start, rules, err := design.start()
	if err != nil {
		return nil, err
	}
	f := &fit{Rules: rules, Trial: start, data: data, design: design, options: options, scale: design.scale(start, rules)}
	_, f.mass = design.masses()
	if options.Resume != nil {
		f.State = *options.Resume
	}
	for {
		if err := f.climb(ctx); err != nil {
			return nil, err
		}
		result, err := f.result(ctx)
		if err != nil || result != nil {
			return result, err
		}
	}
}

// guessingPatience is how many passes a fit may take before it asks whether the
// data determine the guessing distribution at all.
const guessingPatience = 100

func (f *fit) exhausted() bool { return len(f.Iterations) >= f.options.MaxIterations }

// climb makes passes until the fit converges or must be looked at.
func (f *fit) climb(ctx context.Context) error {
	for !f.Converged && !f.exhausted() && (len(f.Rules.Guessing.Free) == 0 || len(f.Iterations) < f.Checked+guessingPatience) {
		iteration, err := f.iterate(ctx)
		if err != nil {
			return err
		}
		f.Iterations = append(f.Iterations, iteration)
		if f.options.AfterIteration != nil {
			if err := f.options.AfterIteration(iteration, &f.State); err != nil {
				return err
			}
		}
	}
	return nil
}

// nearEnd is the distance from the maximum within which the springs and the warps hardly change.
const nearEnd = 0.5

// iterate makes one E-step and one M-step, and chooses the next trial.
func (f *fit) iterate(ctx context.Context) (Iteration, error) {
	at := f.Trial
	regridded, basisBlur := f.replan(at)
	request := f.request(at, f.grid(at))
	request.Basis = f.Basis
	if f.linkage == nil {
		request.Sampling = f.samplingRates()
	}
	counts, err := f.data.Count(ctx, request)
	if err != nil {
		return Iteration{}, err
	}
	logLikelihood, objective := counts.LogLikelihood(), f.objective(request, counts)
	if f.linkage == nil {
		f.linkage = f.design.newLinkage(counts.Forms)
	}
	step := objective.Maximise(at)
	// Skipped nodes, a new basis and rounding blur the objective by about this much.
	blur := (2e-10+basisBlur)*f.mass + 1e-14*math.Abs(logLikelihood)
	accepted := f.Accelerator.accepts(logLikelihood+step.LogPrior, blur) || regridded && f.Accelerator.excuses(logLikelihood)
	iteration := Iteration{Number: len(f.Iterations) + 1, LogLikelihood: logLikelihood, Distance: widestMove, Rejected: !accepted}
	if accepted {
		f.Best, f.BestGrid, f.BestFit = at, request.Grid, logLikelihood
		if stray := f.strayGuessing(at); len(stray) > 0 {
			f.holdGuessing(at, stray)
			return iteration, nil
		}
		if f.stabilise(at, step) {
			step, f.Accelerator = objective.Maximise(at), f.Accelerator.restarted()
		}
		if f.Accelerator.fresh() || f.Iterations[len(f.Iterations)-1].Distance > nearEnd {
			f.Springs, f.Warps = f.springs(at, objective), f.warps(at, objective)
		}
	}
	trial := point{Vector: f.Rules.Vector(at), Objective: logLikelihood + step.LogPrior, Gradient: step.Gradient, Plain: step.Next}
	trial.Step = f.longStep(at, step)
	next, distance := f.Accelerator.next(trial, accepted, f.feasible)
	f.Trial = f.Rules.With(f.Best, next)
	if distance = max(distance, step.Reach); distance < math.MaxFloat64 {
		iteration.Distance = distance
	}
	if accepted && distance <= f.options.Tolerance && len(f.Suspects) == 0 {
		f.settle()
	}
	return iteration, nil
}

// settle ends the fit, unless the solution wants a better grid or points the wrong way.
func (f *fit) settle() {
	if !f.confirmPlan(f.Best) {
		f.Trial, f.Accelerator.Started = f.Best, false // the objective moves a little, but its secants hold
	} else if turned, wrongWay := f.oriented(f.Best); wrongWay && !f.Turned {
		f.Trial, f.Accelerator, f.Turned = turned, f.Accelerator.restarted(), true
		for i := range f.Rules.Items {
			f.Rules.Items[i].Stabiliser.Centre *= -1
		}
		for g := range f.Rules.Groups {
			f.Rules.Groups[g].Towards.Mean *= -1
		}
	} else {
		f.Converged = true
	}
}

func (f *fit) request(e mstep.Estimates, g grid.Grid) estep.Request {
	return estep.Request{Items: e.Items, Populations: e.Populations, Grid: g, Mass: f.mass}
}

func (f *fit) objective(request estep.Request, counts estep.Counts) *mstep.Objective {
	objective := &mstep.Objective{Rules: f.Rules, Grid: request.Grid, Counted: request.Basis.Counted()}
	objective.Groups, objective.Items = counts.Split(request)
	return objective
}

// feasible reports whether a vector gives items that their priors allow.
func (f *fit) feasible(vector []float64) bool {
	for i, it := range f.Rules.With(f.Best, vector).Items {
		if !f.Rules.Items[i].Allows(it) {
			return false
		}
	}
	return true
}
