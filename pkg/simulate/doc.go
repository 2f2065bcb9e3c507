// Package simulate draws examinees and their answers from items of any model.
// A draw depends on its seed and part number alone, so parts can be drawn in
// any order, on any number of threads. It does no I/O. Start with [Design.Draw].
package simulate
