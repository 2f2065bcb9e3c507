package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Confined returns a store like [New] that refuses, with a problem, any path
// outside the allowed folders and S3 prefixes. A symbolic link counts as the
// place that it leads to.
func Confined(allowed []string) (Store, error) {
	var folders confinedDisk
	var prefixes []string
	for _, place := range allowed {
		if IsS3(place) {
			prefixes = append(prefixes, strings.TrimSuffix(place, "/"))
			continue
		}
		folder, err := realPath(place)
		if err == nil {
			_, err = os.Stat(folder + string(filepath.Separator)) // with which a file fails too
		}
		if err != nil {
			return nil, problem.New(fmt.Sprintf("cannot allow %q: %v", place, err), "name a folder that exists")
		}
		folders = append(folders, folder)
	}
	return newRouter(folders, func(path string) bool { return withinS3(prefixes, path) }), nil
}

// withinS3 takes a prefix as whole names. It refuses "..", which some servers resolve.
func withinS3(prefixes []string, path string) bool {
	return !slices.Contains(strings.Split(path, "/"), "..") &&
		slices.ContainsFunc(prefixes, func(prefix string) bool { return path == prefix || Below(prefix, path) })
}

func notAllowed(path string) error {
	return &problem.Problem{
		File:   path,
		Cause:  "this is outside what the worker may touch",
		Remedy: "start the workers with --allow for its folder",
		Local:  true,
	}
}

// A confinedDisk reaches only what lies in its folders. Paths are resolved
// first, so that any link within them works. They are then used through an
// os.Root, so that a link swapped in meanwhile still cannot lead outside.
type confinedDisk []string

// realPath resolves the links in as much of a path as exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return realEntry(path)
	}
	return resolved, err
}

// realEntry resolves the folder that holds a path, but not its last name.
func realEntry(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	folder, err := realPath(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
}

// within calls use with the root that holds all the paths, and their names in it.
func (d confinedDisk) within(resolve func(string) (string, error), use func(*os.Root, []string) error, paths ...string) error {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if resolved[i], err = resolve(path); err != nil {
			return err
		}
	}
	for _, folder := range d {
		var names []string
		for _, path := range resolved {
			if name, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(name) {
				names = append(names, name)
			}
		}
		if len(names) < len(paths) {
			continue
		}
		root, err := os.OpenRoot(folder)
		if err != nil {
			return err
		}
		defer root.Close()
		return renamed(use(root, names), paths[0])
	}
	return notAllowed(strings.Join(paths, " or "))
}

func (d confinedDisk) OpenFile(path string, flag int, perm os.FileMode) (file *os.File, err error) {
	err = d.within(realPath, func(root *os.Root, names []string) error {
		file, err = root.OpenFile(names[0], flag, perm)
		return err
	}, path)
	return file, err
}

func (d confinedDisk) Stat(path string) (stat os.FileInfo, err error) {
	err = d.within(realPath, func(root *os.Root, names []string) error {
		stat, err = root.Stat(names[0])
		return err
	}, path)
	return stat, err
}

func (d confinedDisk) MkdirAll(path string, perm os.FileMode) error {
	return d.within(realPath, func(root *os.Root, names []string) error { return root.MkdirAll(names[0], perm) }, path)
}

func (d confinedDisk) Rename(from, to string) error {
	return d.within(realEntry, func(root *os.Root, names []string) error { return root.Rename(names[0], names[1]) }, from, to)
}

func (d confinedDisk) Remove(path string) error {
	return d.within(realEntry, func(root *os.Root, names []string) error { return root.Remove(names[0]) }, path)
}

func (d confinedDisk) RemoveAll(path string) error {
	return d.within(realEntry, func(root *os.Root, names []string) error { return root.RemoveAll(names[0]) }, path)
}
