package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"runq/lang/engine"
)

// tuneCollector makes garbage collection rare, since a run is short and most of
// its heap is rows that stay. The result is never touched, so it takes no
// memory, but while it is alive a small heap is not collected over and over.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(300)
	return make([]byte, ballastSize)
}

const ballastSize = 16 << 20

// runWithinMemory runs the query, unless it comes to hold more than half of the available memory.
func runWithinMemory(e *engine.Engine) error {
	done := make(chan error, 1)
	go func() { done <- e.Run() }()
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	heap, limit := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
	held := func() uint64 {
		metrics.Read(heap)
		return max(heap[0].Value.Uint64(), ballastSize) - ballastSize
	}
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		if limit == 0 {
			limit = availableMemory() / 2
			debug.SetMemoryLimit(int64(limit/4*5 + ballastSize))
		}
		if held() <= limit {
			continue
		}
		if runtime.GC(); held() > limit {
			return &exit{exitRow, fmt.Sprintf("%s holds more than %d MB, half of the available memory; filter or aggregate before it, or read fewer runs",
				e.Holder(int(limit)), limit>>20)}
		}
	}
}

// availableMemory returns the least of the machine's memory, the container's, ulimit's and GOMEMLIMIT.
func availableMemory() uint64 {
	least := uint64(min(debug.SetMemoryLimit(-1), math.MaxInt))
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, processLimit} {
		if limit, err := provider(); err == nil && limit > 0 {
			least = min(least, limit)
		}
	}
	return least
}
