package run

import (
	"bytes"
	"context"
	"encoding/gob"
	"math"
	"time"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/covariance"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// cheapToRedo is how much work an in-process run does not bother to checkpoint.
const cheapToRedo = 250 * time.Millisecond

// A checkpoint is a fit between two iterations.
type checkpoint struct {
	Held  int // parameters; it tells the fits of one run apart
	State *calibrate.State
}

// fit estimates the design, from the last checkpoint if there is one.
func (c *calibration) fit(ctx context.Context) error {
	c.stage("fitting")
	held := 0
	for _, it := range c.design.Items {
		held += len(it.Held)
	}
	resume, err := c.restore(ctx, held)
	if err != nil {
		return err
	}
	resumedAt := 0
	if resume != nil {
		resumedAt = len(resume.Iterations)
		c.progress.Logger().Info("resuming", "after_iteration", resumedAt)
	}
	settings := c.job.Estimation
	c.result, err = calibrate.Fit(ctx, fitData{c}, c.design, calibrate.Options{
		Tolerance: settings.Tolerance, MaxIterations: settings.MaxIterations, StandardErrors: settings.StandardErrors,
		Resume: resume, AfterIteration: c.checkpointer(held),
	})
	if err != nil {
		return err
	}
	for _, warning := range c.result.Warnings {
		c.warn("%s", warning)
	}
	c.record.Fit = c.fitRecord(resumedAt)
	return nil
}

// restore returns nil, for a fresh start, unless there is a readable checkpoint of this fit.
func (c *calibration) restore(ctx context.Context, held int) (*calibrate.State, error) {
	data, err := c.passes.Restore(ctx)
	var saved checkpoint
	if data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&saved) == nil && saved.Held == held {
		return saved.State, err
	}
	return nil, err
}

// checkpointer returns what is done after each iteration.
func (c *calibration) checkpointer(held int) func(calibrate.Iteration, *calibrate.State) error {
	saved, inProcess := time.Now(), c.job.NATS.URL+c.job.NATS.Listen == ""
	return func(iteration calibrate.Iteration, state *calibrate.State) error {
		c.progress.Iteration(iteration.Number, iteration.LogLikelihood, iteration.Distance)
		if inProcess && time.Since(saved) < cheapToRedo {
			return nil
		}
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(checkpoint{Held: held, State: state}); err != nil {
			return err
		}
		c.passes.Checkpoint(data.Bytes())
		saved = time.Now()
		return nil
	}
}

func (c *calibration) fitRecord(resumedAt int) *output.Fit {
	result := c.result
	deviance, parameters := -2*result.LogLikelihood, float64(result.Parameters)
	fit := &output.Fit{
		Converged: result.Converged, LogLikelihood: result.LogLikelihood, Iterations: len(result.Iterations), ResumedAt: resumedAt,
		Parameters: result.Parameters, AIC: deviance + 2*parameters, BIC: deviance + math.Log(c.book.Examinees)*parameters,
		Items: len(c.items), AnswersDigest: c.book.Fingerprint, AbilityNodes: len(result.Grid.Abilities),
	}
	for _, it := range c.items {
		fit.Answers += int64(it.Answered)
	}
	if result.Grid.GuessingWeights != nil {
		fit.GuessingNodes = result.Grid.Levels
	}
	if result.Errors != nil {
		fit.StandardErrors = result.Errors.Method
	}
	return fit
}

// fitData makes the passes of a fit on the workers.
type fitData struct{ *calibration }

func (d fitData) Count(ctx context.Context, request estep.Request) (estep.Counts, error) {
	d.stage("fitting")
	return work.Count.Run(ctx, d.passes, work.Viewed[estep.Request]{View: d.view, Request: request})
}

func (d fitData) Inform(ctx context.Context, request covariance.Request) (covariance.Sums, error) {
	d.stage("standard errors")
	return work.Inform.Run(ctx, d.passes, work.Viewed[covariance.Request]{View: d.view, Request: request})
}
