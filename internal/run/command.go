package run

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// ErrNotConverged ends a calibration whose results are written but not final.
var ErrNotConverged = errors.New("the estimates have not converged")

var errStopped = errors.New("stopped by a signal; start the same job again to carry on")

// A Command is one thing that the coordinator does, with its help.
type Command struct {
	Name      string
	Arguments string // for the usage line; empty if it takes none
	Key       string // the job key that the arguments stand for, if any
	Shortcuts []Shortcut
	Short     string
	Long      string
	Example   string

	do func(context.Context, *run) error
}

// A Shortcut is a flag that stands for a job key.
type Shortcut struct{ Flag, Key, Usage string }

var (
	itemsShortcut = Shortcut{"items", "items", "the items table, a `file` of keys, models, anchors or parameters"}

	// dataShortcuts let a command that reads answers do without a job file.
	dataShortcuts = []Shortcut{
		{"model", "model.default", "the item `model`, such as 2pl, graded or personal-guessing"},
		{"id", "data.id", "the `column` that identifies an examinee"},
		itemsShortcut,
		{"alternatives", "model.alternatives", "the `number` of options of a multiple-choice item"},
	}
)

// An Invocation is a command line, and where its output goes.
type Invocation struct {
	Sources        job.Sources
	Arguments      []string
	Stdout, Stderr io.Writer
}

// Execute loads the job and runs the command. It prints the summary, or why
// the run failed.
func Execute(ctx context.Context, command Command, invocation Invocation) error {
	r := &run{
		command:   command.Name,
		arguments: invocation.Arguments,
		store:     storage.New(),
		stdout:    invocation.Stdout,
		record:    output.Record{Started: time.Now().UTC().Truncate(time.Second), Warnings: []string{}},
	}
	r.clock.start("starting")
	var err error
	r.job, err = job.Load(ctx, r.store, invocation.Sources)
	r.progress = report.NewProgress(invocation.Stderr, err == nil && r.job.Log.Format == "json")
	if err == nil {
		r.reads(r.job.File)
		err = command.do(ctx, r)
		r.close(context.WithoutCancel(ctx), err)
	}
	if err != nil {
		if ctx.Err() != nil && !problem.Is(err) {
			err = errStopped
		}
		r.progress.Fail(err)
		return err
	}
	r.progress.Close()
	if err := r.summary.Print(invocation.Stdout); err != nil {
		return err
	}
	if r.record.Fit != nil && !r.record.Converged {
		return ErrNotConverged
	}
	return nil
}
