package worker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	heapInterval = 100 * time.Millisecond
	// alone is the memory of a job that must have the long queue to itself.
	alone = math.MaxInt64
)

// errCrowded stops a job that may be the one that has filled the memory.
var errCrowded = errors.New("the worker's memory is full")

// outOfMemory fails the job that has filled it.
type outOfMemory struct{ used, allowed int64 }

func (o outOfMemory) Error() string {
	return fmt.Sprintf("the job outgrew its worker's memory: %s were in use, and --memory allows %s",
		humanize.IBytes(uint64(o.used)), humanize.IBytes(uint64(o.allowed)))
}

// heapGuard stops jobs before they outgrow the process. The heap does not say whose it
// is, so jobs that ran together are run again one at a time, and only a job that
// fills it alone fails.
type heapGuard struct {
	mu      sync.Mutex
	running map[*attempt]context.CancelCauseFunc
	// heap is liveHeap, but in tests.
	heap func() int64
}

// liveHeap returns the bytes that the last collection found in use.
func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// watch adds a job, until the function that it returns is called.
func (g *heapGuard) watch(a *attempt, stop context.CancelCauseFunc) func() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running[a] = stop
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.running, a)
	}
}

// check acts if the heap is half as large again as both memory and the plans.
func (g *heapGuard) check(memory int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var planned int64
	for a := range g.running {
		planned += a.planned.Load()
	}
	allowed := max(memory, planned) / 2 * 3
	if len(g.running) == 0 || g.heap() <= allowed {
		return
	}
	runtime.GC() // the figure may count jobs that have gone
	used := g.heap()
	for a, stop := range g.running {
		switch {
		case used <= allowed:
		case len(g.running) == 1:
			stop(outOfMemory{used, allowed})
		case a.memory != alone:
			stop(errCrowded)
		}
	}
}
