package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, but the garbage collector counts it, and so does not
// run again and again while the heap is small.
var ballast []byte

// paceCollector lets a short job end before the first collection, unless the
// user has set the pace.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const firstHeap, usualFirstHeap = 48 << 20, 4 << 20
	usual := debug.SetGCPercent(100 * firstHeap / usualFirstHeap)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		ballast = make([]byte, firstHeap/3)
		debug.SetGCPercent(percent)
	}, usual)
}
