package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/random"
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

// weightsOf is [Proposal.Weights] for runs whose probits are known, which spares
// the integral over a discrete parameter's cell. The mean of q/p over a run's own
// probits and a few more from its cell is as unbiased as the first alone, and
// steadier where the flow favours one part of the cell.
func (p Proposal) weightsOf(ctx context.Context, fresh Rows, nUniform int) ([]float64, error) {
	const cellDraws = 16
	logs := sampler.LogRatio(p.Flow, fresh.Probits)
	if p.Flow != nil && slices.ContainsFunc(p.Space.Free(), p.Space.Discrete) {
		for draw := 1; draw < cellDraws; draw++ {
			for i, more := range sampler.LogRatio(p.Flow, sampler.Probits(p.Space, fresh.Points, random.New(0, "cells", draw))) {
				logs[i] = floats.LogSumExp([]float64{logs[i], more})
			}
		}
		floats.AddConst(-math.Log(cellDraws), logs)
	}
	if p.Flow != nil {
		learned, err := p.logKept(ctx)
		if err != nil {
			return nil, err
		}
		prior, _, err := sampler.LogFeasible(ctx, p.Space, nil, normalisingDraws)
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
	weights, err := r.Proposal.weightsOf(ctx, fresh, r.Uniform.Len())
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
