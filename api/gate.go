package api

import "context"

// gate bounds how many requests are at one stage at once, and so their memory.
type gate chan struct{}

// gates are those of one server. Large inputs queue apart, so that they hold no
// small one up.
type gates struct{ small, large, tables gate }

func newGates() gates {
	return gates{small: make(gate, 32), large: make(gate, 2), tables: make(gate, 4)}
}

// largeInput is the size in bytes from which a request counts as large.
const largeInput = 256 << 10

// enter waits for a place in another gate, and gives up any in g first.
func (g *gate) enter(ctx context.Context, another gate) error {
	g.leave()
	select {
	case another <- struct{}{}:
		*g = another
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) leave() {
	if *g != nil {
		<-*g
		*g = nil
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
		switch {
		case bytes >= largeInput && c.place != s.gates.large:
			return c.place.enter(c.Context(), s.gates.large)
		case c.place == nil:
			return c.place.enter(c.Context(), s.gates.small)
		}
		return nil
	}
}
