package main

import (
	"os"
	"runtime/debug"
	"time"
)

// ballast is never touched, but the garbage collector counts it, and so does not
// run again and again while the heap is small.
var ballast []byte //nolint:unused // the collector reads it

// paceCollector lets a tiny job end before the first collection, unless the user
// has set the pace.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const ballastSize, tinyJob = 16 << 20, 40 * time.Millisecond
	const firstHeap, usualFirstHeap = 3 * ballastSize, 4 << 20
	usual := debug.SetGCPercent(100 * firstHeap / usualFirstHeap)
	ballast = make([]byte, ballastSize)
	time.AfterFunc(tinyJob, func() { debug.SetGCPercent(usual) })
}
