package parallel

import (
	"fmt"
	"math"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Loop has the shape and the meaning of [Each].
type Loop func(n, grain int, body func(worker, lo, hi int))

// Team calls lead with a loop for many rounds of like work, each about as short
// as it takes to wake a core. Up to size goroutines share a round, and stay
// awake for the next if it follows at once. A panic on any of them ends lead,
// and reaches the caller.
func Team(size int, lead func(each Loop)) {
	size = max(1, min(size, Workers()))
	t := &team{helpers: size - 1, begun: make(chan struct{}, size), ended: make(chan struct{}, 1)}
	t.pace = pace{solo: 2, rest: trialRounds, alone: math.MaxInt64} // the first round may be cold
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
	pace         pace
}

// round is one call of the loop.
type round struct {
	n, grain   int
	body       func(worker, lo, hi int)
	next, done atomic.Int64 // in elements
	panicked   atomic.Pointer[string]
}

func (t *team) each(n, grain int, body func(worker, lo, hi int)) {
	r, start := &round{n: n, grain: max(grain, 1), body: body}, time.Now()
	if t.pace.solo == 0 {
		t.current.Store(r)
		for range t.helpers {
			nudge(t.begun)
		}
	}
	t.work(r, 0)
	await(t.ended, func() bool { return int(r.done.Load()) >= n })
	if p := r.panicked.Load(); p != nil {
		panic(*p)
	}
	t.pace.record(time.Since(start))
}

// pace judges whether help pays. On a busy machine it does not: goroutines poll
// for others that have lost their cores. The leader then works alone, for
// longer each time.
type pace struct {
	solo, rest int           // rounds to work alone now, and after the next failure
	alone      time.Duration // the quickest round without help
	shared     int           // rounds of the current trial
	spent      time.Duration // on them
}

const trialRounds, longestRest = 16, 1024

func (p *pace) record(took time.Duration) {
	if p.solo > 0 {
		p.solo, p.alone = p.solo-1, min(p.alone, took)
		return
	}
	p.shared, p.spent = p.shared+1, p.spent+took
	switch {
	case p.spent/trialRounds > p.alone:
		p.solo, p.rest = p.rest, min(4*p.rest, longestRest)
	case p.shared == trialRounds:
		p.rest = trialRounds
	default:
		return
	}
	p.shared, p.spent = 0, 0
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

// patience is about what it costs to sleep and be woken.
const patience = 50 * time.Microsecond

// await polls ready until its patience ends, and then sleeps until nudged. A
// nudge left over from before costs one more look.
func await(nudges <-chan struct{}, ready func() bool) {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			<-nudges
		}
	}
}
