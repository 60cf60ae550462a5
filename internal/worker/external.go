package worker

import (
	"context"

	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// externalModel is the simulator of an external model. It leaves a batch in the store
// for clients to ask for, and has its answers when the job is next woken.
type externalModel struct {
	*attempt
	plan *engine.Plan
}

// Run implements [sim.Simulator].
func (c externalModel) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	protocol, err := external.NewProtocol(c.plan.Parameters, c.plan.Model)
	if err != nil {
		return nil, err
	}
	var told bool
	err = retry(ctx, func() (err error) {
		told, err = c.lease.Post(ctx, c.plan, batch, protocol.Wanted(batch))
		return err
	})
	stopped := ctx.Err()
	if stopped == nil && err != nil {
		return nil, err
	} else if stopped == nil && !told {
		return nil, sim.ErrWaiting
	}
	// A cancelled job keeps the runs that it has been told.
	var answers []external.Answer
	var calls int
	err = retry(c.writing, func() (err error) {
		answers, calls, err = c.lease.Answers(c.writing, batch)
		return err
	})
	if err != nil {
		return nil, err
	}
	if answers == nil && stopped == nil {
		return nil, store.ErrLeaseLost // another worker has gone on to the next batch
	}
	return protocol.Collect(batch, answers, calls), stopped
}
