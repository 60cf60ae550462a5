// Package parallel spreads a loop over all cores.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls body on the chunks [lo, hi) of [0, n), each grain long but the
// last. The chunks do not depend on the number of cores, so neither does a sum
// taken chunk by chunk in order. worker is below [Workers], and names scratch
// space that no concurrent call shares.
//
// Once ctx ends no further chunk starts, and For returns the context's error.
// A panic in body is raised again in the caller, where it fails one job and
// not the process.
func For(ctx context.Context, n, grain int, body func(worker, lo, hi int)) error {
	grain = max(grain, 1)
	var (
		next     atomic.Int64
		panicked atomic.Pointer[string]
		wg       sync.WaitGroup
	)
	work := func(worker int) {
		defer func() {
			if p := recover(); p != nil {
				panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", p, debug.Stack())))
			}
		}()
		for ctx.Err() == nil && panicked.Load() == nil {
			lo := int(next.Add(int64(grain))) - grain
			if lo >= n {
				return
			}
			body(worker, lo, min(lo+grain, n))
		}
	}
	cores := shared.Load()
	for worker := 1; worker < min(Workers(), (n+grain-1)/grain) && cores.borrow(); worker++ {
		wg.Go(func() {
			defer cores.giveBack()
			work(worker)
		})
	}
	work(0)
	wg.Wait()
	if p := panicked.Load(); p != nil {
		panic(*p)
	}
	return ctx.Err()
}

// Each is [For] for a loop too short to be worth interrupting.
func Each(n, grain int, body func(worker, lo, hi int)) {
	_ = For(context.Background(), n, grain, body) // that context never ends
}

// Do runs a few tasks side by side. They may have loops of their own.
func Do(tasks ...func()) {
	Each(len(tasks), 1, func(_, i, _ int) { tasks[i]() })
}

// Try is [Do] for tasks that may fail. It returns the error of the first in the list that does.
func Try(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	Each(len(tasks), 1, func(_, i, _ int) { errs[i] = tasks[i]() })
	return cmp.Or(errs...)
}
