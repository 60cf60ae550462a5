package sequential

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// acceptableRisk is the chance of failing above which a point is avoided.
const acceptableRisk = 0.25

// risk returns an emulator of failure itself, or nil unless some runs failed
// and others did not.
func (d *Design) risk(ctx context.Context) (func(rows.Matrix) ([]float64, error), error) {
	runs := d.state.Runs
	failed := emulator.Output{Name: "failure", Values: make([]float64, runs.Points.Rows)}
	for run, reason := range runs.Failures {
		if reason != "" {
			failed.Values[run] = 1
		}
	}
	if !slices.Contains(failed.Values, 1) || !slices.Contains(failed.Values, 0) {
		return nil, nil
	}
	options := emulator.Options{Kernel: gp.KernelSpec{Type: gp.Matern32}, Plain: true}
	search := emulator.NewSearch(d.Inputs, emulator.Data{Points: runs.Points, Outputs: []emulator.Output{failed}}, options)
	if err := search.Finish(ctx); err != nil {
		return nil, err
	}
	e, _, err := search.Result()
	if err != nil {
		return nil, err
	}
	return func(points rows.Matrix) ([]float64, error) {
		predictions, err := e.Predict(ctx, points, false)
		if err != nil {
			return nil, err
		}
		return predictions[0].Mean, nil
	}, nil
}

// safest leaves out the candidates at which a run would probably fail, but for
// as many as are needed.
func (d *Design) safest(ctx context.Context, candidates []int, needed int) ([]int, error) {
	risk, err := d.risk(ctx)
	if risk == nil {
		return candidates, err
	}
	risks, err := risk(d.Candidates.Pick(candidates))
	if err != nil {
		return nil, err
	}
	limit := max(acceptableRisk, slices.Sorted(slices.Values(risks))[min(max(4*needed, len(risks)/10), len(risks))-1])
	var safe []int
	for i, risk := range risks {
		if risk <= limit {
			safe = append(safe, candidates[i])
		}
	}
	return safe, nil
}
