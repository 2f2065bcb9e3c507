package score

import (
	"sync"
	"sync/atomic"
)

// together returns a function that sees to it that chores 0 to n − 1 are done, each
// once. Goroutines that call it meanwhile take a share instead of waiting.
func together(n int, do func(chore int)) func() {
	var taken atomic.Int64
	var finished atomic.Bool
	var working sync.RWMutex
	work := func() {
		working.RLock()
		defer working.RUnlock()
		for chore := int(taken.Add(1)) - 1; chore < n; chore = int(taken.Add(1)) - 1 {
			do(chore)
		}
	}
	return func() {
		if !finished.Load() {
			work()
			working.Lock() // waits for the others' last chores
			defer working.Unlock()
			finished.Store(true)
		}
	}
}
