package parallel

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Loop has the shape and the meaning of [Each].
type Loop func(n, grain int, body func(worker, lo, hi int))

// Team calls lead with a loop for work that takes only microseconds, about as
// long as it takes to wake a core. Up to size goroutines share each such loop,
// and stay awake from one to the next if that follows at once. The loop never
// waits for a goroutine that has not started a chunk, so a busy machine only
// takes the help away. A panic on any of them ends lead, and reaches the caller.
func Team(size int, lead func(each Loop)) {
	size = max(1, min(size, Workers()))
	t := &team{helpers: size - 1, begun: make(chan struct{}, size), ended: make(chan struct{}, 1)}
	t.current.Store(&round{})
	Each(size, 1, func(_, member, _ int) {
		if member > 0 {
			t.help(member)
			return
		}
		defer t.disband()
		lead(t.each)
	})
}

type team struct {
	helpers      int
	current      atomic.Pointer[round] // nil once disbanded
	begun, ended chan struct{}         // wake the helpers, and the leader
}

// round is one call of the loop.
type round struct {
	n, grain   int
	body       func(worker, lo, hi int)
	next, done atomic.Int64 // in elements
	panicked   atomic.Pointer[string]
}

func (t *team) each(n, grain int, body func(worker, lo, hi int)) {
	r := &round{n: n, grain: max(grain, 1), body: body}
	t.current.Store(r)
	for range t.helpers {
		nudge(t.begun)
	}
	t.work(r, 0)
	await(t.ended, func() bool { return int(r.done.Load()) >= n })
	if p := r.panicked.Load(); p != nil {
		panic(*p)
	}
}

func (t *team) disband() {
	t.current.Store(nil)
	close(t.begun)
}

func (t *team) help(member int) {
	for r := t.current.Load(); r != nil; r = t.current.Load() {
		t.work(r, member)
		await(t.begun, func() bool { return t.current.Load() != r })
	}
}

func (t *team) work(r *round, member int) {
	for {
		lo := int(r.next.Add(int64(r.grain))) - r.grain
		if lo >= r.n {
			return
		}
		t.chunk(r, member, lo)
	}
}

// chunk counts a chunk as done even if it panics, or the leader would wait for ever.
func (t *team) chunk(r *round, member, lo int) {
	defer func() {
		if p := recover(); p != nil {
			r.panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", p, debug.Stack())))
		}
		if int(r.done.Add(int64(r.grain))) >= r.n {
			nudge(t.ended)
		}
	}()
	r.body(member, lo, min(lo+r.grain, r.n))
}

func nudge(sleepers chan<- struct{}) {
	select {
	case sleepers <- struct{}{}:
	default:
	}
}

// await polls ready for about as long as a wake-up would cost, and then sleeps
// until nudged. A nudge left over from before costs one more look.
func await(nudges <-chan struct{}, ready func() bool) {
	const patience = 50 * time.Microsecond
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			<-nudges
		}
	}
}
