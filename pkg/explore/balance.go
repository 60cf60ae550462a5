package explore

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// balance takes the covering mixture q towards q/q_Y, a step that rests only where
// the outputs are even. A fit to the target spills over its edges, into outputs
// that are easy to come by. The runs show that, weighted by q/q̄, but only if they
// cover q well, as they do with few parameters.
func (f *fit) balance(ctx context.Context) error {
	const passes, leastKept = 4, 0.75 // the second of the effective size
	w := f.runs
	// With more outputs, neighbours cannot see a thin layer, and the step would pile draws there.
	if w.boxes == nil || w.places.Cols > 2 {
		return nil
	}
	measuring, err := w.logMasses(f.measuring)
	if err != nil {
		return err
	}
	for range passes {
		weights, err := w.logMasses(f.covering)
		if err != nil {
			return err
		}
		masses := smoothMasses(weights, measuring)
		lacking := make([]float64, len(weights))
		for i := range lacking {
			mass, volume := masses[i], w.volumes[i]
			neighbours, _ := w.near.Of(i)
			for _, other := range neighbours {
				mass, volume = mass+masses[other], volume+w.volumes[other]
			}
			lacking[i] = volume / max(mass, 1e-300)
		}
		simd.Log(lacking, lacking)
		simd.Add(weights, weights, lacking)
		if !(sampler.EffectiveSize(sampler.CappedShares(weights)) > leastKept*sampler.EffectiveSize(w.volumes)) {
			return nil
		}
		if f.covering, err = sampler.Refit(ctx, f.covering, w.probits, weights, w.places); err != nil {
			return err
		}
	}
	return nil
}

// smoothMasses returns the share of [fit.smooth] that each run stands for, from the logMasses of its parts.
func smoothMasses(covering, measuring []float64) []float64 {
	parts := sampler.Shares(slices.Concat(covering, measuring))
	masses := parts[:len(covering)]
	floats.Scale(1-measuringShare, masses)
	floats.AddScaled(masses, measuringShare, parts[len(covering):])
	floats.Scale(1/floats.Sum(masses), masses)
	return masses
}

// logMasses returns the logarithm of how much of a mixture each run stands for, up to a constant.
func (w *target) logMasses(m flow.Mixture) ([]float64, error) {
	q, err := m.Flow()
	if err != nil {
		return nil, err
	}
	logs := sampler.LogRatio(q, w.probits)
	floats.Add(logs, w.logWeights)
	return logs, nil
}
