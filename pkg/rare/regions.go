package rare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// Region is a part of an event that a valley in the prior's density parts from the others.
type Region struct {
	Probability job.Probability
	// Members lists its draws among those of the [Findings].
	Members []int
}

// separate groups weighted draws by the modes of their density. It fits a
// mixture, and joins two components unless the density falls between them.
func separate(ctx context.Context, probits rows.Matrix, weights []float64) (groups [][]int, err error) {
	const (
		mostComponents, perComponent = 16, 40
		valley                       = 1.5 // in nats, below the lower of the two ends
		steps                        = 12
	)
	logs := make([]float64, len(weights))
	for i, weight := range weights {
		logs[i] = math.Log(weight)
	}
	shares := flattened(logs)
	options := sampler.FitOptions{Components: min(max(int(sampler.EffectiveSize(shares))/perComponent, 1), mostComponents)}
	mixture, err := sampler.Fit(ctx, probits, shares, options)
	if err != nil {
		return nil, err
	}
	density, err := mixture.Flow()
	if err != nil {
		return nil, err
	}
	label := lists.UpTo(len(mixture))
	for a := range mixture {
		for b := range a {
			var line rows.Matrix
			for step := range steps + 1 {
				t := float64(step) / steps
				point := floats.ScaleTo(make([]float64, probits.Cols), 1-t, mixture[a].Mean)
				line.Append(floats.AddScaledTo(point, point, t, mixture[b].Mean))
			}
			if along := sampler.LogDensity(density, line); slices.Min(along) > min(along[0], along[steps])-valley {
				from, to := label[a], label[b]
				for k := range label {
					if label[k] == from {
						label[k] = to
					}
				}
			}
		}
	}
	groups = make([][]int, len(mixture))
	responsibilities := mixture.Responsibilities(probits)
	for i := range probits.Rows {
		k := label[floats.MaxIdx(responsibilities.Row(i))]
		groups[k] = append(groups[k], i)
	}
	return slices.DeleteFunc(groups, func(group []int) bool { return group == nil }), nil
}
