package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/space"
)

// WideSpread is the deviation of a wide probit. One in ten then lies within a
// thousandth of each end of its range, where the prior hardly goes and where
// rates have their interesting values.
const WideSpread = 2.5

// Prior returns the prior as a mixture.
func Prior(dim int) flow.Mixture {
	return flow.Mixture{{Weight: 1, Mean: make([]float64, dim), Scale: slices.Repeat([]float64{1}, dim)}}
}

// Start returns a first proposal, which goes where the prior does not: to the
// ends of the ranges and, as parameters grow many, to the middle of them all.
func Start(ctx context.Context, s *space.Space, r *rand.Rand) (flow.Mixture, error) {
	wide, err := Wide(ctx, s, r)
	if err != nil {
		return nil, err
	}
	dim := float64(s.Dim())
	return Blend(wide, Around(wide[0].Mean), 0.6*dim*dim/(dim*dim+200)), nil
}

// Wide returns the part of [Start] that goes to the ends of the ranges.
func Wide(ctx context.Context, s *space.Space, r *rand.Rand) (flow.Mixture, error) {
	const wideComponents, feasibleDraws = 32, 1000
	dim := float64(s.Dim())
	around := Prior(s.Dim())
	if s.Constrained() {
		unit, err := s.Uniform(ctx, feasibleDraws, r.Int64())
		if err == nil {
			around, err = Fit(ctx, ProbitsOfUnit(unit), nil, FitOptions{Components: 1})
		}
		if err != nil {
			return nil, err
		}
	}
	var wide flow.Mixture
	for k := range wideComponents {
		// Stretching all of many probits would only visit corners. With few
		// parameters the share is mostly near 1, and with many near 0.
		c, share := around[0], max(math.Pow((float64(k)+0.5)/wideComponents, (dim-1)/12), 1/dim)
		c.Scale = slices.Clone(c.Scale)
		for j, parameter := range s.Free() {
			if r.Float64() < share && !s.Discrete(parameter) {
				c.Scale[j] *= WideSpread
			}
		}
		wide = append(wide, c)
	}
	return wide, nil
}

// Blend returns the mixture that draws from b with the given chance, and
// otherwise from a. It shares their numbers.
func Blend(a, b flow.Mixture, chance float64) (blend flow.Mixture) {
	for i, m := range []flow.Mixture{a, b} {
		share, total := []float64{1 - chance, chance}[i], 0.0
		for _, c := range m {
			total += c.Weight
		}
		for _, c := range m {
			if c.Weight *= share / total; c.Weight > 0 {
				blend = append(blend, c)
			}
		}
	}
	return blend
}

// Widened gives each component the prior's spread. Under a narrower one the weights
// have a heavy tail, which a sample seldom shows, so that its interval is too short.
func Widened(m flow.Mixture) (wide flow.Mixture) {
	for _, c := range m {
		wide = append(wide, flow.Component{Weight: c.Weight, Mean: c.Mean, Scale: slices.Repeat([]float64{1}, len(c.Mean))})
	}
	return wide
}
