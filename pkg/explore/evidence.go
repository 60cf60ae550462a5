package explore

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Weights returns the probability under the prior that each of some fresh runs
// stands for. The last nUniform points are from the prior, and those before them
// from the proposal.
func (p Proposal) Weights(ctx context.Context, points rows.Matrix, nUniform int) ([]float64, error) {
	logs, err := p.LogDensity(ctx, points)
	if err != nil {
		return nil, err
	}
	prior, err := Proposal{Space: p.Space}.LogDensity(ctx, points)
	if err != nil {
		return nil, err
	}
	floats.Sub(logs, prior)
	return weighted.Balance(logs, nUniform), nil
}

// weightsAt is [Proposal.Weights] for runs whose probits are known, which spares
// the integral over a discrete parameter's cell.
func (p Proposal) weightsAt(ctx context.Context, probits rows.Matrix, nUniform int) ([]float64, error) {
	logs := sampler.LogRatio(p.Flow, probits)
	if p.Flow != nil {
		learned, err := sampler.LogFeasible(ctx, p.Space, p.Flow, normalisingDraws)
		if err != nil {
			return nil, err
		}
		prior, err := sampler.LogFeasible(ctx, p.Space, nil, normalisingDraws)
		if err != nil {
			return nil, err
		}
		floats.AddConst(prior-learned, logs)
	}
	return weighted.Balance(logs, nUniform), nil
}

// weigh gives the fresh runs their weights, and returns them as one set.
func (r *Report) weigh(ctx context.Context) (behaviour.Runs, error) {
	var fresh Rows
	if !slices.Equal(r.Samples.Seeds, r.Uniform.Seeds) { // as they are if learning was given up
		fresh.Extend(r.Samples.Rows)
	}
	learned := fresh.Len()
	fresh.Extend(r.Uniform.Rows)
	weights, err := r.Proposal.weightsAt(ctx, fresh.Probits, r.Uniform.Len())
	if err != nil {
		return behaviour.Runs{}, err
	}
	r.Samples.Weights, r.Uniform.Weights = make([]float64, r.Samples.Len()), weights[learned:]
	copy(r.Samples.Weights, weights[:learned])
	return behaviour.Runs{
		Points: fresh.Points, Outputs: fresh.Outputs, Seeds: fresh.Seeds, Weights: weights,
		Learned: r.Samples.Len(), Uniform: r.Uniform.Len(),
	}, nil
}
