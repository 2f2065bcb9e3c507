package output

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const (
	recordName = "run.json"
	program    = "thetagrid"
	format     = 1 // rises when a field of run.json goes or changes its meaning
)

// A Record is run.json. [Folder.Publish] fills in Program, Format, Version,
// Command and Files; sections that a command lacks stay nil.
type Record struct {
	Program   string    `json:"program"`
	Format    int       `json:"format"`
	Version   string    `json:"version"`
	Command   string    `json:"command"`
	Started   time.Time `json:"started"`
	Examinees int64     `json:"examinees,omitempty"`
	*Fit
	*Diagnosis
	Warnings []string        `json:"warnings"`
	Settings json.RawMessage `json:"settings,omitempty"`
	Inputs   []Input         `json:"inputs"`
	Files    []File          `json:"files"`
	Timings  []Timing        `json:"timings"`
}

// Fit is what a calibration adds to the record.
type Fit struct {
	Converged      bool     `json:"converged"`
	LogLikelihood  float64  `json:"log_likelihood"`
	Iterations     int      `json:"iterations"`
	ResumedAt      int      `json:"resumed_at,omitempty"`
	Parameters     int      `json:"parameters"`
	AIC            float64  `json:"aic"`
	BIC            float64  `json:"bic"`
	Items          int      `json:"items"`
	Answers        int64    `json:"answers"`
	AnswersDigest  string   `json:"answers_digest"`
	AbilityNodes   int      `json:"ability_nodes"`
	GuessingNodes  int      `json:"guessing_nodes,omitempty"`
	StandardErrors string   `json:"standard_errors,omitempty"`
	Released       []string `json:"released,omitempty"` // the drifted anchors that were freed
}

// Diagnosis is what the diagnostics add to the record. What the data cannot tell is left out.
type Diagnosis struct {
	Alpha              *float64 `json:"alpha,omitempty"`
	Reliability        *float64 `json:"reliability,omitempty"`
	Unidimensional     *bool    `json:"unidimensional,omitempty"`
	Eigenvalue         *float64 `json:"eigenvalue,omitempty"`
	CoreUnidimensional *bool    `json:"core_unidimensional,omitempty"`
	CoreEigenvalue     *float64 `json:"core_eigenvalue,omitempty"`
}

// An Input is a file that the run read.
type Input struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
}

// A File is a result, named from the results folder with forward slashes.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// A Timing says how long a stage of the run took.
type Timing struct {
	Stage   string  `json:"stage"`
	Seconds float64 `json:"seconds"`
}

// ReadRecord reads the run.json of a results folder.
func ReadRecord(ctx context.Context, store storage.Store, folder string) (Record, error) {
	return readRecord(ctx, store, storage.Join(folder, recordName))
}

func readRecord(ctx context.Context, store storage.Store, path string) (Record, error) {
	data, err := storage.ReadFile(ctx, store, path)
	if err != nil {
		return Record{}, err
	}
	var record Record
	if json.Unmarshal(data, &record) != nil || record.Program != program {
		return Record{}, &problem.Problem{File: path, Cause: "this is not the record of a thetagrid run", Remedy: "name another folder"}
	}
	if record.Format > format {
		return Record{}, &problem.Problem{
			File:   path,
			Cause:  fmt.Sprintf("it has format %d, and this thetagrid knows formats up to %d", record.Format, format),
			Remedy: "use thetagrid " + record.Version + " or later",
		}
	}
	return record, nil
}

func writeRecord(ctx context.Context, store storage.Store, path string, record Record) error {
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return fmt.Errorf("writing %s: %w", recordName, err)
	}
	return storage.WriteFile(ctx, store, path, append(data, '\n'))
}
