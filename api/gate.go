package api

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// gate bounds how many requests are at one stage at once, and so their memory.
// Its last free place is kept for an owner who has none, and a place that comes
// free goes to the waiting owner who has fewest.
type gate struct {
	mu      sync.Mutex
	free    int
	held    map[string]int
	waiting []*waiter
}

type waiter struct {
	owner    string
	admitted chan struct{}
}

func newGate(places int) *gate { return &gate{free: places, held: map[string]int{}} }

func (g *gate) enter(ctx context.Context, owner string) error {
	w := &waiter{owner, make(chan struct{})}
	g.change(func() { g.waiting = append(g.waiting, w) })
	select {
	case <-w.admitted:
		return nil
	case <-ctx.Done():
	}
	g.change(func() {
		if i := slices.Index(g.waiting, w); i >= 0 {
			g.waiting = slices.Delete(g.waiting, i, i+1)
		} else {
			g.vacate(owner)
		}
	})
	return ctx.Err()
}

func (g *gate) leave(owner string) { g.change(func() { g.vacate(owner) }) }

// vacate also sends the owner's waiters to the back, so that owners take turns.
func (g *gate) vacate(owner string) {
	g.free++
	if g.held[owner]--; g.held[owner] == 0 {
		delete(g.held, owner)
	}
	var others, own []*waiter
	for _, w := range g.waiting {
		if w.owner == owner {
			own = append(own, w)
		} else {
			others = append(others, w)
		}
	}
	g.waiting = slices.Concat(others, own)
}

// change calls do under the lock, and then admits whom it can.
func (g *gate) change(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for do(); g.free > 0 && len(g.waiting) > 0; g.free-- {
		next := slices.MinFunc(g.waiting, func(a, b *waiter) int { return cmp.Compare(g.held[a.owner], g.held[b.owner]) })
		if g.free == 1 && g.held[next.owner] > 0 {
			return
		}
		g.waiting = slices.DeleteFunc(g.waiting, func(w *waiter) bool { return w == next })
		g.held[next.owner]++
		close(next.admitted)
	}
}

// gates are those of one server. Large inputs queue apart, so that they hold no
// small one up. A request computes in small or large, holds a whole table in
// tables, and passes one part by part in streams.
type gates struct{ small, large, tables, streams *gate }

func newGates() gates {
	return gates{small: newGate(32), large: newGate(3), tables: newGate(4), streams: newGate(16)}
}

// largeInput is the size in bytes from which a request counts as large.
const largeInput = 256 << 10

// place is a request's place in one gate, or in none.
type place struct {
	gate  *gate
	owner string
}

// enter waits for a place in g, and gives up any other first.
func (p *place) enter(c *call, g *gate) error {
	if p.gate == g {
		return nil
	}
	p.leave()
	err := g.enter(c.Context(), c.owner)
	if err == nil {
		*p = place{g, c.owner}
	}
	return err
}

// enterIfLarge is enter for a transfer of a size, which is negative if unknown.
func (p *place) enterIfLarge(c *call, g *gate, bytes int64) error {
	if bytes >= 0 && bytes < largeInput {
		return nil
	}
	return p.enter(c, g)
}

func (p *place) leave() {
	if p.gate != nil {
		p.gate.leave(p.owner)
		p.gate = nil
	}
}

// compute runs work on an input of the given size.
func (s *server) compute(c *call, size int, work func() error) error {
	defer c.place.leave()
	if err := s.weigh(c)(int64(size)); err != nil {
		return err
	}
	return work()
}

// weigh returns what to call before a computation reads an input, as a short
// request may name a large table. It moves the request to the gate for that size.
func (s *server) weigh(c *call) func(bytes int64) error {
	return func(bytes int64) error {
		if bytes >= largeInput || c.place.gate == s.gates.large {
			return c.place.enter(c, s.gates.large)
		}
		return c.place.enter(c, s.gates.small)
	}
}
