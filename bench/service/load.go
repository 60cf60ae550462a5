package service

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Timing describes a set of like operations.
type Timing struct {
	Count     int
	PerSecond float64
	// Median and P99 are of the time that one operation took.
	Median, P99 time.Duration
}

// longestLoad cuts a measurement short on a slow machine.
const longestLoad = time.Minute

// load does count operations, or as many as there is time for, from several
// clients. Each client pauses for gap between its operations.
func load(ctx context.Context, clients, count int, gap time.Duration, do func(ctx context.Context, i int) error) (Timing, error) {
	took := make([]time.Duration, count)
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for range clients {
		group.Go(func() error {
			for time.Since(began) < longestLoad {
				i := int(next.Add(1)) - 1
				if i >= count {
					break
				}
				start := time.Now()
				if err := do(ctx, i); err != nil {
					return err
				}
				took[i] = time.Since(start)
				time.Sleep(gap)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Timing{}, err
	}
	done := min(int(next.Load()), count)
	t := Timing{Count: done, PerSecond: float64(done) / time.Since(began).Seconds()}
	slices.Sort(took[:done])
	t.Median, t.P99 = took[done/2], took[done*99/100]
	return t, nil
}
