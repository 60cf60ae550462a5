package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// fitMixture fits Gaussians to points that are worth size equal ones. It starts
// afresh, as a fit that went on from the last round's would keep that round's
// mistakes. An ensemble averages it with a fit of half as many components, which
// steadies it when points are few.
func fitMixture(ctx context.Context, points rows.Matrix, weights []float64, size float64, ensemble bool, seed int64) (flow.Mixture, error) {
	scaled, scales := points.Clone(), blurScales(points, weights, size)
	for i := range scaled.Rows {
		floats.Div(scaled.Row(i), scales)
	}
	components := min(max(int(2*math.Sqrt(size/float64(points.Cols+2))), 1), 24)
	options := flow.MixtureOptions{Components: components, Seed: seed, Iterations: 20, AddedVariance: 0.3 / size}
	mixture, err := flow.FitMixture(ctx, scaled, weights, options)
	if err == nil && ensemble && components > 1 {
		var coarse flow.Mixture
		options.Components, options.Seed = components/2, seed+1
		coarse, err = flow.FitMixture(ctx, scaled, weights, options)
		mixture = append(mixture, coarse...)
	}
	for _, c := range mixture {
		floats.Mul(c.Mean, scales)
		for j, row := range c.Factor {
			floats.Scale(scales[j], row)
		}
	}
	return mixture, err
}

// blurScales returns the unit of the fit's blur in each coordinate. It is 1
// unless enough points show a narrow spread, which that blur would swamp.
func blurScales(points rows.Matrix, weights []float64, size float64) []float64 {
	const enoughRows = 200
	if weights == nil {
		weights = slices.Repeat([]float64{1 / float64(points.Rows)}, points.Rows)
	}
	points, weights = sampler.Thin(points, weights, enoughRows)
	scales := make([]float64, points.Cols)
	for j := range scales {
		// Quantiles, as a few light strays would make a deviation wide.
		values, shares := points.Column(j), slices.Clone(weights)
		stat.SortWeighted(values, shares)
		spread := stat.Quantile(0.9, stat.Empirical, values, shares) - stat.Quantile(0.1, stat.Empirical, values, shares)
		scales[j] = min(max(1.2*spread, 9/(size*size)), 1)
	}
	return scales
}

// mixtureFlow returns a flow with no layers, fitted to probits.
func mixtureFlow(ctx context.Context, probits rows.Matrix, weights []float64, size float64) (*flow.Flow, error) {
	f, err := flow.New(flow.Architecture{Dim: probits.Cols, Masks: flow.Coupling, Hidden: 4}, 0)
	if err != nil {
		return nil, err
	}
	base, err := fitMixture(ctx, probits, weights, size, true, 0)
	if err != nil {
		return nil, err
	}
	return f, f.SetBase(base)
}
