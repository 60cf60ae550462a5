// Package worker runs queued jobs. River hands it tickets; for each it takes
// the job's lease, renews that while the engine runs, and stores the outcome.
//
// A job gives up its worker only just after a checkpoint, so no work is lost
// when it moves to the long lane or makes way for another.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/metrics"
	"github.com/gamut-sim/gamut/pkg/store"
)

// Config sizes a worker. Start from [Defaults].
type Config struct {
	// Jobs is how many long jobs run at once. As many on trial and twice as
	// many short ones run beside them, and all share the cores.
	Jobs int
	// Memory is the most that the running jobs may plan to use, in bytes.
	Memory int64
	// Lease is how long a silent worker keeps its jobs.
	Lease time.Duration
	// Turn is how long a long job runs before it makes way for a waiting one of
	// the same priority.
	Turn time.Duration
	// Retention, if not zero, is the age at which jobs and datasets are deleted.
	Retention time.Duration
}

// Defaults suits a worker that has its machine to itself.
func Defaults() Config {
	return Config{Jobs: max(2, parallel.Workers()/2), Memory: 4 << 30, Lease: 10 * time.Second, Turn: 30 * time.Second}
}

func (c Config) slots() map[store.Lane]int {
	return map[store.Lane]int{store.Long: c.Jobs, store.Trial: c.Jobs, store.Short: 2 * c.Jobs}
}

// ShareCores keeps the process's jobs from crowding out its requests and its
// lease renewals. A program calls it once, before it starts any work.
func (c Config) ShareCores() {
	jobs := 0
	for _, slots := range c.slots() {
		jobs += slots
	}
	parallel.Share(jobs)
}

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

// queue returns a River client that hands the tickets of every lane to work.
func (w *Worker) queue(work func(context.Context, *river.Job[store.Ticket]) error) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(work))
	queues := map[string]river.QueueConfig{}
	for lane, slots := range w.config.slots() {
		queues[string(lane)] = river.QueueConfig{MaxWorkers: slots}
		w.metrics.Slots.WithLabelValues(string(lane)).Set(float64(slots))
		w.metrics.BusySlots.WithLabelValues(string(lane))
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

// upkeep looks after all workers' jobs until ctx ends.
func (w *Worker) upkeep(ctx context.Context) {
	var chores sync.WaitGroup
	chores.Go(func() { every(ctx, w.config.Lease/10, w.rescue) })
	if w.config.Retention > 0 {
		chores.Go(func() { every(ctx, min(w.config.Retention, time.Minute), w.expire) })
	}
	chores.Wait()
}

// work serves one ticket. It never fails one: a ticket is spent once a claim
// has been tried, and is otherwise put back.
func (w *Worker) work(ctx, writing context.Context, ticket *river.Job[store.Ticket]) error {
	lane := store.Lane(ticket.Queue)
	place, err := w.room.enter(ctx, lane, ticket.Args, w.config.Lease/3)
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
	a := &attempt{Worker: w, lease: lease, lane: lane, place: place, writing: writing, began: time.Now()}
	a.run(ctx)
	return nil
}

const putBackFor = 100 * time.Millisecond

func (w *Worker) rescue(ctx context.Context) {
	rescue, err := w.store.Rescue(ctx, w.config.Lease)
	if err != nil {
		if !store.Unavailable(err) {
			w.log.Error("could not look for lapsed leases", "error", err)
		}
		return
	}
	w.metrics.Lapses.Add(float64(len(rescue.Requeued) + len(rescue.Failed)))
	for _, ticket := range rescue.Requeued {
		w.log.Warn("job lost its worker, and is queued again", "job", ticket.Job, "lapses", ticket.Lapses)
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
		pause(ctx, interval)
	}
}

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
