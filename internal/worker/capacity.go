package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/store"
)

// A job that has lost this many workers is a suspect. A worker runs one suspect
// at a time, so the job that kills workers soon fails without its neighbours.
const suspectLapses = 2

// capacity shares out a worker's memory. Each queue has a part of its own, so that
// long jobs cannot keep short ones out.
type capacity struct {
	budgets map[store.Queue]budget
	suspect *semaphore.Weighted
	metrics *metrics.Metrics
	jobs    atomic.Int64
}

type budget struct {
	bytes int64
	*semaphore.Weighted
}

func newCapacity(memory int64, m *metrics.Metrics) *capacity {
	m.MemoryBudget.Set(float64(memory))
	part := func(bytes int64) budget { return budget{bytes, semaphore.NewWeighted(bytes)} }
	eighth := memory / 8
	return &capacity{
		budgets: map[store.Queue]budget{store.Short: part(eighth), store.Trial: part(eighth), store.Long: part(memory - 2*eighth)},
		suspect: semaphore.NewWeighted(1),
		metrics: m,
	}
}

func (r *capacity) empty() bool { return r.jobs.Load() == 0 }

// reservation is one job's share of the capacity.
type reservation struct {
	// clearSuspicion ends any suspicion of the job, and leave frees the whole reservation.
	clearSuspicion, leave func()
}

// enter waits at most patience for a reservation. A job that plans more than its
// queue's whole budget has that queue to itself.
func (r *capacity) enter(ctx context.Context, t store.Queued, patience time.Duration) (*reservation, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	clearSuspicion := func() {}
	if t.Lapses >= suspectLapses {
		if err := r.suspect.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		clearSuspicion = sync.OnceFunc(func() { r.suspect.Release(1) })
	}
	budget := r.budgets[t.Queue]
	bytes := min(max(t.Memory, 0), budget.bytes)
	if err := budget.Acquire(ctx, bytes); err != nil {
		clearSuspicion()
		return nil, err
	}
	busy := r.metrics.BusySlots.WithLabelValues(string(t.Queue))
	busy.Inc()
	r.jobs.Add(1)
	r.metrics.MemoryReserved.Add(float64(bytes))
	return &reservation{clearSuspicion: clearSuspicion, leave: func() {
		busy.Dec()
		r.jobs.Add(-1)
		r.metrics.MemoryReserved.Sub(float64(bytes))
		budget.Release(bytes)
		clearSuspicion()
	}}, nil
}
