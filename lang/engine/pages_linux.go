package engine

import "golang.org/x/sys/unix"

// prefault maps memory in one call, with huge pages where it can, instead of in a fault for each page.
// Both calls are only advice, which an older kernel refuses.
func prefault(memory []byte) {
	if len(memory) >= 2<<20 {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	}
	_ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE)
}
