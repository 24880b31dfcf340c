package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// tuneCollector makes garbage collection rare, since a run is short. A small heap
// may grow by a fixed amount. A large one is mostly rows that stay, and may quadruple.
func tuneCollector(live uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const slack, large, smallestHeap = 48 << 20, 48 << 20, 4 << 20 // the runtime scales the last by the percentage too
	if live < large {
		debug.SetGCPercent(int(100 * slack / max(live, smallestHeap)))
	} else {
		debug.SetGCPercent(300)
	}
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneCollector(measure(liveBytes)) }, struct{}{}) // after the next collection
}

const (
	smallHeap = 7 << 20
	maxStacks = 128 << 20 // three doublings short of where the runtime gives up
)

// withinMemory does the work, but abandons it if it comes to hold more than half of the available memory.
func (a *app) withinMemory(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	var limit uint64
	grows := sync.OnceFunc(useHugePages)
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		if measure(heapBytes) < smallHeap {
			continue
		}
		if grows(); limit == 0 {
			limit = availableMemory() / 2
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(limit / 4 * 5)))
		}
		if measure(stackBytes) > maxStacks {
			return &exit{exitRow, "the query has made a value that is nested too deep to handle"}
		}
		if measure(heapBytes) <= limit {
			continue
		}
		if runtime.GC(); measure(heapBytes) > limit {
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

const (
	heapBytes  = "/memory/classes/heap/objects:bytes"
	stackBytes = "/memory/classes/heap/stacks:bytes"
	liveBytes  = "/gc/heap/live:bytes" // at the last collection
)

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
