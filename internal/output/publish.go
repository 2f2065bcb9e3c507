package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thetagrid/thetagrid/internal/version"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Publish makes the draft the folder's result and returns its files. Every byte
// is written before the earlier result is touched; from there on files are only
// moved or removed, and cancelling ctx no longer stops that.
func (f *Folder) Publish(ctx context.Context, record Record) ([]File, error) {
	files, err := f.drafted(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(files))
	for n, file := range files {
		names[n] = file.Name
	}
	earlier, err := f.claim(ctx, names)
	if err != nil {
		return nil, err
	}
	record.Program, record.Format, record.Version = program, format, version.String()
	record.Command, record.Files = f.plan.Command, files
	if err := writeRecord(ctx, f.store, storage.Join(f.draft(), recordName), record); err != nil {
		return nil, err
	}
	if len(earlier) > 0 || time.Since(record.Started) > worthSyncing {
		if err := f.sync(ctx, append(names, recordName)); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	journal := Record{Program: program, Format: format, Command: f.plan.Command, Files: slices.Concat(earlier, files)}
	if err := writeRecord(ctx, f.store, f.journal(), journal); err != nil {
		return nil, err
	}
	stale := slices.DeleteFunc(earlier, func(file File) bool { return slices.Contains(names, file.Name) })
	return files, f.replace(ctx, stale, names)
}

// drafted lists the draft, and makes sure that it holds all that was written.
// A run that took this one for dead will have swept it.
func (f *Folder) drafted(ctx context.Context) ([]File, error) {
	infos, err := f.store.List(ctx, f.draft())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files, found := make([]File, len(infos)), map[string]bool{}
	for n, info := range infos {
		name := filepath.ToSlash(strings.TrimPrefix(info.Path, f.draft()))
		files[n] = File{Name: strings.TrimPrefix(name, "/"), Size: info.Size}
		found[files[n].Name] = true
	}
	for _, name := range f.written {
		if !found[name] {
			return nil, fmt.Errorf("the draft of %s is gone from %s: another run, or someone, has cleared that folder", name, Work(f.plan.Path))
		}
	}
	return files, nil
}

// worthSyncing is the length from which a run waits for the disk, even if it replaces nothing.
const worthSyncing = 10 * time.Second

// sync keeps a power cut from leaving empty files in place of the earlier result.
func (f *Folder) sync(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := f.store.Sync(ctx, storage.Join(f.draft(), name)); err != nil {
			return err
		}
	}
	return nil
}

// replace takes run.json away while the folder holds files of two runs.
func (f *Folder) replace(ctx context.Context, stale []File, names []string) error {
	if err := f.store.Remove(ctx, f.path(recordName)); err != nil {
		return err
	}
	for _, file := range stale {
		if err := f.removeUnchanged(ctx, file); err != nil {
			return err
		}
	}
	for _, name := range append(names, recordName) {
		if err := f.store.Rename(ctx, storage.Join(f.draft(), name), f.path(name)); err != nil {
			return err
		}
	}
	return f.store.Remove(ctx, f.journal())
}

// removeUnchanged spares a file that the user has made their own by editing it.
func (f *Folder) removeUnchanged(ctx context.Context, file File) error {
	info, err := f.store.Stat(ctx, f.path(file.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || info.Folder || info.Size != file.Size {
		return err
	}
	if err := f.store.Remove(ctx, info.Path); err != nil {
		return err
	}
	for folder := path.Dir(file.Name); folder != "."; folder = path.Dir(folder) {
		_ = f.store.Remove(ctx, f.path(folder)) // if that was its last file
	}
	return nil
}
