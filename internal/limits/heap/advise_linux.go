package heap

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages in the next bytes that the heap will use.
// Go leaves that to the program, and most Linux systems give them only if asked.
//
// The bytes are mapped but not touched. So they must be a small part of the machine's
// memory, and where a batch queue limits the address space, there are none.
func adviseHugePages() {
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) != nil || limited(unix.RLIMIT_AS) || limited(unix.RLIMIT_DATA) {
		return
	}
	bytes := min(512<<20, uint64(machine.Totalram)*uint64(machine.Unit)/16) //nolint:unconvert // it has 32 bits on some processors
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE)               // a kernel may decline
}

func limited(resource int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}
