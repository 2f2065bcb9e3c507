// Package adaptive runs computerized adaptive tests with the devices that Samejima
// (1998) proposes, and compares designs by simulation. Package score does its
// estimating, so it serves every model. It does no I/O.
//
// A delivery service makes one [Pool], and a [Test] for each examinee. [Study]
// simulates examinees.
package adaptive
