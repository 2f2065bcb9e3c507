package response

import "testing"

// WeakenIDHash leaves ids 64 different hashes, until the test ends.
func WeakenIDHash(t *testing.T) {
	strong := hashID
	hashID = func(id []byte) uint64 { return strong(id) >> 58 << 58 }
	t.Cleanup(func() { hashID = strong })
}

// IDSteps are the steps that look for repeated ids.
var IDSteps = []Step{{Kind: sendIDsStep}, {Kind: checkIDsStep}}

// Tighten makes a reader pack as it does for large data.
func (r *Reader) Tighten() { r.roomyRows = 0 }
