//go:build !unix

package main

import "os"

// peakMemory returns 0: the state of an ended process does not hold it here.
func peakMemory(*os.ProcessState) int64 { return 0 }
