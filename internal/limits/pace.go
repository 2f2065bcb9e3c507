package limits

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// startPacing stops a large heap from doubling between collections. Most of it
// is cached shards, which hold few pointers and cost little to collect.
var startPacing = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		afterCollection()
	}
})

// afterCollection lets the heap grow by a quarter and 64 MiB, or double if that is less.
func afterCollection() {
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(int(min(100, 25+100*(64<<20)/max(1, live[0].Value.Uint64()))))
		afterCollection()
	}, struct{}{})
}
