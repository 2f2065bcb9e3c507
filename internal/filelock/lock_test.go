package filelock_test

import (
	"errors"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/thetagrid/thetagrid/internal/filelock"
)

func TestNoTwoHoldALockWhileItChangesHands(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var rivals sync.WaitGroup
	for range 8 {
		rivals.Go(func() {
			for range 500 {
				lock, err := filelock.Take(path)
				if errors.Is(err, filelock.ErrHeld) {
					continue
				}
				if err != nil || holders.Add(1) > 1 {
					t.Errorf("two hold the lock, or it failed: %v", err)
					return
				}
				runtime.Gosched()
				holders.Add(-1)
				lock.Release()
			}
		})
	}
	rivals.Wait()
}
