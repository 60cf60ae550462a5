package explore

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

type reweightState struct {
	// Trainer holds the flow that is being fitted, or is nil before the first fit.
	Trainer *flow.Trainer
	// Layered is set once its layers are trained, and not its base alone.
	Layered bool
}

// reweight fits the flow to the pool, weighted so that its outputs are even. It
// leaves the flow alone while no output has been seen to vary, but follows
// even a single run that did not fail.
func (e *Exploration) reweight(ctx context.Context) error {
	st := &e.state
	valid := st.Pool.valid()
	if valid.Len() == 0 {
		return nil
	}
	e.watchTails(valid.Outputs)
	frame, err := e.frameOf(ctx, st.Pool.Len())
	if err != nil || frame.Dim == 0 && valid.Len() >= leastBatch/2 {
		return err
	}
	latest, err := e.entropyOf(ctx, frame, st.LatestRows)
	if err != nil {
		return err
	}
	e.record(Reweight, latest)
	if st.Reweight.Layered && len(latest.Terms) >= refitRows && e.past(0.6) {
		return e.refitToLatest(ctx, latest)
	}
	weights, err := volumes(ctx, frame, valid.Outputs, e.problem.Seed)
	if err != nil {
		return err
	}
	return e.fit(ctx, valid.Probits, weights)
}

// past reports whether the given share of the rounds is over.
func (e *Exploration) past(share float64) bool {
	return float64(e.state.Step) >= share*float64(e.schedule.rounds)
}

const (
	// fitBatch is the rows in one likelihood step.
	fitBatch = 256
	// refitRows is the batch from which refitToLatest gains more than its noise loses.
	refitRows = 2000
)

// refitToLatest refits the flow to its own latest batch, weighted by 1/density.
//
// A fit to the pool blurs, and blurring sends too many draws where outputs are
// easy to come by. Every later fit to the pool errs in the same way. The flow's
// own batch shows that error, so this step rests only where outputs are even.
func (e *Exploration) refitToLatest(ctx context.Context, latest entropy.Entropy) error {
	const heaviest, passes = 2, 8 // the first in nats above the mean
	st := &e.state
	batch := st.Pool.Slice(st.LatestRows.Lo, st.LatestRows.Hi)
	probits, weights := batch.valid().Probits, make([]float64, len(latest.Terms))
	mean := stat.Mean(latest.Terms, nil)
	for i, term := range latest.Terms {
		weights[i] = math.Exp(min(term-mean, heaviest))
	}
	f := st.Reweight.Trainer.Flow()
	base, err := flow.FitMixture(ctx, f.Latent(probits), weights, flow.MixtureOptions{Components: len(f.Base()), Start: f.Base(), Iterations: 1})
	if err != nil {
		return err
	}
	st.Reweight.Trainer.Rate = e.problem.Optimiser.Rate / 2 // it has only a small error to mend
	return e.train(ctx, base, probits, weights, passes*probits.Rows/fitBatch)
}

// train sets the flow's base, takes likelihood steps on its layers, and makes
// it the proposal.
func (e *Exploration) train(ctx context.Context, base flow.Mixture, probits rows.Matrix, weights []float64, steps int) error {
	rw := &e.state.Reweight
	if err := rw.Trainer.Flow().SetBase(base); err != nil {
		return err
	}
	if rw.Layered {
		before := rw.Trainer.Flow().Clone()
		options := flow.FitOptions{Steps: steps, Batch: fitBatch, Seed: e.rand("fit").Int64(), Anneal: *e.problem.Optimiser.Anneal}
		if _, err := rw.Trainer.Fit(ctx, probits, weights, options); err != nil {
			return err
		}
		if fitsWorse(rw.Trainer.Flow(), before, probits, weights) {
			rw.Trainer = flow.NewTrainer(before, e.problem.optimiser())
		}
	}
	e.state.Flow = rw.Trainer.Flow().Clone()
	return nil
}

// fitsWorse reports whether one flow suits the bulk of some weighted probits
// clearly less than another. The optimiser's steps can be wider than a very
// narrow base, and then carry it off the points.
func fitsWorse(f, other *flow.Flow, probits rows.Matrix, weights []float64) bool {
	const enoughRows, mostForOne, clearly = 500, 3, 0.1 // the last two in nats
	probits, weights = sampler.Thin(probits, floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights), enoughRows)
	gains := f.LogDensity(probits)
	for i, l := range other.LogDensity(probits) {
		gains[i] = min(max(gains[i]-l, -mostForOne), mostForOne)
	}
	return !(stat.Mean(gains, weights) > -clearly)
}

// fittedRows is how many weighted rows are enough to fit a flow to.
const fittedRows = 8000

// fit moves the flow to weighted probits, with as much freedom as their effective
// number bears: a mixture of Gaussians first, and later layers on top of it.
func (e *Exploration) fit(ctx context.Context, probits rows.Matrix, weights []float64) error {
	p, rw := &e.problem, &e.state.Reweight
	size := sampler.EffectiveSize(weights)
	probits, weights = sampler.Thin(probits, weights, fittedRows)
	if rw.Trainer == nil {
		f, err := flow.New(p.Flow.architecture(probits.Cols), p.Seed)
		if err != nil {
			return err
		}
		rw.Trainer = flow.NewTrainer(f, p.optimiser())
	}
	f := rw.Trainer.Flow()
	// Layers learn slowly and overfit few points, so they wait until the
	// proposal has stopped travelling and the pool has filled out.
	if !rw.Layered && *p.Flow.Layers > 0 && e.past(0.2) && size > 400+20*float64(probits.Cols) {
		if err := standardise(f, probits, weights); err != nil {
			return err
		}
		rw.Layered = true
	}
	base, err := fitMixture(ctx, f.Latent(probits), weights, size, !rw.Layered, e.rand("mixture").Int64())
	if err != nil {
		return err
	}
	return e.train(ctx, base, probits, weights, min(int(size/10), 300))
}

// standardise sets the flow's outer map to the weighted mean and deviation of
// the probits.
func standardise(f *flow.Flow, probits rows.Matrix, weights []float64) error {
	shift, scale := make([]float64, probits.Cols), make([]float64, probits.Cols)
	for j := range shift {
		shift[j], scale[j] = stat.PopMeanStdDev(probits.Column(j), weights)
		scale[j] = max(scale[j], 1e-6)
	}
	return f.SetOuter(shift, scale)
}

func (p *Problem) optimiser() flow.Optimiser {
	return flow.Optimiser{Rate: p.Optimiser.Rate, WeightDecay: *p.Optimiser.WeightDecay, MaxNorm: 10}
}

// finishReweighting fits the flow to the last batch too, and gives it up if it
// has done no better than uniform sampling.
func (e *Exploration) finishReweighting(ctx context.Context) error {
	if err := e.reweight(ctx); err != nil {
		return err
	}
	useless, err := e.noBetterThanUniform(ctx)
	if useless {
		e.state.Flow = nil
	}
	return err
}
