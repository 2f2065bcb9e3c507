package broker

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

// ErrBusy means that a live coordinator has the job.
var ErrBusy = errors.New("another coordinator is running this job")

// A home is the locked folder of an embedded server.
type home struct {
	folder    string
	lock      *flock.Flock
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
	h.lock = flock.New(filepath.Join(h.folder, "lock"))
	locked, err := h.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", h.lock.Path(), err)
	}
	if !locked || !h.lockIsCurrent() {
		return nil, errors.Join(fmt.Errorf("%w: it has locked %s", ErrBusy, h.lock.Path()), h.lock.Close())
	}
	h.inherited = !absent(h.store())
	return h, nil
}

// lockIsCurrent is false if the last holder removed the file after we opened it.
func (h *home) lockIsCurrent() bool {
	held, heldErr := h.lock.Stat()
	named, namedErr := os.Stat(h.lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (h *home) store() string { return filepath.Join(h.folder, "store") }

// leave ignores failures: what it cannot remove, the next run takes over.
func (h *home) leave(keep bool) {
	if keep {
		_ = h.lock.Close()
		return
	}
	_ = os.RemoveAll(h.store())
	err := os.Remove(h.lock.Path())
	_ = h.lock.Close()
	if err != nil { // Windows removes no open file
		_ = os.Remove(h.lock.Path())
	}
	for _, folder := range append([]string{h.folder}, h.made...) {
		_ = os.Remove(folder) // only if it is empty
	}
}
