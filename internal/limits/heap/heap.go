package heap

import "runtime/debug"

// headroom is never touched, so it costs no memory. The collector counts it as
// live, and so lets a short run allocate that much more between collections.
var headroom []byte //nolint:unused // it works by being there

func init() {
	// One collection follows, and frees the advised pages for use.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	headroom = make([]byte, 48<<20)
	adviseHugePages()
}
