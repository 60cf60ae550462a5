package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/shared"
)

// lingerTime is how long a helper waits for the job's next batch.
const lingerTime = 2 * time.Second

// help answers a call: while the worker has no job of its own, it makes runs for
// the caller. After a turn it leaves, so that several callers are helped evenly.
func (w *Worker) help(ctx context.Context, call store.Call) {
	defer func() {
		if value := recover(); value != nil {
			w.log.Error("helping a job panicked", "job", call.Job, "panic", value, "stack", string(debug.Stack()))
		}
	}()
	err := w.answer(ctx, call)
	if ignoreIfEnded(ctx, err) != nil && !errors.Is(err, store.ErrNotFound) {
		w.log.Warn("could not help a job", "job", call.Job, "error", err)
		clock.Pause(ctx, w.config.Lease) // or this worker would take the next call at once
	}
}

func (w *Worker) answer(ctx context.Context, call store.Call) error {
	trade := func(ctx context.Context, t job.Trade) (job.Share, error) {
		return w.store.Trade(ctx, call.Owner, call.Job, t)
	}
	if err := w.store.CallForHelp(ctx, call); err != nil {
		return err
	}
	// A busy worker keeps its call for a while, which leaves the next to another.
	for began := time.Now(); !w.capacity.empty(); clock.Pause(ctx, 20*time.Millisecond) {
		if ctx.Err() != nil || time.Since(began) > lingerTime {
			return nil
		}
	}
	if share, err := trade(ctx, job.Trade{Build: shared.Build()}); err != nil || share.Terms == nil {
		return err
	}
	plan, err := w.store.Restore(ctx, call.Owner, call.Job)
	if err != nil {
		return err
	}
	w.log.Debug("helping a job", "job", call.Job)
	helping := w.metrics.BusySlots.WithLabelValues(string(store.HelpQueue))
	helping.Inc()
	defer helping.Dec()
	began := time.Now()
	return shared.Helper{Model: plan.Simulator, Trade: trade, Lease: w.config.Lease, Stay: func(idle time.Duration) bool {
		return w.capacity.empty() && idle < lingerTime && time.Since(began) < max(w.config.Turn, lingerTime)
	}}.Help(ctx)
}
