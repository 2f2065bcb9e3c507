package heap

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages in the next bytes that the heap will use.
// Go leaves that to the program, and most Linux systems give them only if asked.
func adviseHugePages(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // a kernel may decline
}
