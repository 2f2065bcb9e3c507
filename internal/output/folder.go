package output

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"sync"
	"syscall"

	"github.com/thetagrid/thetagrid/internal/filelock"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const workName = ".thetagrid-work"

// A Plan says where a command is going to write, and what.
type Plan struct {
	Path    string
	Command string
	Results []string // the names of its files and folders, without run.json
	Inputs  []string // the paths of all files that it reads
}

// A Folder is a results folder during one run.
type Folder struct {
	store   storage.Store
	plan    Plan
	own     string // this run's part of the work folder
	created bool
	lock    *filelock.Lock

	mu      sync.Mutex
	written []string
}

// Open checks that the plan would destroy nothing but an earlier result of the
// same command, so that a long run is refused at its start. It writes nothing.
func Open(ctx context.Context, store storage.Store, plan Plan) (*Folder, error) {
	f := &Folder{store: store, plan: plan}
	f.own = storage.Join(f.runs(), fmt.Sprintf("%016x", rand.Uint64()))
	info, err := store.Stat(ctx, plan.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.created = true
		return f, nil
	case errors.Is(err, syscall.ENOTDIR), err == nil && !info.Folder:
		return nil, &problem.Problem{File: plan.Path, Cause: "the output is a file, or lies below one", Remedy: "name a folder"}
	case err != nil:
		return nil, err
	}
	if _, err := f.claim(ctx, plan.Results); err != nil {
		return nil, err
	}
	return f, nil
}

// Work returns the work folder of a results folder. It outlives a run that fails.
func Work(folder string) string { return storage.Join(folder, workName) }

// Parts returns a folder, of this run alone, for what the workers write.
func (f *Folder) Parts() string { return storage.Join(f.own, "parts") }

func (f *Folder) draft() string { return storage.Join(f.own, "draft") }

func (f *Folder) runs() string { return storage.Join(Work(f.plan.Path), f.plan.Command) }

// Write drafts one result, which [Folder.Publish] moves into place. It may be called concurrently.
func (f *Folder) Write(ctx context.Context, name string, write func(io.Writer) error) error {
	file, err := f.store.Create(ctx, storage.Join(f.draft(), name))
	if err != nil {
		return err
	}
	defer file.Abort()
	buffered := bufio.NewWriterSize(file, 32<<10)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	f.mu.Lock()
	f.written = append(f.written, name)
	f.mu.Unlock()
	return file.Commit()
}

// Sweep removes the drafts and parts of every run of the command, killed ones included.
// Call it only while no other run can be using the folder. It may leave
// some, since the workers of a killed run write on for a moment.
func (f *Folder) Sweep(ctx context.Context) { _ = f.store.RemoveAll(ctx, f.runs()) }

// Close removes this run's draft and parts, and the folders that it made for
// them. What it cannot remove, the next run sweeps.
func (f *Folder) Close(ctx context.Context) {
	_ = f.store.RemoveAll(ctx, f.own)
	_ = f.store.Remove(ctx, f.runs()) // Remove spares a folder that holds anything
	if f.lock != nil {
		f.lock.Release()
	}
	_ = f.store.Remove(ctx, Work(f.plan.Path))
	if f.created {
		_ = f.store.Remove(ctx, f.plan.Path)
	}
}
