// Release builds an archive of the programs for each platform, in the folder dist.
// Run it at the top of a clone, with the platforms to build if not all:
//
//	go run ./internal/release [linux/arm64 ...]
package main
