package limits

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Fit has the garbage collector keep the process below the least of the machine's
// memory, its container's limit and GOMEMLIMIT. It returns the bytes that may
// hold shards; the rest is for the work on them.
func Fit() (forShards int64) {
	limit := uint64(debug.SetMemoryLimit(-1))
	for _, source := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := source(); err == nil {
			limit = min(limit, bytes/10*9) // the collector does not count the program itself
		}
	}
	debug.SetMemoryLimit(int64(limit))
	startPacing()
	return int64(limit / 2)
}
