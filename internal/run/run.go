package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A run is what every command works with. One that writes results reads its
// inputs and then calls openOutput, write for each file, and publish.
type run struct {
	command   string
	job       *job.Job
	arguments []string
	store     storage.Store
	progress  *report.Progress
	out       io.Writer
	summary   report.Summary
	record    output.Record
	clock     stopwatch

	inputs    []string
	described func() ([]output.Input, error)
	folder    *output.Folder
	closers   []func(context.Context)
}

// stage ends the timing of one stage, and announces the next.
func (r *run) stage(name string) {
	r.clock.start(name)
	r.progress.Stage(name)
}

// warn tells the user now, and keeps the warning for run.json.
func (r *run) warn(format string, arguments ...any) {
	warning := fmt.Sprintf(format, arguments...)
	r.record.Warnings = append(r.record.Warnings, warning)
	r.progress.Logger().Warn(warning)
}

// reads declares inputs before openOutput: results will never replace them,
// and run.json will list them. Empty paths are skipped.
func (r *run) reads(paths ...string) {
	for _, path := range paths {
		if path != "" {
			r.inputs = append(r.inputs, path)
		}
	}
}

// atClose registers work for the end of the run. The last registered goes first.
func (r *run) atClose(closer func(context.Context)) { r.closers = append(r.closers, closer) }

func (r *run) close(ctx context.Context) {
	for _, closer := range slices.Backward(r.closers) {
		closer(ctx)
	}
}

// openOutput claims the output folder for the named files and folders.
func (r *run) openOutput(ctx context.Context, results ...string) error {
	var err error
	r.folder, err = output.Open(ctx, r.store, output.Plan{Path: r.job.Output, Command: r.command, Results: results, Inputs: r.inputs})
	if err != nil {
		return err
	}
	r.atClose(r.folder.Close)
	inputs := r.inputs
	r.described = background(func() ([]output.Input, error) { return output.Describe(ctx, r.store, inputs) })
	return nil
}

// write drafts one result.
func (r *run) write(ctx context.Context, name string, write func(io.Writer) error) error {
	return r.folder.Write(ctx, name, write)
}

// publish makes the drafts the folder's result, and says so in the summary.
func (r *run) publish(ctx context.Context) error {
	var err error
	if r.record.Inputs, err = r.described(); err != nil {
		return err
	}
	r.record.Settings, r.record.Timings = r.job.Settings(), r.clock.stop()
	files, err := r.folder.Publish(ctx, r.record)
	if err != nil {
		return err
	}
	var names []string
	for _, file := range files {
		top, _, _ := strings.Cut(file.Name, "/")
		names = append(names, top)
	}
	r.summary.Fact("Results", "%s: %s", shortPath(r.job.Output), strings.Join(append(slices.Compact(names), "run.json"), ", "))
	return nil
}

// background starts work, and returns a function that waits for its outcome.
func background[T any](work func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = work()
	}()
	return func() (T, error) {
		<-done
		return value, err
	}
}

// shortPath returns a path below the working directory as seen from there.
func shortPath(path string) string {
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}

// A stopwatch times the stages of a run, one after another.
type stopwatch struct {
	timings []output.Timing
	since   time.Time
}

func (s *stopwatch) start(stage string) {
	s.timings = append(s.stop(), output.Timing{Stage: stage})
	s.since = time.Now()
}

func (s *stopwatch) stop() []output.Timing {
	if len(s.timings) > 0 {
		s.timings[len(s.timings)-1].Seconds = float64(time.Since(s.since).Microseconds()) / 1e6
	}
	return s.timings
}
