package explore

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// tryLayers reports whether layers on top of the proposal are worth training. They
// sharpen the edges that Gaussians blur. A trial must show a gain on runs that
// neither its layers nor its mixture have seen.
func (e *Exploration) tryLayers(ctx context.Context, w *target) (bool, error) {
	const heldOutEvery, runsPerWeight, leastGain = 5, 0.5, 0.05 // the last in nats
	arch := e.problem.Flow.architecture(w.probits.Cols)
	if arch.Layers == 0 || sampler.EffectiveSize(w.covering) < max(runsPerWeight*float64(arch.Weights()), 8*fitBatch) {
		return false, nil
	}
	training := w.blended()
	heldOut := make([]float64, len(training))
	for i := 0; i < len(training); i += heldOutEvery {
		training[i], heldOut[i] = 0, training[i]
	}
	bare, err := sampler.FitFlow(ctx, w.probits, training, sampler.FitOptions{Hints: w.places})
	if err != nil {
		return false, err
	}
	trial, err := e.trained(ctx, bare, w, training)
	if err != nil {
		return false, err
	}
	return stat.Mean(trial.LogDensity(w.probits), heldOut) > stat.Mean(bare.LogDensity(w.probits), heldOut)+leastGain, nil
}

// blended returns the weights that [fit.smooth] follows.
func (w *target) blended() []float64 {
	weights := floats.ScaleTo(make([]float64, len(w.covering)), 1-measuringShare, w.covering)
	floats.AddScaled(weights, measuringShare, w.measuring)
	return weights
}

// fitBatch is the rows in one likelihood step.
const fitBatch = 256

// trained returns a proposal with layers fitted to the runs, under some weights.
func (e *Exploration) trained(ctx context.Context, proposal *flow.Flow, w *target, weights []float64) (*flow.Flow, error) {
	p, steps := &e.problem, int(sampler.EffectiveSize(w.covering)/8)
	f, err := p.layered(proposal)
	if err == nil {
		options := flow.FitOptions{Steps: steps, Batch: fitBatch, Seed: e.rand("layers").Int64(), Anneal: *p.Optimiser.Anneal}
		_, err = flow.NewTrainer(f, p.optimiser()).Fit(ctx, w.probits, weights, options)
	}
	if err != nil {
		return proposal, err
	}
	return f, nil
}

// layered returns a copy of a proposal that has layers to train.
func (p *Problem) layered(proposal *flow.Flow) (*flow.Flow, error) {
	if proposal != nil && proposal.Architecture().Layers > 0 {
		return proposal.Clone(), nil
	}
	f, err := flow.New(p.Flow.architecture(p.Space.Dim()), p.Seed)
	if err == nil && proposal != nil {
		err = f.SetBase(proposal.Base())
	}
	return f, err
}

func (p *Problem) optimiser() flow.Optimiser {
	return flow.Optimiser{Rate: p.Optimiser.Rate, WeightDecay: *p.Optimiser.WeightDecay, MaxNorm: 10}
}
