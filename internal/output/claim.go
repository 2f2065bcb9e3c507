package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/thetagrid/thetagrid/internal/filelock"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// claim returns the files of the earlier result. It refuses if replacing those,
// or writing the named results, would cost an input or a file of the user's.
func (f *Folder) claim(ctx context.Context, results []string) ([]File, error) {
	earlier, err := f.earlier(ctx)
	if err != nil {
		return nil, err
	}
	ours, names := map[string]bool{}, slices.Clone(results)
	for _, file := range earlier {
		ours[f.path(file.Name)] = true
		names = append(names, file.Name)
	}
	slices.Sort(names)
	touched, err := f.existing(ctx, slices.Compact(names))
	if err != nil {
		return nil, err
	}
	isInput := sameFileAs(f.plan.Inputs)
	var problems problem.List
	for _, path := range touched {
		if isInput(path) {
			problems.Add(problem.Problem{
				File: path, Cause: "this run reads the file, and its results would replace it",
				Remedy: "choose another folder with --output, or read a copy",
			})
		} else if !ours[path] {
			problems.Add(problem.Problem{
				File: path, Cause: "the results would replace this file, which no run.json lists as a result",
				Remedy: "move it, or choose another folder with --output",
			})
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(touched, filelock.Pinned); at >= 0 {
		return nil, fmt.Errorf("%s is open in another program, and cannot be replaced; close it, and run again", touched[at])
	}
	return earlier, nil
}

// earlier returns the files that run.json lists, and those that a run which
// died while publishing may have left.
func (f *Folder) earlier(ctx context.Context) ([]File, error) {
	var files []File
	for _, path := range []string{f.path(recordName), f.journal()} {
		record, err := readRecord(ctx, f.store, path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case record.Command != f.plan.Command:
			return nil, &problem.Problem{
				File:   f.plan.Path,
				Cause:  fmt.Sprintf("the folder holds the results of %s, which %s would replace", record.Command, f.plan.Command),
				Remedy: "choose another folder with --output",
			}
		}
		files = append(files, record.Files...)
	}
	return slices.DeleteFunc(files, func(file File) bool { return !filepath.IsLocal(file.Name) }), nil
}

// existing returns the paths of the files that the names, or folders of those names, hold.
func (f *Folder) existing(ctx context.Context, names []string) ([]string, error) {
	var paths []string
	for _, name := range names {
		info, err := f.store.Stat(ctx, f.path(name))
		found := []storage.Info{info}
		if info.Folder {
			found, err = f.store.List(ctx, info.Path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// sameFileAs returns a test for the given files that sees through links,
// relative paths and a disk that ignores letter case.
func sameFileAs(paths []string) func(string) bool {
	var files []os.FileInfo
	for _, path := range paths {
		if file, err := os.Stat(path); err == nil {
			files = append(files, file)
		}
	}
	return func(path string) bool {
		file, err := os.Stat(path)
		if err != nil { // on S3, a file has one name
			return slices.Contains(paths, path)
		}
		return slices.ContainsFunc(files, func(other os.FileInfo) bool { return os.SameFile(file, other) })
	}
}

func (f *Folder) path(name string) string { return storage.Join(f.plan.Path, name) }

func (f *Folder) journal() string { return storage.Join(Work(f.plan.Path), "publishing.json") }
