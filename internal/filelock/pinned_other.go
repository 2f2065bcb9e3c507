//go:build !windows

package filelock

// Pinned is false: only on Windows does an open file resist being replaced.
func Pinned(string) bool { return false }
