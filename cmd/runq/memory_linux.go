package main

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// processLimit returns how large the heap can grow under ulimit -v and -d, of
// which the runtime's own reservations use up a good part.
func processLimit() (uint64, error) {
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var size, data, other uint64
	if _, err := fmt.Sscan(string(status), &size, &other, &other, &other, &other, &data); err != nil {
		return 0, err
	}
	least := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{unix.RLIMIT_AS: size, unix.RLIMIT_DATA: data} {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err == nil && limit.Cur != unix.RLIM_INFINITY {
			// A slice that doubles needs fresh addresses, and leaves its old ones behind.
			least = min(least, (limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize()))+measure(heapBytes))/2)
		}
	}
	return least, nil
}
