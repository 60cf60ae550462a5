package explore

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// addLayers trains layers on top of the proposal, which sharpen the edges that
// Gaussians blur. It keeps them only if runs held out from the training bear them out.
func (e *Exploration) addLayers(ctx context.Context, w *target) error {
	const batch, heldOutEvery, runsPerWeight, workPerRun = 256, 5, 0.5, 1000 // the last in steps × weights
	p, st := &e.problem, &e.state
	training, heldOut := make([]float64, len(w.covering)), make([]float64, len(w.covering))
	for i := range training {
		if training[i] = (1-measuringShare)*w.covering[i] + measuringShare*w.measuring[i]; i%heldOutEvery == 0 {
			training[i], heldOut[i] = 0, training[i]
		}
	}
	arch, size := p.Flow.architecture(w.probits.Cols), sampler.EffectiveSize(w.covering)
	if arch.Layers == 0 || size < max(runsPerWeight*float64(arch.Weights()), 8*batch) {
		return nil
	}
	f, err := e.layeredFlow()
	if err != nil {
		return err
	}
	steps := max(min(int(size/4), workPerRun*st.Pool.Len()/arch.Weights()), 1)
	options := flow.FitOptions{Steps: steps, Batch: batch, Seed: e.rand("layers").Int64(), Anneal: *p.Optimiser.Anneal}
	if _, err := flow.NewTrainer(f, p.optimiser()).Fit(ctx, w.probits, training, options); err != nil {
		return err
	}
	if stat.Mean(f.LogDensity(w.probits), heldOut) > stat.Mean(st.Flow.LogDensity(w.probits), heldOut) {
		st.Flow = f
	}
	return nil
}

// layeredFlow returns a copy of the proposal that has layers to train.
func (e *Exploration) layeredFlow() (*flow.Flow, error) {
	p, proposal := &e.problem, e.state.Flow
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
