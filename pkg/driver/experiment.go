package driver

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Experiment is an algorithm that asks for runs and is told their answers.
// When ctx ends, both calls return the context's error promptly.
type Experiment interface {
	Task
	// Ask returns the next runs to make, or nil when it wants no more.
	Ask(ctx context.Context, left Left) (*Request, error)
	// Tell gives the answers to the last request, perhaps after a resume. If
	// time ran out or the job was cancelled, batch holds only its first runs.
	// Tell records them before it looks at ctx.
	Tell(ctx context.Context, batch *sim.Batch, answers *sim.Answers) error
}

// Left is what remains of the budget.
type Left struct {
	// Runs is the most that the next request may hold, unless it is Exempt.
	Runs int
	// TimeUp asks the experiment to wind up.
	TimeUp bool
}

// Request is a set of runs that an experiment wants.
type Request struct {
	// Points has a row a run, as in [sim.Batch].
	Points rows.Matrix
	// Seeds may be left nil, to give each run the seed of its number.
	Seeds       []int32
	Derivatives sim.Derivatives
	By          []int
	Temperature float64
	// Exempt runs do not count against budget.runs. They are for reports on
	// a model that is not external.
	Exempt bool
}

// Experiment answers e's requests with model until e wants no more or the job
// is cancelled. If the model returns [sim.ErrWaiting], so does Experiment, with
// a checkpoint saved.
func (d *Driver) Experiment(ctx context.Context, e Experiment, model sim.Simulator) (Stop, error) {
	if err := d.resume(ctx, e); err != nil {
		return "", err
	}
	for {
		if d.ledger.Pending == nil {
			left := d.left()
			request, err := e.Ask(ctx, left)
			if err != nil {
				return stopFor(ctx, err)
			}
			if request == nil {
				return left.stop(), nil
			}
			if err := d.accept(ctx, e, request, left); err != nil {
				return stopFor(ctx, err)
			}
		}
		d.report(e)
		if err := d.answer(ctx, e, model); err != nil {
			if ctx.Err() == nil && !errors.Is(err, sim.ErrWaiting) {
				return "", err
			}
			if !cancelled(ctx) || d.ledger.Answers.Outputs.Rows == 0 {
				return d.setAside(ctx, e, err)
			}
		}
		batch, answers := d.ledger.settle()
		if err := e.Tell(ctx, batch, answers); err != nil || cancelled(ctx) {
			return stopFor(ctx, err)
		}
		d.report(e)
	}
}

// Spend is [Driver.Experiment] for one that plans its work to fill budget.runs,
// and so has completed once they are spent.
func (d *Driver) Spend(ctx context.Context, e Experiment, model sim.Simulator) (Stop, error) {
	stop, err := d.Experiment(ctx, e, model)
	if stop == OutOfRuns {
		stop = Completed
	}
	return stop, err
}

// answer runs the pending batch. An external model gets it whole. Any other
// gets it in pieces, and the rest is dropped if time runs out.
func (d *Driver) answer(ctx context.Context, e Experiment, model sim.Simulator) error {
	l := &d.ledger
	for total := l.Pending.Points.Rows; l.Answers.Outputs.Rows < total; {
		var answers *sim.Answers
		var err error
		d.timed(func() int {
			if answers, err = d.runPiece(ctx, model, l.Pending.Slice(l.Answers.Outputs.Rows, total)); answers == nil {
				return 0
			}
			return answers.Outputs.Rows
		})
		if err == nil || answers != nil && cancelled(ctx) {
			l.Answers.Extend(answers)
		}
		if err != nil {
			return err
		}
		if l.Answers.Outputs.Rows == total || d.timeIsUp() && !l.PendingExempt {
			break
		}
		d.report(e)
		if err := d.saveIfDue(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) runPiece(ctx context.Context, model sim.Simulator, rest *sim.Batch) (*sim.Answers, error) {
	if d.External {
		return model.Run(ctx, rest)
	}
	if piecewise, ok := model.(sim.Piecewise); ok {
		return piecewise.RunFirst(ctx, rest, d.pace.Size(model))
	}
	return model.Run(ctx, rest.Slice(0, min(d.pace.Size(model), rest.Points.Rows)))
}

func (d *Driver) left() Left {
	left := Left{Runs: math.MaxInt, TimeUp: d.timeIsUp()}
	if d.Budget.Runs > 0 {
		left.Runs = max(d.Budget.Runs-d.ledger.Spent, 0)
	}
	return left
}

func (l Left) stop() Stop {
	switch {
	case l.Runs == 0:
		return OutOfRuns
	case l.TimeUp:
		return OutOfTime
	}
	return Completed
}

// accept numbers and seeds a request's runs, and makes them the pending batch.
func (d *Driver) accept(ctx context.Context, e Experiment, r *Request, left Left) error {
	n := r.Points.Rows
	if !r.Exempt && n > left.Runs {
		return fmt.Errorf("the method asked for %d runs with %d left in the budget", n, left.Runs)
	}
	batch := &sim.Batch{
		First: d.ledger.Asked, Points: r.Points, Seeds: r.Seeds,
		Derivatives: r.Derivatives, By: r.By, Temperature: r.Temperature,
	}
	if batch.Seeds == nil {
		batch.Seeds = random.RunSeeds(d.Seed, batch.First, n)
	}
	if d.Budget.Runs > 0 && !r.Exempt {
		batch.MaxCalls = left.Runs
	}
	d.ledger.Asked += n
	d.ledger.Pending, d.ledger.PendingExempt = batch, r.Exempt
	if d.External {
		// Told runs are kept by number, so the batch must be on record before
		// any is made: after a resume another could be asked in its place.
		return d.save(ctx, e)
	}
	return d.saveIfDue(ctx, e)
}
