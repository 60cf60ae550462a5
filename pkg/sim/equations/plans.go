package equations

import (
	"context"
	"fmt"
	"sync"
)

// pendingPlan is a plan that may still be compiling.
type pendingPlan struct {
	done chan struct{}
	// result repeats a panic of the compiler in the run that asks.
	result func() (*plan, error)
}

// plan returns the plan of an attempt that differentiates by some parameters. A
// large one takes seconds to compile, so that goes on aside, and a run that is
// cancelled does not wait for it.
func (s *simulator) plan(ctx context.Context, a attempt, by []int) (*plan, error) {
	a.rescalings = min(a.rescalings, 1)
	key := fmt.Sprint(a, by)
	s.mu.Lock()
	pending := s.plans[key]
	if pending == nil {
		pending = &pendingPlan{make(chan struct{}), sync.OnceValues(func() (*plan, error) { return s.compile(context.WithoutCancel(ctx), a, by) })}
		s.plans[key] = pending
		go func() {
			defer func() { _ = recover(); close(pending.done) }()
			_, _ = pending.result()
		}()
	}
	s.mu.Unlock()
	select {
	case <-pending.done:
		return pending.result()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *simulator) compile(ctx context.Context, a attempt, by []int) (*plan, error) {
	system, err := s.halved(a.halvings)
	if err != nil {
		return nil, err
	}
	directions := 0
	if len(by) > 0 {
		sized := a
		if s.form == jump {
			sized.method = exactJumps // a run passes between plans, so both need the same directions
		}
		plain, err := s.plan(ctx, sized, nil)
		if err != nil {
			return nil, err
		}
		directions = plain.affords(s.form == ode && a.method == implicit)
	}
	widened := *system
	widened.widenings = a.widenings
	return newPlan(&widened, s.methods[a.method], a.rescalings > 0, by, directions)
}
