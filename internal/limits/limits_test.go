package limits

import (
	"math"
	"runtime/debug"
	"testing"
)

func TestFitFollowsTheLeastLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	if forShards, limit := Fit(), debug.SetMemoryLimit(-1); limit == math.MaxInt64 || forShards != limit/2 {
		t.Errorf("%d bytes for shards under a limit of %d", forShards, limit)
	}
	debug.SetMemoryLimit(64 << 20)
	if forShards := Fit(); forShards != 32<<20 {
		t.Errorf("%d bytes for shards under a limit of 64 MiB", forShards)
	}
}
