package parallel

import (
	"runtime"
	"sync/atomic"
)

// shared is set once the cores are shared out, and nil until then.
var shared atomic.Pointer[cores]

type cores struct {
	count int
	// helpers holds a token for each goroutine that a loop has added.
	helpers chan struct{}
}

// Share readies a process that runs several jobs at once and must also answer
// requests. Call it once, before any loop.
//
// Go lets a goroutine that has work keep its thread for 10 ms, and a request
// needs a thread at every step. So all loops together get one helper for each
// core but the first, and the runtime gets more threads than jobs and helpers
// can fill. The system's scheduler then runs whichever has just woken.
func Share(jobs int) {
	const spare = 2
	count := Workers()
	shared.Store(&cores{count, make(chan struct{}, count-1)})
	runtime.GOMAXPROCS(jobs + count - 1 + spare)
}

// Workers returns how many goroutines a loop uses at most.
func Workers() int {
	if c := shared.Load(); c != nil {
		return c.count
	}
	return runtime.GOMAXPROCS(0)
}

// borrow reports whether a loop may add a helper, which must then give back.
func (c *cores) borrow() bool {
	if c == nil {
		return true
	}
	select {
	case c.helpers <- struct{}{}:
		return true
	default:
		return false
	}
}

func (c *cores) giveBack() {
	if c != nil {
		<-c.helpers
	}
}
