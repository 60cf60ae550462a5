// Package worker runs queued jobs. River hands it tickets; for each it chooses a
// job, takes its lease, renews that while the engine runs, and stores the outcome.
// A worker with no job of its own makes runs for the jobs of others.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/engine"
)

// handOverTime is how long a stopping worker gives its jobs to save themselves.
// What has not stopped by then resumes when its lease runs out.
const handOverTime = 15 * time.Second

// Worker runs jobs from one store.
type Worker struct {
	config    Config
	store     *store.Store
	metrics   *metrics.Metrics
	log       *slog.Logger
	capacity  *capacity
	heapGuard *heapGuard
	choosers  map[store.Queue]*chooser
	// compute is (*engine.Plan).Run, but in tests of what a job may do.
	compute func(*engine.Plan, context.Context, engine.Env) (*engine.Output, error)
}

// New returns a worker, which does nothing until it is run.
func New(config Config, s *store.Store, m *metrics.Metrics, log *slog.Logger) *Worker {
	return &Worker{
		config: config, store: s, metrics: m, log: log, capacity: newCapacity(config.Memory, m), compute: (*engine.Plan).Run,
		heapGuard: &heapGuard{running: map[*attempt]context.CancelCauseFunc{}, heap: liveHeap},
		choosers:  map[store.Queue]*chooser{store.Short: newChooser(), store.Trial: newChooser(), store.Long: newChooser()},
	}
}

// Run works until ctx ends, and then hands its jobs back to the queue.
func (w *Worker) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := w.runClient(ctx); err != nil {
			return err
		}
		clock.Pause(ctx, time.Second)
	}
	return nil
}

// runClient works with one River client until ctx ends, or returns early if that
// did not start well. River's start does not bear an outage: it may fail in
// any way, or leave a queue unserved and say nothing.
func (w *Worker) runClient(ctx context.Context) error {
	// Jobs write on after ctx has ended, until the time to hand over is up.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWriting()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client, err := w.queue(ctx, writing)
	if err != nil {
		return err
	}
	err = w.store.Unbroken(ctx, func() (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = &engine.Panic{Value: value}
			}
		}()
		return client.Start(writing)
	})
	if err == nil {
		w.upkeep(ctx)
	} else if ctx.Err() == nil {
		w.log.Warn("could not start taking jobs, and will try again", "error", err)
	}
	stop()
	defer time.AfterFunc(handOverTime, stopWriting).Stop()
	if client.Stop(writing) != nil {
		w.log.Warn("some jobs did not stop in time; they resume when their leases run out")
	}
	return nil
}

// queue returns a River client that hands on the tickets and the calls for help.
func (w *Worker) queue(ctx, writing context.Context) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, ticket *river.Job[store.Ticket]) error { return w.work(ctx, writing, ticket) }))
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, call *river.Job[store.Call]) error {
		w.help(ctx, call.Args)
		return nil
	}))
	queues := map[string]river.QueueConfig{}
	for queue, slots := range w.config.slots() {
		queues[string(queue)] = river.QueueConfig{MaxWorkers: slots}
		w.metrics.Slots.WithLabelValues(string(queue)).Set(float64(slots))
		w.metrics.BusySlots.WithLabelValues(string(queue))
	}
	return w.store.Queue(&river.Config{
		Queues: queues, Workers: workers,
		// Leases tell a long job from a dead one.
		JobTimeout: -1,
		// River announces only the first of the tickets issued within a millisecond.
		FetchPollInterval:           200 * time.Millisecond,
		CompletedJobRetentionPeriod: time.Minute,
	})
}

// work serves one ticket. It never fails one: a ticket is spent once it has led
// to a claim or found its queue empty, and is otherwise put back.
func (w *Worker) work(ctx, writing context.Context, ticket *river.Job[store.Ticket]) error {
	for ctx.Err() == nil {
		next, chosen, err := w.choosers[store.Queue(ticket.Queue)].next(ctx, w.store, store.Queue(ticket.Queue))
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			w.log.Warn("could not choose a job", "error", err)
			break
		}
		a, err := w.claim(ctx, next, ticket.ID)
		if chosen(); err == nil {
			defer a.reservation.leave()
			a.working, a.writing = ctx, writing
			a.run()
			return nil
		} else if !errors.Is(err, store.ErrNotFound) { // or another worker was quicker
			break
		}
	}
	return river.JobSnooze(putBackFor)
}

// claim makes room for a job and takes its lease.
func (w *Worker) claim(ctx context.Context, next store.Queued, ticket int64) (*attempt, error) {
	reservation, err := w.capacity.enter(ctx, next, w.config.Lease/3)
	if err != nil {
		return nil, err
	}
	lease, err := w.store.Claim(ctx, next, ticket, w.config.Lease)
	if err != nil {
		if reservation.leave(); !errors.Is(err, store.ErrNotFound) {
			w.log.Warn("could not claim a job", "job", next.Job, "error", err)
		}
		return nil, err
	}
	w.metrics.Dequeued(string(next.Queue), lease.Queued)
	return &attempt{Worker: w, lease: lease, reservation: reservation, memory: next.Memory, began: time.Now()}, nil
}

const putBackFor = 100 * time.Millisecond

// retry calls do until the database has answered it or ctx ends.
func retry(ctx context.Context, do func() error) error {
	for {
		if err := do(); !store.Unavailable(err) || ctx.Err() != nil {
			return err
		}
		clock.Pause(ctx, 250*time.Millisecond)
	}
}

func ignoreIfEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
