package worker

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/job"
)

// stopped waits until the worker stops a job in the middle of its step.
func (r *rig) stopped(p *played, cause error) {
	r.t.Helper()
	select {
	case <-p.ctx.Done():
	case <-time.After(time.Minute):
	}
	if got := context.Cause(p.ctx); got == nil || cause != nil && !errors.Is(got, cause) {
		r.t.Fatalf("job %d was stopped by %v, and not %v", p.seed, got, cause)
	}
	p.end <- p.ctx.Err()
}

func TestOwnersAlternateWhateverTheirPriorities(t *testing.T) {
	r := newRig(t)
	for seed := range int64(3) {
		r.submit(seed, store.Long, job.High)
	}
	r.owner = "bob"
	r.submit(11, store.Long, job.Low)
	r.submit(10, store.Long, job.Normal)
	r.work(time.Hour)
	for _, seed := range []int64{0, 10, 1, 11, 2} {
		r.next(seed).end <- nil
	}
}

func TestAnOwnerWithEverySlotGivesOneUp(t *testing.T) {
	r := newRig(t)
	r.jobs = 2
	r.submit(1, store.Long, job.High)
	r.work(time.Hour)
	first := r.next(1)
	r.submit(2, store.Long, job.High)
	second := r.next(2)
	r.owner = "bob"
	r.submit(3, store.Long, job.Low)
	r.stopped(second, errYield)
	r.next(3).end <- nil
	if r.next(2); first.ctx.Err() != nil {
		t.Error("the owner lost both slots")
	}
}

func TestATurnEndsInTheMiddleOfAStepAndTheNextIsLonger(t *testing.T) {
	r := newRig(t)
	slow := r.submit(1, store.Short, job.Normal)
	r.work(0)
	p := r.next(1)
	if !clock.Pause(p.ctx, firstTurns[store.Short]+2*(rivalInterval+yieldTime)) {
		t.Error("a job lost its step on a worker that had room for it")
	}
	r.submit(3, store.Short, job.Normal)
	crowding := r.next(3)
	r.stopped(p, errYield)
	crowding.end <- nil
	p = r.next(1)
	r.submit(2, store.Long, job.Normal)
	r.stopped(p, errYield)
	r.next(2)
	// Dividing by zero fails the statement.
	r.database.Exec(t, `SELECT 1 / count(*) FROM jobs WHERE id = $1 AND stalls = 1`, slow)
}

func TestOnlyTheJobThatFillsTheMemoryFails(t *testing.T) {
	r := newRig(t)
	r.work(time.Hour)
	innocent := r.submit(1, store.Long, job.High)
	first := r.next(1)
	greedy := r.submit(2, store.Trial, job.Normal)
	second := r.next(2)
	r.heap.Store(2 * Defaults().Memory)
	<-first.ctx.Done()
	<-second.ctx.Done()
	r.heap.Store(0)
	r.stopped(first, errCrowded)
	r.next(1).end <- nil
	r.stopped(second, nil)
	r.until(innocent, job.Succeeded)
	second = r.next(2)
	r.heap.Store(2 * Defaults().Memory)
	r.stopped(second, nil)
	if status := r.until(greedy, job.Failed); !strings.Contains(status.Error, "outgrew") {
		t.Errorf("the error is %q", status.Error)
	}
}
