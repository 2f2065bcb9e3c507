package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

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

// shortPath returns a path below the working directory as seen from there.
func shortPath(path string) string {
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}
