package explore

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// addLayers trains layers on top of the proposal, which sharpen the edges that
// Gaussians blur. It does so only if a trial shows a gain on runs that neither
// the trial's layers nor its mixture have seen.
func (e *Exploration) addLayers(ctx context.Context, w *target) error {
	const heldOutEvery, runsPerWeight, leastGain = 5, 0.5, 0.05 // the last in nats
	p, st := &e.problem, &e.state
	arch, size := p.Flow.architecture(w.probits.Cols), sampler.EffectiveSize(w.covering)
	if arch.Layers == 0 || size < max(runsPerWeight*float64(arch.Weights()), 8*fitBatch) {
		return nil
	}
	weights := floats.ScaleTo(make([]float64, len(w.covering)), 1-measuringShare, w.covering)
	floats.AddScaled(weights, measuringShare, w.measuring)
	training, heldOut := slices.Clone(weights), make([]float64, len(weights))
	for i := 0; i < len(weights); i += heldOutEvery {
		training[i], heldOut[i] = 0, weights[i]
	}
	bare, err := sampler.FitFlow(ctx, w.probits, training, sampler.FitOptions{Hints: w.places})
	if err != nil {
		return err
	}
	trial, err := e.trained(ctx, bare, w.probits, training, int(size/8))
	if err != nil || !(stat.Mean(trial.LogDensity(w.probits), heldOut) > stat.Mean(bare.LogDensity(w.probits), heldOut)+leastGain) {
		return err
	}
	st.Flow, err = e.trained(ctx, st.Flow, w.probits, weights, int(size/8))
	return err
}

// fitBatch is the rows in one likelihood step.
const fitBatch = 256

// trained returns a proposal with layers fitted to weighted probits.
func (e *Exploration) trained(ctx context.Context, proposal *flow.Flow, probits rows.Matrix, weights []float64, steps int) (*flow.Flow, error) {
	p := &e.problem
	f, err := p.layered(proposal)
	if err == nil {
		options := flow.FitOptions{Steps: steps, Batch: fitBatch, Seed: e.rand("layers").Int64(), Anneal: *p.Optimiser.Anneal}
		_, err = flow.NewTrainer(f, p.optimiser()).Fit(ctx, probits, weights, options)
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
