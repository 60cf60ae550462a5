package driver

import (
	"context"
	"fmt"
	"time"
)

// overtime is how long a step, or a model's runs, may go on past budget.seconds.
const overtime = 600 * time.Millisecond

// ErrOutOfTime is the cause with which a job is stopped in the middle of a run.
// The job winds up as a cancelled one does.
var ErrOutOfTime = fmt.Errorf("budget.seconds ran out, and %w", ErrCancelled)

func (d *Driver) seconds() float64 {
	return d.ledger.Seconds + time.Since(d.started).Seconds()
}

// timeLeft is negative once the budget is spent, and ages if there is none.
func (d *Driver) timeLeft() time.Duration {
	const ages = 1e9
	if d.Budget.Seconds <= 0 {
		return ages * time.Second
	}
	return time.Duration(min(d.Budget.Seconds-d.seconds(), ages) * float64(time.Second))
}

// timeIsUp keeps time for the exempt runs, at the pace so far, but no more than
// half of the budget.
func (d *Driver) timeIsUp() bool {
	if d.Budget.Seconds <= 0 {
		return false
	}
	const margin = 1.2
	reserve := margin * float64(d.Exempt) * d.running.Seconds() / float64(max(d.ran, 1))
	if d.running < overtime {
		reserve = 0 // the first runs say little of the pace
	}
	return d.seconds()+min(reserve, d.Budget.Seconds/2) >= d.Budget.Seconds
}

// timed calls run, which makes runs and returns how many, and aborts the job if
// the model has run for too long past the budget.
func (d *Driver) timed(run func() int) {
	left, began := d.timeLeft(), time.Now()
	if d.Abort != nil && d.Budget.Seconds > 0 && !d.External {
		defer time.AfterFunc(max(left, 0)+overtime-d.overrun, func() { d.Abort(ErrOutOfTime) }).Stop()
	}
	runs := run()
	took := time.Since(began)
	d.pace.Record(runs, took)
	d.ran, d.running, d.overrun = d.ran+runs, d.running+took, d.overrun+max(took-max(left, 0), 0)
}

// step makes a step of a search. If it is bounded, it is late when it had to be
// cut short.
func (d *Driver) step(ctx context.Context, s Search, bounded bool) (done, late bool, err error) {
	if !bounded || d.Budget.Seconds <= 0 {
		done, err = s.Step(ctx)
		return done, false, err
	}
	limited, cancel := context.WithTimeout(ctx, max(d.timeLeft(), 0)+overtime)
	defer cancel()
	done, err = s.Step(limited)
	return done, err != nil && limited.Err() != nil && ctx.Err() == nil, err
}
