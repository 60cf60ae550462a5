package kinds_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/sensitivity"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// stalling is a program that is cancelled in one of its batches, with the first and the fifth run still going.
type stalling struct {
	batchesLeft int
	cancel      context.CancelCauseFunc
	made, seeds []float64
}

func (s *stalling) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 1)}
	if s.batchesLeft--; s.batchesLeft == 0 {
		answers.Failures = map[int]string{0: sim.NotRun, 4: sim.NotRun}
		s.cancel(driver.ErrCancelled)
	}
	for run := range batch.Points.Rows {
		if answers.Failures[run] == "" {
			x := batch.Points.At(run, 0)
			answers.Outputs.Data[run], s.made, s.seeds = x, append(s.made, x), append(s.seeds, float64(batch.Seeds[run]))
		}
	}
	return answers, ctx.Err()
}

func TestACancelKeepsTheRunsThatOvertookASlowOne(t *testing.T) {
	for _, kind := range []string{"sensitivity", "probability\nwhere: y > 0.99", "probability\nwhere: y > 0.99\nbudget: {runs: 1000}"} {
		for batches := 1; batches <= 2; batches++ {
			ctx, cancel := context.WithCancelCause(t.Context())
			model, b := &stalling{batchesLeft: batches, cancel: cancel}, kindtest.New(t)
			spec := fmt.Appendf(nil, "kind: %s\nparameters: [{name: x, min: 0, max: 1}]\nmodel: {external: true, outputs: [{name: y}]}", kind)
			out, err := engine.Run(ctx, spec, engine.Inputs{}, engine.Env{External: model})
			if err != nil {
				t.Fatalf("%q, cancelled in batch %d: %v", kind, batches, err)
			}
			for column, want := range map[string][]float64{"x": model.made, "y": model.made, "seed": model.seeds} {
				if got := b.Column(out.Files[job.RunsFile], column); !slices.Equal(got, want) {
					t.Errorf("%q, cancelled in batch %d: %s has %d values, which are not the %d that were made", kind, batches, column, len(got), len(want))
				}
			}
			if r, ok := out.Result.(*sensitivity.Result); ok {
				testkit.Near(t, "the failed runs", float64(r.FailedRuns), 0, 0)
				testkit.Near(t, "the mean", r.Outputs[0].Mean, 0.5, 0.03)
			}
		}
	}
}
