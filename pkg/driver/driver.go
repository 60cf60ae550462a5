// Package driver runs an algorithm to its end. It owns the budget, stopping,
// checkpoints and progress, so that no algorithm has to.
package driver

import (
	"context"
	"errors"
	"time"
)

// Budget caps a job's effort. A zero field sets no cap.
type Budget struct {
	Runs    int     `json:"runs,omitempty" doc:"The most runs that learning makes; for an external model, the most calls of any kind."`
	Seconds float64 `json:"seconds,omitempty" doc:"The longest that the search goes on. A job that stops here is not reproducible."`
}

// Stop says why a job ended.
type Stop string

// The reasons to stop.
const (
	// Completed means that the method did all it had to do.
	Completed Stop = "completed"
	// Converged means that the method met its own stopping rule.
	Converged Stop = "converged"
	// OutOfRuns means that budget.runs was spent.
	OutOfRuns Stop = "runs"
	// OutOfTime means that budget.seconds was spent.
	OutOfTime Stop = "seconds"
	// Cancelled means that the user stopped the job.
	Cancelled Stop = "cancelled"
)

// ErrCancelled is the cause with which to cancel a job's context to end it for
// good, keeping its best result so far. Any other cause only interrupts it: the
// driver saves a checkpoint and returns the context's error.
var ErrCancelled = errors.New("the job was cancelled")

// Progress is a job's state at a glance.
type Progress struct {
	Phase    string   `json:"phase,omitempty" doc:"What the job is doing."`
	Fraction float64  `json:"fraction" doc:"The share of the work that is done, from 0 to 1."`
	Runs     int      `json:"runs,omitempty" doc:"The runs made so far."`
	Nodes    int64    `json:"nodes,omitempty" doc:"The nodes that branch and bound has visited."`
	Entropy  *float64 `json:"entropy,omitempty" doc:"The entropy of the latest outputs, in nats."`
	LogDet   *float64 `json:"logdet,omitempty" doc:"The log-determinant of the best design so far."`
	Gap      *float64 `json:"gap,omitempty" doc:"How far the best design may be from the optimum."`
	Seconds  float64  `json:"seconds" doc:"The time spent computing, over all resumes."`
}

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
	// External is set when runs are costly and their answers outlive the process.
	External bool
	// Checkpoints, if not nil, lets the job survive its process.
	Checkpoints Store
	// Report, if not nil, is told of progress after every step.
	Report func(Progress)

	ledger  ledger
	started time.Time
	nextDue time.Time
	piece   int // how many runs the model is given at a time
}

// Search steps s until it is done, its time is spent or the job is cancelled.
// It makes at least one step whatever the time budget.
func (d *Driver) Search(ctx context.Context, s Search) (Stop, error) {
	if err := d.resume(ctx, s); err != nil {
		return "", err
	}
	for {
		done, err := s.Step(ctx)
		if err != nil {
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

func (d *Driver) seconds() float64 {
	return d.ledger.Seconds + time.Since(d.started).Seconds()
}

func (d *Driver) timeIsUp() bool {
	return d.Budget.Seconds > 0 && d.seconds() >= d.Budget.Seconds
}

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
