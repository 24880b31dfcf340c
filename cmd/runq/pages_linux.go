package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the heap's next 48 MiB mapped 2 MiB at a time. A fault for each
// small page is a quarter of the time of a query that takes tens of milliseconds.
// The runtime has no such setting, but it reuses freed memory before it maps more.
func useHugePages() {
	if unix.Madvise(make([]byte, 48<<20), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
