package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

// rig runs real workers on jobs that the test plays itself.
type rig struct {
	t        *testing.T
	store    *store.Store
	database *pgtest.Database
	// starts gets each job as a worker starts or resumes it.
	starts chan *played
	// jobs and retention are those of the workers started from now on.
	jobs      int
	retention time.Duration
	// owner submits the jobs from now on, and heap is what workers take for theirs.
	owner string
	heap  atomic.Int64
}

// played is a running job, which returns what it is sent.
type played struct {
	engine.Env
	ctx  context.Context
	seed int64
	end  chan error
}

var errPanic = errors.New("make the job panic")

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, owner: store.LocalOwner, database: pgtest.New(t), starts: make(chan *played, 100)}
	var err error
	r.store, err = store.Open(t.Context(), r.database.URL, "", slog.New(slog.DiscardHandler))
	r.check(err)
	t.Cleanup(r.store.Close)
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// work starts a worker with one long slot. stop does not wait for it.
func (r *rig) work(turn time.Duration) (stop func()) {
	config := Config{Jobs: max(r.jobs, 1), Memory: Defaults().Memory, Lease: time.Minute, Turn: turn, Retention: r.retention}
	w := New(config, r.store, metrics.New(r.store.Backlog), slog.New(slog.NewTextHandler(r.t.Output(), nil)))
	w.heapGuard.heap = r.heap.Load
	w.compute = func(plan *engine.Plan, ctx context.Context, env engine.Env) (*engine.Output, error) {
		p := &played{env, ctx, *plan.Seed, make(chan error, 1)}
		r.starts <- p
		select {
		case <-r.t.Context().Done():
			return nil, r.t.Context().Err()
		case err := <-p.end:
			if errors.Is(err, errPanic) {
				panic("out of range\ngoroutine 7")
			}
			return &engine.Output{Result: &job.Outcome{}, Files: map[string][]byte{job.ResultFile: nil}}, err
		}
	}
	ctx, stop := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(ctx); err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(running.Wait)
	return stop
}

// submit queues a job that is known by its seed.
func (r *rig) submit(seed int64, queue store.Queue, priority job.Priority) string {
	r.t.Helper()
	spec := fmt.Appendf(nil, `{kind: simulate, seed: %d, points: {lhs: 2}, replicates: %d, parameters: [{name: a, min: 0, max: 1}], model: {outputs: [{name: y, value: a}]}}`,
		seed, map[store.Queue]int{store.Short: 1, store.Trial: 5000, store.Long: 5_000_000}[queue])
	status, _, err := r.store.Submit(r.t.Context(), store.Submission{Owner: r.owner, Spec: spec, Priority: priority, MaxQueued: 100})
	r.check(err)
	return status.ID
}

func (r *rig) next(seed int64) *played {
	r.t.Helper()
	select {
	case p := <-r.starts:
		if p.seed != seed {
			r.t.Fatalf("job %d started, and not %d", p.seed, seed)
		}
		return p
	case <-time.After(time.Minute):
		r.t.Fatalf("job %d never started", seed)
		return nil
	}
}

func (r *rig) until(id string, state job.State) (status job.Status) {
	r.t.Helper()
	for began := time.Now(); status.State != state; time.Sleep(5 * time.Millisecond) {
		if status.State.Ended() || time.Since(began) > time.Minute {
			r.t.Fatalf("the job is %s, not %s: %s", status.State, state, status.Error)
		}
		var err error
		if status, err = r.store.Job(r.t.Context(), store.LocalOwner, id); !store.Unavailable(err) {
			r.check(err)
		}
	}
	return status
}

// saveUntilStopped saves checkpoints until the worker asks the job to make way.
func (r *rig) saveUntilStopped(p *played) {
	r.t.Helper()
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(50 * time.Millisecond) {
		if err := p.Checkpoints.Save(p.ctx, []byte("saved")); err != nil {
			p.end <- err
			return
		}
	}
	r.t.Fatal("the job was never asked to make way")
}

func (r *rig) resumed(seed int64) *played {
	r.t.Helper()
	p := r.next(seed)
	if got, err := p.Checkpoints.Load(p.ctx); err != nil || string(got) != "saved" {
		r.t.Fatalf("the job resumed from %q, %v", got, err)
	}
	return p
}

func TestAPanicFailsOneJob(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	bystander := r.submit(1, store.Short, job.Normal)
	first := r.next(1)
	culprit := r.submit(2, store.Short, job.Normal)
	r.next(2).end <- errPanic
	if status := r.until(culprit, job.Failed); status.Error != "internal error: out of range" {
		t.Errorf("the error is %q", status.Error)
	}
	first.Report(driver.Progress{Entropy: new(math.NaN()), Gap: new(math.Inf(1)), LogDet: new(-2.0)})
	first.end <- nil
	if p := r.until(bystander, job.Succeeded).Progress; p.Entropy != nil || p.Gap != nil || *p.LogDet != -2 || p.Fraction != 1 {
		t.Errorf("the progress is %+v", p)
	}
}

func TestAStoppingWorkerHandsOver(t *testing.T) {
	r := newRig(t)
	stop := r.work(time.Hour)
	id := r.submit(1, store.Long, job.Normal)
	p := r.next(1)
	stop()
	<-p.ctx.Done()
	r.check(p.Checkpoints.Save(p.ctx, []byte("saved")))
	p.end <- p.ctx.Err()
	r.until(id, job.Queued)
	r.work(time.Hour)
	r.resumed(1).end <- nil
	r.until(id, job.Succeeded)
}

func TestPrioritiesAndShortJobsGoFirst(t *testing.T) {
	r := newRig(t)
	r.submit(1, store.Long, job.Low)
	r.submit(2, store.Long, job.Normal)
	r.work(time.Hour)
	normal := r.next(2)

	// A job of unknown length is tried at once, and a short one waits for neither.
	r.submit(5, store.Trial, job.Low)
	tried := r.next(5)
	r.submit(6, store.Trial, job.Low)
	short := r.submit(3, store.Short, job.Low)
	r.next(3).end <- nil
	r.until(short, job.Succeeded)
	r.saveUntilStopped(tried)
	r.next(6).end <- nil

	r.submit(4, store.Long, job.High)
	r.saveUntilStopped(normal)
	r.next(4).end <- nil
	r.resumed(2).end <- nil
	r.next(1).end <- nil
	r.resumed(5)
}

func TestLongJobsTakeTurns(t *testing.T) {
	r := newRig(t)
	r.work(0)
	r.submit(1, store.Long, job.Normal)
	long := r.next(1)
	r.submit(2, store.Short, job.Normal)
	r.saveUntilStopped(r.next(2)) // it turns out to be long, and leaves the short queue
	r.saveUntilStopped(long)
	r.resumed(2).end <- nil
	r.resumed(1)
}

func TestAWaitingJobHoldsNoWorker(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	id := r.submit(1, store.Long, job.Normal)
	r.next(1).end <- fmt.Errorf("asking: %w", sim.ErrWaiting)
	r.until(id, job.Waiting)
	r.submit(2, store.Long, job.Normal)
	r.next(2)
	r.check(r.store.Wake(t.Context(), id))
	r.next(1).end <- nil
	r.until(id, job.Succeeded)
}

func TestADeletedJobIsStopped(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	id := r.submit(1, store.Short, job.Normal)
	p := r.next(1)
	r.check(r.store.Delete(t.Context(), store.LocalOwner, id))
	<-p.ctx.Done()
	if cause := context.Cause(p.ctx); !errors.Is(cause, store.ErrLeaseLost) {
		t.Errorf("it was stopped by %v", cause)
	}
}

func TestAResultOutlastsAnOutage(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	id := r.submit(1, store.Short, job.Normal)
	p := r.next(1)
	up := r.database.Down(t)
	p.end <- nil
	time.Sleep(300 * time.Millisecond) // the outage
	up()
	if status := r.until(id, job.Succeeded); status.Starts != 1 {
		t.Errorf("the job was started %d times", status.Starts)
	}
}

func TestRetentionIsAppliedOnlyWhenSet(t *testing.T) {
	r := newRig(t)
	id := r.submit(1, store.Short, job.Normal)
	_, err := r.store.Cancel(t.Context(), store.LocalOwner, id)
	r.check(err)
	r.database.Exec(t, `UPDATE jobs SET finished_at = now() - interval '10 years'`)
	r.work(time.Hour)
	later := r.submit(2, store.Short, job.Normal)
	r.next(2).end <- nil
	r.until(later, job.Succeeded)
	r.until(id, job.Cancelled)

	r.retention = time.Hour
	r.work(time.Hour)
	for began := time.Now(); !errors.Is(err, store.ErrNotFound); time.Sleep(5 * time.Millisecond) {
		if _, err = r.store.Job(t.Context(), store.LocalOwner, id); time.Since(began) > time.Minute {
			t.Fatal("the old job was kept")
		}
	}
	r.until(later, job.Succeeded)
}

func TestALateWorkerDoesNotCountAgainstItsJob(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	id := r.submit(1, store.Long, job.Normal)
	for lapses := 0; lapses <= store.MaxLapses; lapses++ {
		p := r.next(1)
		for p.ctx.Err() == nil {
			// A renewal may come between these two.
			r.database.Exec(t, `UPDATE jobs SET lease_until = now() WHERE id = $1`, id)
			_, err := r.store.Rescue(t.Context(), 0)
			r.check(err)
			select {
			case <-p.ctx.Done():
			case <-time.After(100 * time.Millisecond):
			}
		}
		p.end <- p.ctx.Err()
	}
	r.next(1).end <- nil
	r.until(id, job.Succeeded)
}

func TestAWorkerThatStartsInAnOutageWorksAfterIt(t *testing.T) {
	r := newRig(t)
	id := r.submit(1, store.Short, job.Normal)
	var up func()
	err := r.store.Unbroken(t.Context(), func() error {
		up = r.database.Down(t)
		return nil
	})
	if !store.Unavailable(err) {
		t.Errorf("an outage during a start gave %v", err)
	}
	r.work(time.Hour)
	time.Sleep(100 * time.Millisecond) // the outage
	up()
	r.next(1).end <- nil
	r.until(id, job.Succeeded)
}
