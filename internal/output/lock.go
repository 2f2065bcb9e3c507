package output

import (
	"context"
	"fmt"
	"os"

	"github.com/gofrs/flock"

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
	lock := flock.New(f.runs() + ".lock")
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return fmt.Errorf("locking %s: %w", f.plan.Path, err)
	case !locked:
		return fmt.Errorf("another run of %s is writing to %s", f.plan.Command, f.plan.Path)
	}
	f.lock = lock
	f.Sweep(ctx)
	return nil
}

func (f *Folder) unlock() {
	if f.lock != nil {
		_ = f.lock.Unlock()
		_ = os.Remove(f.lock.Path())
	}
}
