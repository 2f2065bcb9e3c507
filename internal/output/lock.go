package output

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/thetagrid/thetagrid/internal/filelock"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Lock keeps other runs of the command off a local folder until Close, and sweeps
// it. It is for commands that hold no lease from the cluster. S3 has no such lock.
func (f *Folder) Lock(ctx context.Context) error {
	if storage.IsS3(f.plan.Path) {
		return nil
	}
	if err := os.MkdirAll(Work(f.plan.Path), 0o777); err != nil {
		return err
	}
	var err error
	if f.lock, err = filelock.Take(f.runs() + ".lock"); errors.Is(err, filelock.ErrHeld) {
		return fmt.Errorf("another run of %s is writing to %s", f.plan.Command, f.plan.Path)
	} else if err != nil {
		return err
	}
	f.Sweep(ctx)
	return nil
}
