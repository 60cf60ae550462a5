package drive

import (
	"context"
	"errors"
	"time"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/shared"
	"github.com/gamut-sim/gamut/pkg/table"
)

// ErrNoModel means that a job has no runs for [Help] to make.
var ErrNoModel = errors.New("the job's spec has no model to run")

// Help makes runs of the model in a job's spec, beside the service's workers, until
// the job ends. It returns the job's last status and how many runs it made, which
// is none if they were too quick to share.
func Help(ctx context.Context, c *client.Client, id string, lease time.Duration) (status job.Status, runs int, err error) {
	if status, err = c.Job(ctx, id); err != nil || status.State.Ended() {
		return status, 0, err
	}
	spec, err := c.Spec(ctx, id)
	if err != nil {
		return status, 0, err
	}
	plan, err := engine.Restore(ctx, spec, engine.Inputs{
		Table: func(ctx context.Context, source table.Source) ([]byte, error) { return c.Dataset(ctx, source.Dataset) },
		Job:   func(ctx context.Context, id string) (job.Files, error) { return c.Files(ctx, id), nil },
	})
	if err != nil {
		return status, 0, err
	} else if plan.Simulator == nil {
		return status, 0, ErrNoModel
	}
	err = shared.Helper{Model: plan.Simulator, Lease: lease, Trade: func(ctx context.Context, t job.Trade) (job.Share, error) {
		runs += len(t.Answers)
		return c.Trade(ctx, id, t)
	}}.Help(ctx)
	if err == nil {
		status, err = c.Job(ctx, id)
	}
	return status, runs, err
}
