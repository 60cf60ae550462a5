package worker

import (
	"context"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/store"
)

// upkeep looks after all workers' jobs until ctx ends.
func (w *Worker) upkeep(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { every(ctx, w.config.Lease/10, w.rescue) })
	tasks.Go(func() { every(ctx, heapInterval, func(context.Context) { w.heapGuard.check(w.config.Memory) }) })
	// Even an idle worker then logs that the disk has filled, or has room again.
	tasks.Go(func() { every(ctx, time.Minute, func(ctx context.Context) { _ = w.store.Ready(ctx) }) })
	if w.config.Retention > 0 {
		tasks.Go(func() { every(ctx, min(w.config.Retention, time.Minute), w.expire) })
	}
	tasks.Wait()
}

func (w *Worker) rescue(ctx context.Context) {
	rescue, err := w.store.Rescue(ctx, w.config.Lease)
	if err != nil {
		if !store.Unavailable(err) {
			w.log.Error("could not look for lapsed leases", "error", err)
		}
		return
	}
	w.metrics.Lapses.Add(float64(len(rescue.Requeued) + len(rescue.Failed)))
	for _, queued := range rescue.Requeued {
		w.log.Warn("job lost its worker, and is queued again", "job", queued.Job, "lapses", queued.Lapses)
	}
	for _, status := range rescue.Failed {
		w.metrics.Finished(status.Kind, status.State, status.Progress.Seconds)
		w.log.Error("job ended", "job", status.ID, "kind", status.Kind, "state", status.State, "error", status.Error)
	}
}

func (w *Worker) expire(ctx context.Context) {
	deleted, err := w.store.Expire(ctx, w.config.Retention)
	if deleted > 0 {
		w.log.Info("deleted jobs and datasets past their retention", "count", deleted)
	}
	if ignoreIfEnded(ctx, err) != nil {
		w.log.Warn("could not apply the retention", "error", err)
	}
}

// every calls do at once, and then at intervals until ctx ends.
func every(ctx context.Context, interval time.Duration, do func(context.Context)) {
	for ctx.Err() == nil {
		do(ctx)
		clock.Pause(ctx, interval)
	}
}
