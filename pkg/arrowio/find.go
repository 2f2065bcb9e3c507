package arrowio

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A foundFile is a file with the key=value folders that lead to it.
type foundFile struct {
	storage.Info
	partition []keyValue
}

type keyValue struct{ key, value string }

// findFiles returns each file that the patterns name, once, in their order.
func findFiles(ctx context.Context, store storage.Store, patterns []string) ([]foundFile, error) {
	if len(patterns) == 0 {
		return nil, problem.New("no data file is named", "list the files under data.files")
	}
	var all []foundFile
	seen, errs := map[string]bool{}, make([]error, len(patterns))
	for n, pattern := range patterns {
		var found []foundFile
		found, errs[n] = expand(ctx, store, pattern)
		for _, f := range found {
			if !seen[f.Path] {
				seen[f.Path] = true
				all = append(all, f)
			}
		}
	}
	return all, joinFaults(errs)
}

func expand(ctx context.Context, store storage.Store, pattern string) ([]foundFile, error) {
	info, err := store.Stat(ctx, pattern)
	switch {
	case err == nil && !info.Folder:
		return []foundFile{{Info: info}}, nil
	case err == nil:
		return below(ctx, store, pattern, nil, fault(pattern, "the folder holds no data file", "check the path"))
	case isGlob(pattern):
		folder, glob := pattern, []string(nil)
		for isGlob(folder) && storage.Dir(folder) != folder {
			if _, err := store.Stat(ctx, folder); err == nil {
				break // its name merely looks like a pattern
			}
			folder, glob = storage.Dir(folder), slices.Insert(glob, 0, storage.Base(folder))
		}
		return below(ctx, store, folder, glob, fault(pattern, "no data file matches this pattern", "check the path"))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault(pattern, "there is no such file or folder", "check the path; in a job file, paths are relative to that file")
	}
	return nil, err
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// below returns the data files under a folder that match a glob, which is given
// as the names between its slashes. If there is none, it returns the error none.
func below(ctx context.Context, store storage.Store, folder string, glob []string, none error) ([]foundFile, error) {
	listed, err := store.List(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	depth := len(names(storage.Join(folder, "x"))) - 1
	var found []foundFile
	for _, info := range listed {
		steps := names(info.Path)[depth:]
		if !matches(glob, steps) {
			continue
		}
		if slices.Contains(steps, "_delta_log") {
			return nil, fault(folder, "this is a Delta table, whose folder also keeps rows that were deleted",
				"export the table as plain Parquet")
		}
		if !slices.ContainsFunc(steps, isHidden) && !isCompanion(steps[len(steps)-1]) {
			found = append(found, foundFile{Info: info, partition: partitionOf(steps[:len(steps)-1])})
		}
	}
	if len(found) == 0 {
		return nil, none
	}
	return found, nil
}

func names(file string) []string { return strings.Split(filepath.ToSlash(file), "/") }

// matches reports whether a glob names the file or a folder above it. The name
// ** stands for any number of folders.
func matches(glob, steps []string) bool {
	if len(glob) == 0 {
		return true
	}
	if len(steps) == 0 {
		return false
	}
	if glob[0] == "**" {
		return matches(glob[1:], steps) || matches(glob, steps[1:])
	}
	matched, _ := path.Match(glob[0], steps[0]) // a malformed pattern matches nothing
	return matched && matches(glob[1:], steps[1:])
}

// isHidden knows the bookkeeping of Spark, Hadoop, Excel and the desktop.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// isCompanion knows the files that describe data. Any other is read or refused,
// so that no part is left out without a word.
func isCompanion(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "readme") || strings.HasSuffix(name, "_$folder$") || slices.Contains(
		[]string{".crc", ".md5", ".sha256", ".md", ".pdf", ".html", ".json", ".yaml", ".yml", ".toml", ".ini", ".db"},
		path.Ext(name))
}

// partitionOf reads folder names as Hive writes them.
func partitionOf(folders []string) (partition []keyValue) {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for _, folder := range folders {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			if value == "__HIVE_DEFAULT_PARTITION__" {
				value = ""
			}
			partition = append(partition, keyValue{unescape(key), unescape(value)})
		}
	}
	return partition
}
