// Package simd holds the few loops over rows of numbers that every pass spends
// its time in. Each has a plain-Go twin, which defines it, and generated AVX2 and
// AVX-512 forms. It knows no item response theory.
//
// The widest form that the processor has is chosen at start. GODEBUG=cpu.avx512f=off
// or cpu.avx2=off hides one, and the build tag noasm leaves only plain Go.
package simd

//go:generate go run -C _gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
