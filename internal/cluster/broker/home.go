package broker

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/thetagrid/thetagrid/internal/filelock"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// ErrBusy means that a live coordinator has the job.
var ErrBusy = errors.New("another coordinator is running this job")

// A home is the locked folder of an embedded server.
type home struct {
	folder    string
	lock      *filelock.Lock
	made      []string // the folders that did not exist before, deepest first
	inherited bool
}

func localFolder(folder string) string {
	switch {
	case folder == "":
		return filepath.Join(os.TempDir(), "thetagrid-"+rand.Text())
	case storage.IsS3(folder):
		cache, err := os.UserCacheDir()
		if err != nil {
			cache = os.TempDir()
		}
		return filepath.Join(cache, fmt.Sprintf("thetagrid-%.12x", sha256.Sum256([]byte(folder))))
	}
	return folder
}

func occupy(folder string) (*home, error) {
	h := &home{folder: localFolder(folder)}
	for path := h.folder; absent(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		h.made = append(h.made, path)
	}
	if err := os.MkdirAll(filepath.Dir(h.folder), 0o777); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(h.folder, 0o700); err != nil {
		return nil, err
	}
	var err error
	if h.lock, err = filelock.Take(filepath.Join(h.folder, "lock")); errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%w: it has locked %s", ErrBusy, h.folder)
	} else if err != nil {
		return nil, err
	}
	h.inherited = !absent(h.store())
	return h, nil
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (h *home) store() string { return filepath.Join(h.folder, "store") }

// leave ignores failures: what it cannot remove, the next run takes over.
func (h *home) leave(keep bool) {
	if !keep {
		_ = os.RemoveAll(h.store())
	}
	h.lock.Release()
	for _, folder := range append([]string{h.folder}, h.made...) {
		_ = os.Remove(folder) // only if it is empty
	}
}
