package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing/fstest"
	"time"
)

// shipped is what an archive takes from the clone.
var shipped = []string{"README.md", "CHANGELOG.md", "LICENSE", "docs", "examples"}

// archive packs a folder of programs with all that goes with them.
func (p platform) archive(programs string) (name string, data []byte, err error) {
	c := contents{top: p.name(), files: fstest.MapFS{}}
	err = errors.Join(c.add("", os.DirFS(programs), 0o755, "."), c.add("", os.DirFS("."), 0o644, shipped...), c.addLicences(p))
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	if p.system == "windows" {
		w := zip.NewWriter(&packed)
		err = errors.Join(w.AddFS(c.files), w.Close())
		return p.name() + ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(c.files), w.Close(), compressed.Close())
	return p.name() + ".tar.gz", packed.Bytes(), err
}

// contents are kept in memory, so that their modes do not depend on the system that builds them.
type contents struct {
	top   string
	files fstest.MapFS
}

// add copies the named files and folders into a folder, without the results of examples that were run.
func (c contents) add(folder string, from fs.FS, mode fs.FileMode, names ...string) (err error) {
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "results":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		data, err := fs.ReadFile(from, name)
		c.put(path.Join(c.top, folder, name), &fstest.MapFile{Data: data, Mode: mode})
		return err
	}
	for _, name := range names {
		err = errors.Join(err, fs.WalkDir(from, name, visit))
	}
	return err
}

// put also lists the folders above a file, which MapFS would make read-only.
func (c contents) put(name string, file *fstest.MapFile) {
	file.ModTime = time.Now()
	c.files[name] = file
	if folder := path.Dir(name); folder != "." {
		c.put(folder, &fstest.MapFile{Mode: fs.ModeDir | 0o755})
	}
}

var licence = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)`)

// addLicences adds those of the modules that are linked in, as their terms ask.
func (c contents) addLicences(p platform) error {
	listed, err := p.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/...")
	if err != nil {
		return err
	}
	for line := range strings.Lines(listed) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			if licence.MatchString(entry.Name()) {
				err = errors.Join(err, c.add(path.Join("licences", module), os.DirFS(folder), 0o644, entry.Name()))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
