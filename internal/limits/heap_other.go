//go:build !linux

package limits

func adviseHugePages(int) {}
