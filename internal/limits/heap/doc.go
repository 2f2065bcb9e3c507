// Package heap suits the heap to a batch job, which may be over in 50 ms and would
// otherwise spend a fifth of that on page faults and early collections.
//
// A program imports it for that effect. It imports next to nothing, so Go initialises
// it before the packages that allocate most as they start.
package heap
