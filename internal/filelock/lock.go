package filelock

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// ErrHeld means that another has the lock.
var ErrHeld = errors.New("the lock is held")

// A Lock is a file that this process holds.
type Lock struct{ file *flock.Flock }

// Take makes and locks the file, without waiting.
func Take(path string) (*Lock, error) {
	l := &Lock{flock.New(path)}
	locked, err := l.file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	if !locked || !l.current() {
		return nil, errors.Join(ErrHeld, l.file.Close())
	}
	return l, nil
}

// current is false if the last holder removed the file after we opened it.
func (l *Lock) current() bool {
	held, heldErr := l.file.Stat()
	named, namedErr := os.Stat(l.file.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Release removes the file before it lets go, or it might remove the next holder's.
func (l *Lock) Release() {
	err := os.Remove(l.file.Path())
	_ = l.file.Close()
	if err != nil { // Windows removes no open file
		_ = os.Remove(l.file.Path())
	}
}
