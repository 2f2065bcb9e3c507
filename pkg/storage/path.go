package storage

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const s3Scheme = "s3://"

// IsS3 reports whether a path is of the form s3://bucket/key.
func IsS3(p string) bool { return strings.HasPrefix(p, s3Scheme) }

// Join appends names to a folder's path.
func Join(folder string, names ...string) string {
	if rest, ok := strings.CutPrefix(folder, s3Scheme); ok {
		return s3Scheme + path.Join(rest, path.Join(names...))
	}
	return filepath.Join(folder, filepath.Join(names...))
}

// Dir returns the folder that holds a path. A bucket is its own folder.
func Dir(p string) string {
	if IsS3(p) {
		bucket, key := splitS3(p)
		return Join(s3Scheme+bucket, path.Dir(key))
	}
	return filepath.Dir(p)
}

// Base returns the last name in a path.
func Base(p string) string { return filepath.Base(p) }

// Resolve returns p as seen from a folder. An absolute or S3 path stays as it is.
func Resolve(folder, p string) string {
	if IsS3(p) || filepath.IsAbs(p) {
		return p
	}
	return Join(folder, p)
}

// Abs returns a path that means the same in every working directory.
func Abs(p string) (string, error) {
	if IsS3(p) {
		return p, nil
	}
	return filepath.Abs(p)
}

func splitS3(p string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(p, s3Scheme), "/")
	return bucket, key
}

func sortByPath(files []Info) {
	slices.SortFunc(files, func(a, b Info) int { return strings.Compare(a.Path, b.Path) })
}

func missing(op, path string) error { return &fs.PathError{Op: op, Path: path, Err: fs.ErrNotExist} }

// Below reports whether a path lies at any depth below a folder, by their text alone.
func Below(folder, path string) bool {
	return strings.HasPrefix(filepath.ToSlash(path), strings.TrimSuffix(filepath.ToSlash(folder), "/")+"/")
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
