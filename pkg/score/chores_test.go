package score

import (
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestChoresAreDoneOnceBeforeAnyCallerGoesOn(t *testing.T) {
	done := make([]int, 200)
	finish := together(len(done), func(chore int) {
		runtime.Gosched()
		done[chore]++
	})
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if finish(); slices.Min(done) != 1 || slices.Max(done) != 1 {
				t.Errorf("done %v", done)
			}
		})
	}
	callers.Wait()
}
