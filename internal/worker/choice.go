package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/store"
)

// chooser picks the jobs of one queue, so that owners get its slots evenly.
type chooser struct {
	mu sync.Mutex
	// chosen maps the jobs that slots are about to claim to their owners.
	chosen map[string]string
	// served holds the number of each owner's last choice.
	served  map[string]int
	choices int
}

func newChooser() *chooser { return &chooser{chosen: map[string]string{}, served: map[string]int{}} }

// next returns the next job of the owner who runs fewest and, among those, was
// served longest ago. It gives [store.ErrNotFound] if the queue is empty. No other
// slot gets that job until done is called.
func (c *chooser) next(ctx context.Context, s *store.Store, queue store.Queue) (next store.Queued, done func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	heads, err := s.Heads(ctx, queue, slices.Collect(maps.Keys(c.chosen)))
	if len(heads) == 0 {
		return next, nil, cmp.Or(err, store.ErrNotFound)
	}
	starting := map[string]int{}
	for _, owner := range c.chosen {
		starting[owner]++
	}
	next = slices.MinFunc(heads, func(a, b store.Head) int {
		return cmp.Or(cmp.Compare(a.Running+starting[a.Owner], b.Running+starting[b.Owner]), cmp.Compare(c.served[a.Owner], c.served[b.Owner]))
	}).Queued
	c.choices++
	c.chosen[next.Job], c.served[next.Owner] = next.Owner, c.choices
	return next, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.chosen, next.Job)
	}, nil
}
