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

const (
	ballastSize = 16 << 20
	maxStacks   = 128 << 20 // three doublings short of where the runtime gives up
)

// withinMemory does the work, but abandons it if it comes to hold more than half of the available memory.
func (a *app) withinMemory(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	var limit uint64
	held := func() uint64 { return max(measure(heapBytes), ballastSize) - ballastSize }
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		if limit == 0 {
			limit = availableMemory() / 2
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(limit/4*5 + ballastSize)))
		}
		if measure(stackBytes) > maxStacks {
			return &exit{exitRow, "the query has made a value that is nested too deep to handle"}
		}
		if held() <= limit {
			continue
		}
		if runtime.GC(); held() > limit {
			return a.outOfMemory(limit)
		}
	}
}

func (a *app) outOfMemory(limit uint64) error {
	holder, advice := "the command", "read fewer or smaller files"
	if e := a.running.Load(); e != nil {
		holder, advice = e.Holder(int(limit)), "filter or aggregate before it, or read fewer runs"
	}
	return &exit{exitRow, fmt.Sprintf("%s holds more than %d MB, half of the available memory; %s", holder, limit>>20, advice)}
}

const heapBytes, stackBytes = "/memory/classes/heap/objects:bytes", "/memory/classes/heap/stacks:bytes"

func measure(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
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
