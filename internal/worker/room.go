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

// room shares out a worker's memory. Each queue has a part of its own, so that
// long jobs cannot keep short ones out.
type room struct {
	budgets map[store.Queue]budget
	suspect *semaphore.Weighted
	metrics *metrics.Metrics
	jobs    atomic.Int64
}

type budget struct {
	bytes int64
	*semaphore.Weighted
}

func newRoom(memory int64, m *metrics.Metrics) *room {
	m.MemoryBudget.Set(float64(memory))
	part := func(bytes int64) budget { return budget{bytes, semaphore.NewWeighted(bytes)} }
	eighth := memory / 8
	return &room{
		budgets: map[store.Queue]budget{store.Short: part(eighth), store.Trial: part(eighth), store.Long: part(memory - 2*eighth)},
		suspect: semaphore.NewWeighted(1),
		metrics: m,
	}
}

func (r *room) empty() bool { return r.jobs.Load() == 0 }

// place is one job's share of the room.
type place struct {
	// acquit ends any suspicion of the job, and leave frees the whole place.
	acquit, leave func()
}

// enter waits at most patience for a place. A job that plans more than its
// queue's whole budget has that queue to itself.
func (r *room) enter(ctx context.Context, t store.Queued, patience time.Duration) (*place, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	acquit := func() {}
	if t.Lapses >= suspectLapses {
		if err := r.suspect.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		acquit = sync.OnceFunc(func() { r.suspect.Release(1) })
	}
	budget := r.budgets[t.Queue]
	bytes := min(max(t.Memory, 0), budget.bytes)
	if err := budget.Acquire(ctx, bytes); err != nil {
		acquit()
		return nil, err
	}
	busy := r.metrics.BusySlots.WithLabelValues(string(t.Queue))
	busy.Inc()
	r.jobs.Add(1)
	r.metrics.MemoryReserved.Add(float64(bytes))
	return &place{acquit: acquit, leave: func() {
		busy.Dec()
		r.jobs.Add(-1)
		r.metrics.MemoryReserved.Sub(float64(bytes))
		budget.Release(bytes)
		acquit()
	}}, nil
}
