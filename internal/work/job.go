package work

import (
	"context"
	"fmt"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A Manifest is all that a worker needs in order to take part in a job.
type Manifest struct {
	Plan     *response.Plan
	Folder   string // for what workers write; they and the coordinator must all reach it
	InMemory bool   // the one worker is in the coordinator's process, and the parts are small
}

// A Job is the coordinator's handle for making passes.
type Job struct {
	*cluster.Job

	manifest Manifest
	parts    storage.Store
}

// Begin offers the manifest's shards to the workers. The service is the one that
// the coordinator was connected with, and the spec needs no Manifest or Shards.
func Begin(ctx context.Context, coordinator *cluster.Coordinator, service *Service, manifest Manifest, spec cluster.Spec) (*Job, error) {
	var err error
	if spec.Manifest, err = appendEncoded(nil, &manifest); err != nil {
		return nil, err
	}
	spec.Shards, spec.Describe = manifest.Plan.Shards(), manifest.describe
	job, err := coordinator.Begin(ctx, spec)
	if err != nil {
		return nil, err
	}
	return &Job{Job: job, manifest: manifest, parts: service.partsOf(manifest)}, nil
}

func (m Manifest) describe(shard int) string {
	chunk := m.Plan.Data.Chunks[shard]
	return fmt.Sprintf("%s, %d rows from row %d on", m.Plan.Data.Files[chunk.File].Path, chunk.Rows, chunk.Line)
}

// part returns the path of what one shard writes under a name.
func (m Manifest) part(name string, shard int) string {
	return storage.Join(m.Folder, name, fmt.Sprint(shard))
}
