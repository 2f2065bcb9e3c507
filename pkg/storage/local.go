package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A disk is the part of *os.Root that the local store needs.
type disk interface {
	OpenFile(name string, flag int, perm os.FileMode) (*os.File, error)
	Stat(name string) (os.FileInfo, error)
	MkdirAll(name string, perm os.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
	RemoveAll(name string) error
}

// wholeDisk reaches every path.
type wholeDisk struct{}

func (wholeDisk) OpenFile(name string, flag int, perm os.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (wholeDisk) Stat(name string) (os.FileInfo, error)        { return os.Stat(name) }
func (wholeDisk) MkdirAll(name string, perm os.FileMode) error { return os.MkdirAll(name, perm) }
func (wholeDisk) Rename(from, to string) error                 { return os.Rename(from, to) }
func (wholeDisk) Remove(name string) error                     { return os.Remove(name) }
func (wholeDisk) RemoveAll(name string) error                  { return os.RemoveAll(name) }

// unfinished ends the name of a file that is not committed yet.
const unfinished = ".thetagrid-unfinished"

type local struct{ disk disk }

func describe(path string, file fs.FileInfo) Info {
	if file.IsDir() {
		return Info{Path: path, Folder: true}
	}
	return Info{Path: path, Size: file.Size(), Version: strconv.FormatInt(file.ModTime().UnixNano(), 10)}
}

type localObject struct {
	*os.File
	info Info
}

func (o localObject) Info() Info { return o.info }

func (l local) Open(_ context.Context, path string) (Object, error) {
	file, err := l.disk.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	stat, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return localObject{file, describe(path, stat)}, nil
}

func (l local) Stat(_ context.Context, path string) (Info, error) {
	stat, err := l.disk.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return describe(path, stat), nil
}

func (l local) List(_ context.Context, folder string) ([]Info, error) {
	top, err := l.disk.Stat(folder)
	if err != nil {
		return nil, err
	}
	files, err := l.walk(nil, folder, []fs.FileInfo{top})
	sortByPath(files)
	return files, err
}

// walk follows symbolic links, but for those that lead back to a folder above.
func (l local) walk(files []Info, folder string, above []fs.FileInfo) ([]Info, error) {
	names, err := l.names(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.HasSuffix(name, unfinished) {
			continue
		}
		path := filepath.Join(folder, name)
		stat, err := l.disk.Stat(path)
		switch {
		case err != nil && strings.HasPrefix(name, "."): // such as an editor's lock, which is a link to nothing
		case err != nil:
			return nil, err
		case !stat.IsDir():
			files = append(files, describe(path, stat))
		case !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, stat) }):
			if files, err = l.walk(files, path, append(above, stat)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (l local) names(folder string) ([]string, error) {
	dir, err := l.disk.OpenFile(folder, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

func (l local) Create(ctx context.Context, path string) (Writer, error) {
	if err := ctx.Err(); err != nil { // or work that was called off would bring back a folder that was cleared away
		return nil, err
	}
	folder := filepath.Dir(path)
	if err := l.disk.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	draft := filepath.Join(folder, fmt.Sprintf(".%016x%s", rand.Uint64(), unfinished))
	file, err := l.disk.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, renamed(err, path)
	}
	return &localWriter{disk: l.disk, file: file, draft: draft, path: path}, nil
}

func (l local) Sync(_ context.Context, path string) error {
	file, err := l.disk.OpenFile(path, os.O_WRONLY, 0) // Windows flushes no file that is open only for reading
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (l local) Rename(_ context.Context, from, to string) error {
	if err := l.disk.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return l.disk.Rename(from, to)
}

func (l local) Remove(_ context.Context, path string) error {
	return unlessMissing(l.disk.Remove(path))
}

func (l local) RemoveAll(_ context.Context, folder string) error { return l.disk.RemoveAll(folder) }

type localWriter struct {
	disk        disk
	file        *os.File
	draft, path string
	failed      error // a file that lacks a write must never be committed
	committed   bool
}

func (w *localWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if err != nil {
		w.failed = renamed(err, w.path)
	}
	return n, w.failed
}

func (w *localWriter) Commit() error {
	if w.failed != nil {
		return w.failed
	}
	if err := w.file.Close(); err != nil {
		return renamed(err, w.path)
	}
	err := w.disk.Rename(w.draft, w.path)
	w.committed = err == nil
	return err
}

func (w *localWriter) Abort() {
	if !w.committed {
		_ = w.file.Close()
		_ = w.disk.Remove(w.draft)
	}
}

// renamed makes an error name the path that the caller knows.
func renamed(err error, path string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failure.Op, Path: path, Err: failure.Err}
	}
	return err
}
