package run

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// openOutput claims and locks the output folder for the named files and folders.
func (r *run) openOutput(ctx context.Context, results ...string) error {
	if err := r.claimOutput(ctx, results...); err != nil {
		return err
	}
	return r.folder.Lock(ctx)
}

// claimOutput is openOutput for a run that will hold the cluster's lease instead of the lock.
func (r *run) claimOutput(ctx context.Context, results ...string) error {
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

// writeTable drafts a small result as CSV.
func (r *run) writeTable(ctx context.Context, name string, columns ...arrowio.Column) error {
	content, err := arrowio.Encode(arrowio.CSV, columns)
	if err != nil {
		return err
	}
	return r.write(ctx, name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// publish makes the drafts the folder's result, and says so in the summary.
func (r *run) publish(ctx context.Context) error {
	// Workers keep their shards, so they may not have seen a change.
	if err := arrowio.Unchanged(ctx, r.store, r.dataFiles); err != nil {
		return err
	}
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

// withoutResults hides the output folder in the listing of a folder above it, and the
// results in its own, so that a run does not take those of the one before for data.
type withoutResults struct {
	storage.Store
	output string
}

func (w withoutResults) List(ctx context.Context, folder string) ([]storage.Info, error) {
	files, err := w.Store.List(ctx, folder)
	if storage.Below(folder, w.output) {
		return slices.DeleteFunc(files, func(file storage.Info) bool { return storage.Below(w.output, file.Path) }), err
	}
	if folder == w.output {
		earlier, _ := output.ReadRecord(ctx, w.Store, w.output) // claiming the folder reports a faulty one
		files = slices.DeleteFunc(files, func(file storage.Info) bool {
			return slices.ContainsFunc(earlier.Files, func(result output.File) bool { return storage.Join(w.output, result.Name) == file.Path })
		})
	}
	return files, err
}
