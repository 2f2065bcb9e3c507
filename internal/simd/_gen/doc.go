// Command _gen writes the AVX2 and AVX-512 kernels of package simd. Each kernel is
// described once, for vectors of either width; plain.go says what it computes.
package main
