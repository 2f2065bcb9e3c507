package limits

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestFitFollowsTheLeastLimit(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	if forShards, limit := Fit(), debug.SetMemoryLimit(-1); limit == math.MaxInt64 || forShards != limit/2 {
		t.Errorf("%d bytes for shards under a limit of %d", forShards, limit)
	}
	debug.SetMemoryLimit(64 << 20)
	if forShards := Fit(); forShards != 32<<20 {
		t.Errorf("%d bytes for shards under a limit of 64 MiB", forShards)
	}
}

func TestALargeHeapDoesNotDouble(t *testing.T) {
	t.Setenv("GOGC", "")
	Fit()
	cache := make([]byte, 512<<20) // never touched, so it costs nothing
	proctest.Eventually(t, "the next collection is due well before 1 GiB", func() bool {
		runtime.GC()
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		return heap.NextGC < 750<<20
	})
	runtime.KeepAlive(cache)
}
