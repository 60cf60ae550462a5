// Package worker runs queued jobs. River hands it tickets; for each it takes
// the job's lease, renews that while the engine runs, and stores the outcome.
//
// A job gives up its worker only just after a checkpoint, so no work is lost
// when it moves to the long queue or makes way for another.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/engine"
)

// handOverTime is how long a stopping worker gives its jobs to save themselves.
// What has not stopped by then resumes when its lease runs out.
const handOverTime = 15 * time.Second

// Worker runs jobs from one store.
type Worker struct {
	config  Config
	store   *store.Store
	metrics *metrics.Metrics
	log     *slog.Logger
	room    *room
	// compute is (*engine.Plan).Run, but in tests of what a job may do.
	compute func(*engine.Plan, context.Context, engine.Env) (*engine.Output, error)
}

// New returns a worker, which does nothing until it is run.
func New(config Config, s *store.Store, m *metrics.Metrics, log *slog.Logger) *Worker {
	return &Worker{config, s, m, log, newRoom(config.Memory, m), (*engine.Plan).Run}
}

// Run works until ctx ends, and then hands its jobs back to the queue.
func (w *Worker) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := w.shift(ctx); err != nil {
			return err
		}
		pause(ctx, time.Second)
	}
	return nil
}

// shift works with one River client until ctx ends, or returns early if that
// did not start well. River's start does not bear an outage: it may fail in
// any way, or leave a queue unserved and say nothing.
func (w *Worker) shift(ctx context.Context) error {
	// Jobs write on after ctx has ended, until the time to hand over is up.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWriting()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client, err := w.queue(func(_ context.Context, ticket *river.Job[store.Ticket]) error { return w.work(ctx, writing, ticket) })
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

// queue returns a River client that hands the tickets of every queue to work.
func (w *Worker) queue(work func(context.Context, *river.Job[store.Ticket]) error) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(work))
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

// work serves one ticket. It never fails one: a ticket is spent once a claim
// has been tried, and is otherwise put back.
func (w *Worker) work(ctx, writing context.Context, ticket *river.Job[store.Ticket]) error {
	queue := store.Queue(ticket.Queue)
	place, err := w.room.enter(ctx, queue, ticket.Args, w.config.Lease/3)
	if err != nil {
		return river.JobSnooze(putBackFor)
	}
	defer place.leave()
	lease, err := w.store.Claim(ctx, ticket, w.config.Lease)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		w.log.Warn("could not claim a job", "job", ticket.Args.Job, "error", err)
		return river.JobSnooze(putBackFor)
	}
	w.metrics.Dequeued(ticket.Queue, lease.Queued)
	a := &attempt{Worker: w, lease: lease, queue: queue, place: place, writing: writing, began: time.Now()}
	a.run(ctx)
	return nil
}

const putBackFor = 100 * time.Millisecond

// persist calls do until the database has answered it or ctx ends.
func persist(ctx context.Context, do func() error) error {
	for {
		if err := do(); !store.Unavailable(err) || ctx.Err() != nil {
			return err
		}
		pause(ctx, 250*time.Millisecond)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func ignoreIfEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
