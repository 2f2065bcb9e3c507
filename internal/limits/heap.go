package limits

import "runtime/debug"

// headroom is never touched, so it costs no memory. The collector counts it as
// live, and so lets a short run allocate that much more between collections.
var headroom []byte //nolint:unused // it works by being there

// PrepareHeap suits the heap to a batch job, which may be over in 50 ms and
// would otherwise spend a fifth of that on page faults and early collections.
// Call it first in main.
func PrepareHeap() {
	// One collection follows, and frees the advised pages for use.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	headroom = make([]byte, 48<<20)
	adviseHugePages(128 << 20)
}
