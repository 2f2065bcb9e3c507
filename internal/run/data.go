package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/internal/limits"
	"github.com/thetagrid/thetagrid/internal/monitor"
	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/version"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// smallParts is the size up to which an in-process job keeps its parts in memory.
const smallParts = 64 << 20

// data is the job's answers, read and checked by the workers and ready for passes.
type data struct {
	plan   *response.Plan
	book   *response.Codebook
	passes *work.Job
}

// openData starts the cluster, claims the output folder for the named results,
// and has the workers examine the answers. A command without results runs in
// this process and leaves the output folder alone.
func (r *run) openData(ctx context.Context, table *bank.Table, purpose response.Purpose, results ...string) (*data, error) {
	if len(r.job.Data.Files) == 0 {
		return nil, problem.New(r.command+" needs answers to read", "name the files as arguments, or set data.files")
	}
	config := cluster.Config{Log: r.progress.Logger()}
	if len(results) > 0 {
		config = r.clusterConfig()
	}
	service := work.NewService(r.store, limits.Fit())
	coordinator, err := r.connect(ctx, config, service) // the broker starts while the files are opened
	if err != nil {
		return nil, err
	}
	d := &data{}
	if d.plan, err = response.NewPlan(ctx, withoutResults{r.store, r.job.Output}, r.layout(), table); err != nil {
		return nil, err
	}
	r.dataFiles = d.plan.Data.Files
	partBytes := d.plan.Rows() * int64(40+10*r.job.Scores.PlausibleValues)
	manifest := work.Manifest{Plan: d.plan, InMemory: config.URL+config.Listen == "" && partBytes <= smallParts}
	spec := cluster.Spec{Name: r.job.Output, Progress: func(p cluster.Progress) { r.progress.Shards(p.Done, p.Shards) }}
	if manifest.Folder, err = r.partsFolder(ctx, results); err != nil {
		return nil, err
	}
	spec.Fingerprint = r.fingerprint()
	if d.passes, err = work.Begin(ctx, coordinator, service, manifest, spec); err != nil {
		return nil, err
	}
	r.held = d.passes.Job
	if r.folder != nil {
		r.folder.Sweep(ctx)
	}
	if d.book, err = response.Examine(ctx, d.plan, table, purpose, r.examiner(d.passes)); err != nil {
		return nil, err
	}
	for _, warning := range d.book.Warnings {
		r.warn("%s", warning)
	}
	r.record.Examinees = int64(d.book.Examinees)
	return d, nil
}

// examiner returns the pass through which package response looks at the shards.
func (r *run) examiner(job *work.Job) response.Pass {
	return func(ctx context.Context, step response.Step) (*response.Findings, error) {
		r.stage(step.String())
		found, err := work.Examine.Run(ctx, job, step)
		return &found, err
	}
}

func (r *run) clusterConfig() cluster.Config {
	n := r.job.NATS
	return cluster.Config{
		URL: n.URL, Listen: n.Listen, Workers: n.Workers, Wait: n.Wait, Timeout: n.Timeout,
		Access: cluster.Access{Token: n.Token, User: n.User, Password: n.Password, Credentials: n.Credentials, CA: n.CA, Cert: n.Cert, Key: n.Key},
		Folder: storage.Join(output.Work(r.job.Output), "broker"),
		Log:    r.progress.Logger(),
	}
}

func (r *run) connect(ctx context.Context, config cluster.Config, service *work.Service) (*cluster.Coordinator, error) {
	coordinator, err := cluster.Connect(ctx, config, service)
	if err != nil {
		return nil, err
	}
	r.atClose(coordinator.Close)
	stop, err := monitor.Coordinator(r.job.Monitor.Listen, coordinator.Status)
	if err != nil {
		return nil, err
	}
	r.atClose(stop)
	return coordinator, nil
}

// partsFolder claims the output for the results, and returns where workers may write.
func (r *run) partsFolder(ctx context.Context, results []string) (string, error) {
	if len(results) == 0 {
		folder, err := os.MkdirTemp("", "thetagrid")
		r.atClose(func() { _ = os.RemoveAll(folder) })
		return folder, err
	}
	if err := r.claimOutput(ctx, results...); err != nil {
		return "", err
	}
	return r.folder.Parts(), nil
}

// fingerprint changes with anything that could change a result: the program, the
// data, the tables or a setting. How the workers are reached is no such thing.
func (r *run) fingerprint() string {
	var elsewhere job.Job
	settings := *r.job
	settings.NATS, settings.Monitor, settings.Log = elsewhere.NATS, elsewhere.Monitor, elsewhere.Log
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %s %s\n", version.String(), r.command, settings.Settings())
	for _, file := range r.dataFiles {
		fmt.Fprintln(hash, file.Path, file.Size, file.Version, file.Checksum)
	}
	for _, input := range r.record.Inputs {
		if input.Path != r.job.File {
			fmt.Fprintln(hash, input)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (r *run) layout() response.Layout {
	d := r.job.Data
	layout := response.Layout{
		Files: d.Files, Encoding: d.Encoding, Sheet: d.Sheet, Shape: response.Shape(d.Layout),
		ID: d.ID, Group: d.Group, Form: d.Form, Weight: d.Weight, Frequency: d.Frequency,
		Ignore: d.Ignore, Item: d.Item, Response: d.Response,
		Repeats: response.Repeats(d.Repeats), Omitted: d.Omitted, NotPresented: d.NotPresented, NotReached: d.NotReached,
	}
	for _, dif := range r.job.Diagnostics.DIF {
		layout.Labels = append(layout.Labels, dif.By)
	}
	return layout
}

// purpose is that of a calibration.
func (r *run) purpose() response.Purpose {
	model := r.job.Model
	return response.Purpose{
		DefaultModel: model.Default, Alternatives: model.Alternatives,
		MinAnswers: r.job.Estimation.MinAnswers, FixGiven: model.Fix == "given",
	}
}
