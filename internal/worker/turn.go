package worker

import (
	"context"
	"errors"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/store"
)

// firstTurns say how long a job may run before it leaves for the long queue,
// at its next checkpoint.
var firstTurns = map[store.Queue]time.Duration{store.Short: time.Second, store.Trial: 3 * time.Second}

const (
	// rivalInterval is how often a job looks at those that wait.
	rivalInterval = 250 * time.Millisecond
	// yieldTime is how long a job whose turn is over has to reach a checkpoint.
	yieldTime = 300 * time.Millisecond
)

// errYield stops a job whose turn is over.
var errYield = errors.New("the job makes way for others")

// keepTurn ends the job's turn when it is over: at a checkpoint if one comes soon,
// and otherwise in the middle of a step.
func (a *attempt) keepTurn(ctx context.Context, stop context.CancelCauseFunc) {
	for clock.Pause(ctx, rivalInterval) {
		if a.turnIsOver(ctx) {
			a.yielding.Store(true)
			clock.Pause(ctx, yieldTime)
			stop(errYield)
		}
	}
}

func (a *attempt) turnIsOver(ctx context.Context) bool {
	ran := time.Since(a.began)
	turn, first := firstTurns[a.lease.Queue]
	overdue := first && ran > turn
	if overdue {
		a.yielding.Store(true)
	}
	// A turn that achieved nothing doubles the next, so that any step ends in time.
	turn = max(a.config.Turn, rivalInterval) << min(a.lease.Stalls, 16)
	rivals, err := a.lease.Rivals(ctx)
	if overdue { // its step is worth ending, unless that is at another job's cost
		return err != nil || rivals.Any || a.capacity.jobs.Load() > int64(a.config.Jobs)
	}
	return err == nil && (rivals.Urgent || !first && rivals.Equal && ran > turn)
}

// Waiting implements [driver.Impatient].
func (a *attempt) Waiting() bool { return a.yielding.Load() }

// stalls returns the job's count of turns in a row that saved no checkpoint.
func (a *attempt) stalls() int {
	if a.advanced || a.lease.Queue != store.Long {
		return 0
	}
	return a.lease.Stalls + 1
}
