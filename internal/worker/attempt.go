package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/shared"
)

// progressInterval is the longest between renewals, which carry progress.
const progressInterval = 500 * time.Millisecond

// attempt is one job's stay on this worker, from a claim to the lease's end.
type attempt struct {
	*Worker
	lease       *store.Lease
	reservation *reservation
	began       time.Time
	// running ends when the job is stopped, working when the worker is, and writing
	// later still: it is the context of what must be stored even then.
	running, working, writing context.Context
	tracked                   *metrics.Job
	// memory is what the job was queued with, and planned what its plan says.
	memory  int64
	planned atomic.Int64
	// yielding is set once its turn is over, and advanced once it has saved new work.
	yielding atomic.Bool
	advanced bool
}

// run does the job until it ends, waits or is interrupted.
func (a *attempt) run() {
	a.log.Debug("job started", "job", a.lease.Job, "kind", a.lease.Kind, "queue", a.lease.Queue)
	a.tracked = a.metrics.Track(a.lease.Job, a.lease.Kind, a.lease.Progress)
	defer a.tracked.Close()

	running, stop := context.WithCancelCause(a.working)
	defer stop(nil)
	a.running = running
	if a.lease.Cancelling {
		stop(driver.ErrCancelled)
	}
	// Renewals go on until the outcome is stored, which may take a while.
	renewing, stopRenewing := context.WithCancel(a.writing)
	var renewals sync.WaitGroup
	defer renewals.Wait()
	defer stopRenewing()
	renewals.Go(func() { a.renew(renewing, stop) })
	turn, endTurn := context.WithCancel(running)
	renewals.Go(func() { a.keepTurn(turn, stop) })

	unwatch := a.heapGuard.watch(a, stop)
	out, err := a.execute(running)
	unwatch()
	endTurn()
	if err := a.settle(out, err, context.Cause(running)); errors.Is(err, store.ErrLeaseLost) {
		a.log.Warn("job dropped: it was deleted, or has gone to another worker", "job", a.lease.Job)
		_ = retry(a.writing, func() error { return a.lease.UndoLapse(a.writing) }) // at worst the lapse stands
	} else if err != nil {
		a.log.Error("could not store a job's outcome; it resumes when its lease runs out", "job", a.lease.Job, "error", err)
	}
}

// execute plans the job and runs it.
func (a *attempt) execute(ctx context.Context) (out *engine.Output, err error) {
	defer func() {
		if value := recover(); value != nil {
			out, err = nil, &engine.Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	// A cancelled job needs its plan to write the best result so far.
	planning, stop := context.WithCancel(a.working)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), driver.ErrCancelled) {
			stop()
		}
	})()
	var plan *engine.Plan
	err = retry(planning, func() (err error) {
		plan, err = a.lease.Plan(planning)
		return err
	})
	if err != nil {
		return nil, err
	}
	a.planned.Store(plan.Bytes)
	if plan.Simulator != nil {
		plan.Simulator = shared.New(plan.Simulator, len(plan.Traits.Outputs), a.lease, a.lease.FirstSharedID())
	}
	return a.compute(plan, ctx, engine.Env{Checkpoints: a, Report: a.report, Progress: a.lease.Progress, External: externalModel{a, plan}})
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

// report drops the figures that JSON cannot hold.
func (a *attempt) report(p driver.Progress) {
	for _, figure := range []**float64{&p.Entropy, &p.LogDet, &p.Gap} {
		if *figure != nil && !numeric.Finite(**figure) {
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
	err = retry(a.writing, func() error {
		checkpoint, err = a.lease.Load(a.writing)
		return err
	})
	return checkpoint, err
}

// Save implements [driver.Store]. It stops the job if its turn is over.
func (a *attempt) Save(_ context.Context, checkpoint []byte) error {
	began := time.Now()
	if err := retry(a.writing, func() error { return a.lease.Save(a.writing, checkpoint) }); err != nil {
		return err
	}
	a.metrics.Checkpoints.Observe(time.Since(began).Seconds())
	a.reservation.clearSuspicion()
	if a.running.Err() != nil {
		return nil // it was stopped in the middle of a step
	}
	if a.advanced = true; a.Waiting() {
		return errYield
	}
	return nil
}

// settle stores what came of the attempt. cause is why it was stopped, if it was.
func (a *attempt) settle(out *engine.Output, err, cause error) error {
	progress := a.tracked.Progress()
	release := func(r store.Return) error {
		a.log.Info("job handed back", "job", a.lease.Job, "queue", r.Queue)
		r.Progress = progress
		return retry(a.writing, func() error { return a.lease.Release(a.writing, r) })
	}
	_, tooLarge := errors.AsType[outOfMemory](cause)
	crash, crashed := errors.AsType[*engine.Panic](err)
	switch {
	case errors.Is(err, store.ErrLeaseLost), errors.Is(cause, store.ErrLeaseLost):
		return store.ErrLeaseLost
	case err == nil && out.Result.Head().Stopped == driver.Cancelled:
		return a.finish(store.Ending{State: job.Cancelled, Progress: progress, Files: out.Files, Summary: a.summary(out.Result)})
	case err == nil:
		progress.Phase, progress.Fraction = "", 1
		return a.finish(store.Ending{State: job.Succeeded, Progress: progress, Files: out.Files, Summary: a.summary(out.Result)})
	case crashed:
		a.log.Error("job panicked", "job", a.lease.Job, "panic", crash.Value, "stack", string(crash.Stack))
	case errors.Is(err, driver.ErrCancelled):
		return a.finish(store.Ending{State: job.Cancelled, Progress: progress})
	case errors.Is(err, sim.ErrWaiting):
		return retry(a.writing, func() error { return a.lease.Wait(a.writing, progress) })
	case tooLarge:
		err = cause
	case errors.Is(cause, errCrowded):
		return release(store.Return{Queue: store.Long, Memory: alone})
	case errors.Is(err, errYield), errors.Is(cause, errYield):
		return release(store.Return{Queue: store.Long, Stalls: a.stalls()})
	case cause != nil, store.Unavailable(err):
		return release(store.Return{Queue: a.lease.Queue, Stalls: a.lease.Stalls})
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
	if err := retry(a.writing, func() error { return a.lease.Finish(a.writing, e) }); err != nil {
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
