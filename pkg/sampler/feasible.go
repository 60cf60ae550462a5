package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// LogFeasible returns the logarithm of the share of a proposal's draws that meet
// the constraints, and its variance. It takes the given number of draws, and up to twenty times that
// until half as many count. For the prior the share can be too small to count,
// so it is found by importance sampling from a fit to feasible draws.
func LogFeasible(ctx context.Context, s *space.Space, proposal *flow.Flow, draws int) (logShare, variance float64, err error) {
	if !s.Constrained() {
		return 0, 0, nil
	}
	r, guide := random.Rand(0, "feasible"), proposal
	if guide == nil {
		unit, err := s.Uniform(ctx, min(draws/4, fittedRows), r.Int64())
		if err == nil {
			guide, err = FitFlow(ctx, ProbitsOfUnit(unit), nil, FitOptions{})
		}
		if err != nil {
			return 0, 0, err
		}
	}
	logs, mostRounds := []float64(nil), min(20, 100/s.Dim())
	for round := 1; ctx.Err() == nil; round++ {
		kept := feasibleDraws(s, guide, draws, r)
		ratios := LogDensity(proposal, kept)
		floats.Sub(ratios, guide.LogDensity(kept))
		if logs = append(logs, ratios...); len(logs) == 0 && round >= mostRounds {
			return math.Inf(-1), 0, nil
		} else if len(logs) > 0 {
			effective, tried := EffectiveSize(Shares(slices.Clone(logs))), float64(round*draws)
			if round >= mostRounds || effective >= float64(draws)/2 {
				return floats.LogSumExp(logs) - math.Log(tried), max(1/effective-1/tried, 0), nil
			}
		}
	}
	return 0, 0, ctx.Err()
}

// feasibleDraws returns those of n draws that meet the constraints.
func feasibleDraws(s *space.Space, from *flow.Flow, n int, r *rand.Rand) rows.Matrix {
	probits, kept := from.Push(from.Draw(n, r)), rows.WithRoom(0, s.Dim())
	for i, feasible := range s.Feasible(Points(s, probits)) {
		if feasible {
			kept.Append(probits.Row(i))
		}
	}
	return kept
}

// Constrained returns a mixture as a proposal that allows for the constraints.
//
// A component that was fitted to feasible points loses its tails when its draws are
// rejected in turn, so it is widened by how much of it is cut off.
//
// One component can be rejected thousands of times as often as another, so that a
// small one gives nearly every draw. Each is therefore made lighter by how often it is
// feasible. Those too thin to be worth the rejections lose their share instead,
// unless they are most of the mixture.
func Constrained(s *space.Space, m flow.Mixture) (*flow.Flow, error) {
	if !s.Constrained() {
		return m.Flow()
	}
	const draws, thinnest, widening = 1000, 1.0 / 200, 0.4
	r, m := random.Rand(0, "constrained"), slices.Clone(m)
	share := func(c flow.Component) float64 {
		alone, err := flow.Mixture{c}.Flow()
		if err != nil { // the whole mixture then has the same fault
			return 1
		}
		return (float64(feasibleDraws(s, alone, draws, r).Rows) + 0.5) / (draws + 0.5)
	}
	feasible, weights := make([]float64, len(m)), make([]float64, len(m))
	for k, c := range m {
		factor := 1 + widening*(1-share(c))
		m[k].Scale = slices.Clone(c.Scale)
		for j, scale := range c.Scale {
			m[k].Scale[j] = max(scale, min(factor*scale, 1))
		}
		feasible[k], weights[k] = share(m[k]), c.Weight
	}
	sorted := slices.Clone(feasible)
	stat.SortWeighted(sorted, weights)
	least := min(stat.Quantile(0.5, stat.Empirical, sorted, weights), thinnest)
	for k := range m {
		m[k].Weight *= min(least/feasible[k], 1)
	}
	return m.Flow()
}
