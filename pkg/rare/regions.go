package rare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/flow"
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

// separate groups weighted draws by the modes of a mixture that is fitted to them.
func separate(ctx context.Context, probits rows.Matrix, weights []float64) (groups [][]int, err error) {
	const mostComponents, perComponent = 16, 40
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
	label := modesOf(mixture, density)
	groups = make([][]int, len(mixture))
	responsibilities := mixture.Responsibilities(probits)
	for i := range probits.Rows {
		k := label[floats.MaxIdx(responsibilities.Row(i))]
		groups[k] = append(groups[k], i)
	}
	return slices.DeleteFunc(groups, func(group []int) bool { return group == nil }), nil
}

// modesOf labels each component with its mode. Passes between components are taken
// from the highest down, and one joins two groups unless it lies far below the peaks
// of both. So a faint component between two modes joins only one (Chazal et al. 2013).
func modesOf(mixture flow.Mixture, density *flow.Flow) (label []int) {
	const valley, steps = 1.5, 12 // in nats
	type pass struct {
		a, b   int
		height float64
	}
	var passes []pass
	peaks := make([]float64, len(mixture))
	for a := range mixture {
		for b := range a {
			var line rows.Matrix
			for step := range steps + 1 {
				t := float64(step) / steps
				point := floats.ScaleTo(make([]float64, len(mixture[a].Mean)), 1-t, mixture[a].Mean)
				line.Append(floats.AddScaledTo(point, point, t, mixture[b].Mean))
			}
			along := sampler.LogDensity(density, line)
			peaks[a], peaks[b], passes = along[0], along[steps], append(passes, pass{a, b, slices.Min(along)})
		}
	}
	slices.SortStableFunc(passes, func(p, q pass) int { return cmp.Compare(q.height, p.height) })
	label = lists.UpTo(len(mixture))
	for _, p := range passes {
		from, to := label[p.a], label[p.b]
		if p.height < min(peaks[from], peaks[to])-valley {
			continue
		}
		peaks[to] = max(peaks[from], peaks[to])
		for k := range label {
			if label[k] == from {
				label[k] = to
			}
		}
	}
	return label
}

// withoutGuesses joins to the largest group those with no likely hit. They are
// only where an emulator is unsure, and no region of their own.
func withoutGuesses(groups [][]int, likely func(draw int) bool) (kept [][]int) {
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	for _, group := range groups {
		if kept == nil || slices.ContainsFunc(group, likely) {
			kept = append(kept, group)
		} else {
			kept[0] = append(kept[0], group...)
		}
	}
	return kept
}
