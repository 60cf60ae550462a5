// Package driver runs an algorithm to its end. It owns the budget, stopping,
// checkpoints and progress, so that no algorithm has to.
package driver

import (
	"context"
	"errors"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// A driver speaks in the terms of a job.
type (
	// Budget caps a job's effort.
	Budget = job.Budget
	// Stop says why a job ended.
	Stop = job.Stop
	// Progress is a job's state at a glance.
	Progress = job.Progress
)

// The reasons to stop.
const (
	Completed = job.Completed
	Converged = job.Converged
	OutOfRuns = job.OutOfRuns
	OutOfTime = job.OutOfTime
	Cancelled = job.ByUser
)

// ErrCancelled is the cause with which to cancel a job's context to end it for
// good, keeping its best result so far. Any other cause only interrupts it: the
// driver saves a checkpoint and returns the context's error.
var ErrCancelled = errors.New("the job was cancelled")

// Task is what every algorithm shows the driver.
type Task interface {
	// State returns a pointer to a struct whose exported fields hold all that
	// the algorithm needs to go on. The driver saves it with encoding/gob, and
	// on a resume overwrites it before any other call. Whatever else the
	// algorithm caches it must rebuild from the state, bit for bit.
	State() any
	// Progress is called between steps. The driver adds Runs and Seconds.
	Progress() Progress
}

// Search is an algorithm that runs no model.
type Search interface {
	Task
	// Step does a piece of work of a size that does not depend on the clock,
	// and reports whether the search is over. When ctx ends it returns the
	// context's error promptly, with its best result so far still readable.
	Step(ctx context.Context) (done bool, err error)
}

// Driver runs one job's task. The zero value runs it with no budget, no
// checkpoints and no reports.
type Driver struct {
	Budget Budget
	// Seed is the job's seed, from which those of the runs derive.
	Seed int64
	// Planned is how many runs the job expects to make, if any, for progress.
	Planned int
	// Exempt is how many of those are exempt, and so need time kept for them.
	Exempt int
	// Abort, if not nil, cancels the job's context. With it, budget.seconds can stop
	// a model in the middle of a run.
	Abort context.CancelCauseFunc
	// External is set when runs are costly and their answers outlive the process.
	External bool
	// Checkpoints, if not nil, lets the job survive its process.
	Checkpoints Store
	// Report, if not nil, is told of progress after every step.
	Report func(Progress)

	ledger  ledger
	started time.Time
	nextDue time.Time
	pace    sim.Pace
	// The model has made ran runs in the time running, of which overrun was past the budget.
	ran              int
	running, overrun time.Duration
}

// Search steps s until it is done, its time is spent or the job is cancelled.
// It makes at least one step whatever the time budget.
func (d *Driver) Search(ctx context.Context, s Search) (Stop, error) {
	if err := d.resume(ctx, s); err != nil {
		return "", err
	}
	for first := true; ; first = false {
		done, late, err := d.step(ctx, s, !first)
		if late {
			return OutOfTime, nil
		} else if err != nil {
			return stopFor(ctx, err)
		}
		d.report(s)
		switch {
		case done:
			return Completed, nil
		case d.timeIsUp():
			return OutOfTime, nil
		case ctx.Err() != nil:
			return d.setAside(ctx, s, ctx.Err())
		}
		if err := d.saveIfDue(ctx, s); err != nil {
			return stopFor(ctx, err)
		}
	}
}

// Runs returns how many runs the job has made, retries included.
func (d *Driver) Runs() int { return d.ledger.Calls }

// Approximations says how any of the runs departed from the model as it is written.
func (d *Driver) Approximations() []string { return d.ledger.Approximations }

func (d *Driver) report(t Task) {
	if d.Report == nil {
		return
	}
	p := t.Progress()
	p.Runs, p.Seconds = d.ledger.Calls+d.ledger.Answers.Outputs.Rows, d.seconds()
	if d.Planned > 0 {
		p.Fraction = max(p.Fraction, float64(p.Runs)/float64(d.Planned))
	}
	if d.Budget.Seconds > 0 {
		p.Fraction = max(p.Fraction, p.Seconds/d.Budget.Seconds)
	}
	p.Fraction = min(p.Fraction, 1)
	d.Report(p)
}

func cancelled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrCancelled) }

// stopFor turns the user's cancelling into an orderly stop.
func stopFor(ctx context.Context, err error) (Stop, error) {
	if cancelled(ctx) {
		return Cancelled, nil
	}
	return "", err
}

// setAside stops at a point where the task's state is whole, and saves it.
func (d *Driver) setAside(ctx context.Context, t Task, reason error) (Stop, error) {
	if cancelled(ctx) {
		return Cancelled, nil
	}
	if err := d.save(context.WithoutCancel(ctx), t); err != nil {
		return "", err
	}
	return "", reason
}
