package calibrate

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/covariance"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/mstep"
)

// result returns the calibration, or nil if the fit must go on.
func (f *fit) result(ctx context.Context) (*Result, error) {
	masses, _ := f.design.masses()
	r := &Result{
		Estimates: f.Best, Pooled: grid.Pool(f.Best.Populations, masses), Grid: f.BestGrid,
		Converged: f.Converged, LogLikelihood: f.BestFit, Iterations: f.Iterations, Stabilised: f.stabilised(),
		Parameters: len(f.Rules.Vector(f.Best)), Warnings: slices.Concat(f.guardWarnings(), f.gridWarnings()),
	}
	judgeGuessing := len(f.Rules.Guessing.Free) > 0 && !f.exhausted()
	if !judgeGuessing && !f.options.StandardErrors {
		return r, nil
	}
	errors, err := f.standardErrors(ctx, masses)
	if err != nil {
		return nil, err
	}
	if judgeGuessing {
		if vague := f.vagueGuessing(f.Best, errors); len(vague) > 0 {
			f.holdGuessing(f.Best, vague)
		}
		if f.Checked = len(f.Iterations); !f.Converged {
			return nil, nil
		}
	}
	if f.options.StandardErrors {
		if r.Errors = errors; errors == nil {
			r.Warnings = append(r.Warnings, "there are no standard errors: the likelihood is flat in some direction, or the estimates are not at its maximum")
		}
	}
	return r, nil
}

// footing returns about what share of the data fixes the scale: the reference group, or the answers to anchors.
func (f *fit) footing() float64 {
	if !f.scale.locationHeld {
		return f.design.Groups[f.design.Reference].Mass / f.mass
	}
	all, held := f.answers()
	return held / all
}

// answers returns the mass of all answers, and of those to anchors.
func (f *fit) answers() (all, held float64) {
	for i, it := range f.design.Items {
		if all += floats.Sum(it.Counts); len(f.Rules.Items[i].Free) == 0 {
			held += floats.Sum(it.Counts)
		}
	}
	return all, held
}

// standardErrors makes the information pass. It returns nil where the information
// is not positive definite.
func (f *fit) standardErrors(ctx context.Context, masses []float64) (*Errors, error) {
	e := f.Best
	request := covariance.Request{
		Request: f.request(e, f.BestGrid), Rules: f.Rules, Guessing: e.Guessing, Weighted: f.design.Weighted,
		Slowness: max(f.Accelerator.Slowness*max(f.Stride, 1), f.Warps.Slowness), Footing: f.footing(),
	}
	if f.BestGrid.Levels > 1 { // on θ alone, a posterior has fewer nodes than a basis has terms
		accuracy := errorsAccuracy(request.Footing, request.Slowness)
		request.Scores = f.chooseBasis(e, f.BestGrid, accuracy)
		// Counts at the knots must also give second derivatives, and cannot give those of the guessing distribution.
		if len(f.Rules.Guessing.Free) == 0 {
			request.Basis = f.chooseBasis(e, f.BestGrid, accuracy*fineBasis/errorsBasis)
		}
	}
	sums, err := f.data.Inform(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("standard errors: %w", err)
	}
	matrix, ok := covariance.Invert(request, sums)
	if !ok {
		return nil, nil
	}
	errors, offsets := &Errors{Method: matrix.Method}, f.Rules.Offsets()
	for i, it := range e.Items {
		rule, own := f.Rules.Items[i], make([]float64, len(it.Coefficients))
		for c, row := range it.Jacobian() {
			if slices.Contains(rule.Free, c) {
				own[c] = matrix.Error(offsets[i], rule.Project(it, row))
			}
		}
		errors.Items = append(errors.Items, own)
	}
	offsets = offsets[len(e.Items):]
	// errorOf is the error of a function of one coordinate, with that derivative.
	errorOf := func(block int, free []int, coordinate int, derivative float64) float64 {
		if at := slices.Index(free, coordinate); at >= 0 {
			return matrix.Error(offsets[block]+at, []float64{derivative})
		}
		return 0
	}
	pooled := grid.Pool(e.Populations, masses)
	var byMean, bySD []float64 // the derivatives of the pooled population
	for g, population := range e.Populations {
		free, share := f.Rules.Groups[g].Free, masses[g]/f.mass
		errors.Populations = append(errors.Populations, grid.Normal{Mean: errorOf(g, free, mstep.Mean, 1), SD: errorOf(g, free, mstep.Spread, population.SD)})
		for _, coordinate := range free {
			byMean = append(byMean, [...]float64{share, 0}[coordinate])
			bySD = append(bySD, share/pooled.SD*[...]float64{population.Mean - pooled.Mean, population.SD * population.SD}[coordinate])
		}
	}
	errors.Pooled = grid.Normal{Mean: matrix.Error(offsets[0], byMean), SD: matrix.Error(offsets[0], bySD)}
	block, free, g := len(e.Populations), f.Rules.Guessing.Free, e.Guessing
	errors.Guessing = grid.Guessing{
		Mean:          errorOf(block, free, mstep.Mean, g.Mean*(1-g.Mean)),
		Concentration: errorOf(block, free, mstep.Spread, g.Concentration),
		Slope:         errorOf(block, free, mstep.Slope, 1),
	}
	return errors, nil
}
