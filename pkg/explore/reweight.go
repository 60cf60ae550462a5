package explore

import (
	"context"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// fit is a proposal in its parts.
type fit struct {
	runs *target
	// covering is fitted to make the outputs even. measuring is fitted to draw each
	// output's parameters as the prior would, so that importance weights stay tame.
	covering, measuring flow.Mixture
	// kernels lie about single runs with outputs that those two give too seldom.
	kernels     flow.Mixture
	kernelShare float64
}

// measuringShare is the share of the smooth mixture that measures.
const measuringShare = 0.35

func (f *fit) smooth() flow.Mixture { return sampler.Blend(f.covering, f.measuring, measuringShare) }

// weighRuns weights the pool so that its outputs are even. It returns nil while no
// output has been seen to vary, but follows even a single run that did not fail.
func (e *Exploration) weighRuns(ctx context.Context) (runs *target, err error) {
	st := &e.state
	outputs := e.validOutputs(e.sampledRows())
	if outputs.Rows == 0 {
		return nil, nil
	}
	var frame *entropy.Frame
	parallel.Do(func() {
		e.watchTails(outputs)
		frame, err = e.frameOf(ctx, st.Pool.Len())
	}, st.Search.Pool.Update)
	if err != nil || frame.Dim == 0 && outputs.Rows >= leastBatch/2 {
		return nil, err
	}
	var latest entropy.Entropy
	if err := parallel.Try(
		func() (err error) { runs, err = e.weigh(ctx, frame); return err },
		func() (err error) { latest, err = e.entropyOf(ctx, frame, st.LatestRows); return err },
	); err != nil {
		return nil, err
	}
	e.record(Reweight, latest)
	return runs, nil
}

// refit makes the proposal a fit to the weighted runs.
func (e *Exploration) refit(ctx context.Context, runs *target) (*fit, error) {
	r, roundsLeft := e.rand("fit"), e.schedule().rounds-e.state.Step
	f, err := newFit(ctx, runs, roundsLeft, r)
	if err != nil {
		return nil, err
	}
	kernels := 128 // as the pool evaluates a round's on every run
	if roundsLeft <= 0 {
		kernels = max(kernels, int(sampler.EffectiveSize(runs.covering)/4))
	}
	f.fill(runs.frame.Dequantise(e.fittedOutputs(), r.Int64()), kernels, r)
	e.state.Flow, err = sampler.Blend(f.smooth(), f.kernels, f.kernelShare).Flow()
	return f, err
}

// newFit fits the smooth mixture. The last is the mean of several fits, whose chance errors then cancel.
func newFit(ctx context.Context, w *target, roundsLeft int, r *rand.Rand) (*fit, error) {
	f := &fit{runs: w}
	options := sampler.FitOptions{Hints: w.places, Fits: 1, Seed: r.Int64()}
	if roundsLeft <= 0 {
		options.Fits = 3
	}
	// Fewer and wider components leave fewer gaps, in which a weight would be huge.
	fewer := options
	fewer.Components = (sampler.Components(sampler.EffectiveSize(w.measuring), w.probits.Cols) + 1) / 2
	if err := parallel.Try(
		func() (err error) { f.covering, err = sampler.Fit(ctx, w.probits, w.covering, options); return err },
		func() (err error) { f.measuring, err = sampler.Fit(ctx, w.probits, w.measuring, fewer); return err },
	); err != nil {
		return nil, err
	}
	if roundsLeft > latestFits { // the earlier ones only search
		return f, nil
	}
	return f, f.balance(ctx)
}

// finishReweighting fits the proposal to the last batch too, and gives it up if
// it has done no better than uniform sampling.
func (e *Exploration) finishReweighting(ctx context.Context) error {
	if err := e.adoptRows(ctx); err != nil {
		return err
	}
	runs, err := e.weighRuns(ctx)
	layersGain := false
	if runs != nil {
		err = parallel.Try(
			func() (err error) { _, err = e.refit(ctx, runs); return err },
			func() (err error) { layersGain, err = e.tryLayers(ctx, runs); return err },
		)
	}
	if err != nil {
		return err
	}
	useless, err := e.noBetterThanUniform(ctx, runs)
	if useless {
		e.state.Flow = nil
	} else if layersGain && err == nil {
		e.state.Flow, err = e.trained(ctx, e.state.Flow, runs, runs.blended())
	}
	return err
}
