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

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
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
	stdout    io.Writer
	summary   report.Summary
	record    output.Record
	clock     stopwatch

	inputs    []string // but for the data files
	dataFiles []arrowio.File
	folder    *output.Folder
	held      *cluster.Job // whose lease keeps other coordinators off the folder
	closers   []func()
}

// stage ends the timing of one stage, and announces the next.
func (r *run) stage(name string) {
	if name != r.clock.stage() {
		r.clock.start(name)
		r.progress.Stage(name)
	}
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
func (r *run) atClose(closer func()) { r.closers = append(r.closers, closer) }

// close ends the run. Only after a failure that is worth a retry does it keep the checkpoint.
func (r *run) close(ctx context.Context, failure error) {
	if r.held != nil && (failure == nil || problem.Is(failure)) {
		r.held.Finish()
	}
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	if r.folder != nil {
		r.folder.Close(ctx)
	}
}

// openOutput claims the output folder for the named files and folders.
func (r *run) openOutput(ctx context.Context, results ...string) error {
	var err error
	if r.record.Inputs, err = output.Describe(ctx, r.store, r.inputs); err != nil {
		return err
	}
	plan := output.Plan{Path: r.job.Output, Command: r.command, Results: results, Inputs: slices.Clone(r.inputs)}
	for _, file := range r.dataFiles {
		plan.Inputs = append(plan.Inputs, file.Path)
		r.record.Inputs = append(r.record.Inputs, output.Input{Path: file.Path, Size: file.Size, Checksum: file.Checksum})
	}
	r.folder, err = output.Open(ctx, r.store, plan)
	return err
}

// write drafts one result.
func (r *run) write(ctx context.Context, name string, write func(io.Writer) error) error {
	return r.folder.Write(ctx, name, write)
}

// publish makes the drafts the folder's result, and says so in the summary.
func (r *run) publish(ctx context.Context) error {
	if r.held != nil {
		if err := r.held.Confirm(ctx); err != nil {
			return err
		}
	}
	r.record.Settings, r.record.Timings = r.job.Settings(), r.clock.stop()
	files, err := r.folder.Publish(ctx, r.record)
	if err != nil {
		return err
	}
	if r.held != nil {
		r.folder.Sweep(ctx) // again, for what the workers of a killed run wrote late
	}
	var names []string
	for _, file := range files {
		top, _, _ := strings.Cut(file.Name, "/")
		names = append(names, top)
	}
	r.summary.Fact("Results", "%s: %s", shortPath(r.job.Output), strings.Join(append(slices.Compact(names), "run.json"), ", "))
	return nil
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

func (s *stopwatch) stage() string { return s.timings[len(s.timings)-1].Stage }

func (s *stopwatch) stop() []output.Timing {
	if len(s.timings) > 0 {
		s.timings[len(s.timings)-1].Seconds = float64(time.Since(s.since).Microseconds()) / 1e6
	}
	return s.timings
}
