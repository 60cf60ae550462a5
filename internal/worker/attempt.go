package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// progressInterval is the longest between renewals, which carry progress.
const progressInterval = 500 * time.Millisecond

// firstTurns say how long a job may run before it leaves for the long queue.
var firstTurns = map[store.Queue]time.Duration{store.Short: 1500 * time.Millisecond, store.Trial: 3 * time.Second}

// errMakeWay stops a job that has just saved a checkpoint.
var errMakeWay = errors.New("the job makes way for others")

// attempt is one job's stay on this worker, from a claim to the lease's end.
type attempt struct {
	*Worker
	lease *store.Lease
	queue store.Queue
	place *place
	began time.Time
	// writing is the context of what must be stored even as the job is stopped.
	writing context.Context
	tracked *metrics.Job
}

// run does the job until it ends, waits or is interrupted by the end of ctx.
func (a *attempt) run(ctx context.Context) {
	a.log.Debug("job started", "job", a.lease.Job, "kind", a.lease.Kind, "queue", a.queue)
	a.tracked = a.metrics.Track(a.lease.Job, a.lease.Kind, a.lease.Progress)
	defer a.tracked.Close()

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if a.lease.Cancelling {
		stop(driver.ErrCancelled)
	}
	// Renewals go on until the outcome is stored, which may take a while.
	renewing, stopRenewing := context.WithCancel(a.writing)
	var renewals sync.WaitGroup
	defer renewals.Wait()
	defer stopRenewing()
	renewals.Go(func() { a.renew(renewing, stop) })

	out, err := a.execute(ctx, running)
	if err := a.settle(out, err, context.Cause(running)); errors.Is(err, store.ErrLeaseLost) {
		a.log.Warn("job dropped: it was deleted, or has gone to another worker", "job", a.lease.Job)
		_ = persist(a.writing, func() error { return a.lease.UndoLapse(a.writing) }) // at worst the lapse stands
	} else if err != nil {
		a.log.Error("could not store a job's outcome; it resumes when its lease runs out", "job", a.lease.Job, "error", err)
	}
}

// execute plans under ctx and not running, since a cancelled job needs its plan
// to write the best result so far.
func (a *attempt) execute(ctx, running context.Context) (out *engine.Output, err error) {
	defer func() {
		if value := recover(); value != nil {
			out, err = nil, &engine.Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	var plan *engine.Plan
	err = persist(ctx, func() (err error) {
		plan, err = a.lease.Plan(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return a.compute(plan, running, engine.Env{Checkpoints: a, Report: a.report, External: clients{a, plan}})
}

// renew keeps the lease, and stops the job if it is cancelled or lost. While
// the database is down the job computes on: the fence guards its writes.
func (a *attempt) renew(ctx context.Context, stop context.CancelCauseFunc) {
	changed, unwatch := a.store.Watch(a.lease.Job)
	defer unwatch()
	ticker := time.NewTicker(min(progressInterval, a.config.Lease/5))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-ticker.C:
		}
		cancelling, err := a.lease.Renew(ctx, a.tracked.Progress())
		if errors.Is(err, store.ErrLeaseLost) {
			stop(err)
			return
		}
		if cancelling {
			stop(driver.ErrCancelled)
		}
	}
}

// report copies the figures, which the job may go on to change, and drops any
// that JSON cannot hold.
func (a *attempt) report(p driver.Progress) {
	for _, figure := range []**float64{&p.Entropy, &p.LogDet, &p.Gap} {
		if *figure != nil && numeric.Finite(**figure) {
			*figure = new(**figure)
		} else {
			*figure = nil
		}
	}
	if !numeric.Finite(p.Fraction) {
		p.Fraction = 0
	}
	a.tracked.Report(p)
}

// Load implements [driver.Store].
func (a *attempt) Load(context.Context) (checkpoint []byte, err error) {
	err = persist(a.writing, func() error {
		checkpoint, err = a.lease.Load(a.writing)
		return err
	})
	return checkpoint, err
}

// Save implements [driver.Store]. It stops the job if its turn is over.
func (a *attempt) Save(ctx context.Context, checkpoint []byte) error {
	began := time.Now()
	if err := persist(a.writing, func() error { return a.lease.Save(a.writing, checkpoint) }); err != nil {
		return err
	}
	a.metrics.Checkpoints.Observe(time.Since(began).Seconds())
	a.place.acquit()
	if ctx.Err() == nil && a.turnIsOver(ctx) {
		return errMakeWay
	}
	return nil
}

func (a *attempt) turnIsOver(ctx context.Context) bool {
	ran := time.Since(a.began)
	if turn, ok := firstTurns[a.queue]; ok {
		return ran > turn
	}
	higher, equal, err := a.lease.Rivals(ctx)
	return err == nil && (higher || equal && ran > a.config.Turn)
}

// settle stores what came of the attempt. cause is why it was stopped, if it was.
func (a *attempt) settle(out *engine.Output, err, cause error) error {
	progress := a.tracked.Progress()
	release := func(queue store.Queue) error {
		a.log.Info("job handed back", "job", a.lease.Job, "queue", queue)
		return persist(a.writing, func() error { return a.lease.Release(a.writing, queue, progress) })
	}
	crash, crashed := errors.AsType[*engine.Panic](err)
	switch {
	case errors.Is(err, store.ErrLeaseLost), errors.Is(cause, store.ErrLeaseLost):
		return store.ErrLeaseLost
	case err == nil && out.Result.Head().Stopped == driver.Cancelled:
		return a.finish(store.Ending{State: job.Cancelled, Progress: progress, Files: out.Files})
	case err == nil:
		progress.Phase, progress.Fraction = "", 1
		return a.finish(store.Ending{State: job.Succeeded, Progress: progress, Files: out.Files})
	case crashed:
		a.log.Error("job panicked", "job", a.lease.Job, "panic", crash.Value, "stack", string(crash.Stack))
	case errors.Is(err, driver.ErrCancelled):
		return a.finish(store.Ending{State: job.Cancelled, Progress: progress})
	case errors.Is(err, sim.ErrWaiting):
		return persist(a.writing, func() error { return a.lease.Wait(a.writing, progress) })
	case errors.Is(err, errMakeWay):
		return release(store.Long)
	case cause != nil, store.Unavailable(err):
		return release(a.queue)
	}
	return a.finish(store.Ending{State: job.Failed, Progress: progress, Error: failure(err)})
}

// failure leaves a panic's stack, which is in the log, out of what users see.
func failure(err error) string {
	const longest = 8 << 10
	message := err.Error()
	if _, crashed := errors.AsType[*engine.Panic](err); crashed {
		message, _, _ = strings.Cut(message, "\n")
	}
	return message[:min(len(message), longest)]
}

func (a *attempt) finish(e store.Ending) error {
	e.Progress.Seconds = max(e.Progress.Seconds, a.lease.Progress.Seconds+time.Since(a.began).Seconds())
	if err := persist(a.writing, func() error { return a.lease.Finish(a.writing, e) }); err != nil {
		return err
	}
	a.metrics.Finished(a.lease.Kind, e.State, e.Progress.Seconds)
	fields := []any{"job", a.lease.Job, "kind", a.lease.Kind, "state", e.State, "seconds", e.Progress.Seconds}
	if e.Error != "" {
		fields = append(fields, "error", e.Error)
	}
	a.log.Info("job ended", fields...)
	return nil
}
