package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A prior without a bound has values beyond every probit, but unit coordinates
// grow coarse towards [Farthest], and end there.

// coarse is the probit beyond which neighbouring unit coordinates are over 1e-5 apart.
const coarse = 7

// open reports whether a parameter has no bound on the side of a probit. On a log scale, 0 is none.
func open(s *space.Space, parameter int, probit float64) bool {
	if s.Discrete(parameter) {
		return false
	}
	least, most := s.Support(parameter)
	if probit > 0 {
		return math.IsInf(most, 1)
	}
	return math.IsInf(least, -1) || least == 0 && s.Log(parameter)
}

// tangent returns the value of a parameter at the unit coordinate nearest to a
// probit, the probit of that, and the slope between the two: of the value's
// logarithm, on a log scale. It is exact for normal and lognormal priors.
func tangent(s *space.Space, parameter int, unit float64) (value, probit, slope float64) {
	value, probit = s.Value(parameter, unit), Probit(unit)
	if slope = s.Slope(parameter, unit) * distuv.UnitNormal.Prob(probit); s.Log(parameter) {
		slope /= value
	}
	return value, probit, slope
}

// valueInTail returns the value at a probit that lies between coarse unit coordinates.
func valueInTail(s *space.Space, parameter int, probit float64) float64 {
	value, near, slope := tangent(s, parameter, Unit(probit))
	if s.Log(parameter) {
		return value * math.Exp(slope*(probit-near))
	}
	return value + slope*(probit-near)
}

// ProbitOf returns the probit of a continuous parameter's value, given its unit coordinate.
func ProbitOf(s *space.Space, parameter int, value, unit float64) float64 {
	probit := Probit(unit)
	if math.Abs(probit) <= coarse || !open(s, parameter, probit) {
		return probit
	}
	at, near, slope := tangent(s, parameter, Unit(probit))
	if s.Log(parameter) {
		return near + math.Log(value/at)/slope
	}
	return near + (value-at)/slope
}

// Reached says which rows of probits are short of [Farthest] wherever a prior has no bound.
func Reached(s *space.Space, probits rows.Matrix) []bool {
	reached := slices.Repeat([]bool{true}, probits.Rows)
	for i, x := range probits.Data {
		if math.Abs(x) >= Farthest && open(s, s.Free()[i%probits.Cols], x) {
			reached[i/probits.Cols] = false
		}
	}
	return reached
}

// DrawReached is [Draw], but rejects the draws that are not [Reached]. Draw moves
// those to the limit, where they all have one value.
func DrawReached(ctx context.Context, s *space.Space, proposal *flow.Flow, n int, r *rand.Rand) (Batch, error) {
	if proposal == nil {
		return Draw(ctx, s, nil, n, r)
	}
	b, err := DrawWhere(ctx, s, n,
		func(n int) rows.Matrix { return proposal.Push(proposal.Draw(n, r)) },
		func(probits rows.Matrix) []bool { return Reached(s, probits) })
	b.Proposal = proposal
	return b, err
}

// LogReached returns the logarithm of the share of a proposal's feasible draws
// that are [Reached]. It stops at a standard error of 0.001, or at the given number of draws.
func LogReached(ctx context.Context, s *space.Space, proposal *flow.Flow, draws int) (float64, error) {
	const batch, standardError = 2000, 0.001
	if proposal == nil || !slices.ContainsFunc(s.Free(), func(i int) bool { return open(s, i, -1) || open(s, i, 1) }) {
		return 0, nil
	}
	r, reached, all := random.Rand(0, "reached"), 0.0, 0.0
	for all < float64(draws) && all-reached+1 > standardError*standardError*all*reached {
		b, err := Draw(ctx, s, proposal, batch, r)
		if err != nil {
			return 0, err
		}
		for _, yes := range Reached(s, b.Probits) {
			if all++; yes {
				reached++
			}
		}
	}
	return math.Log(max(reached, 1) / all), nil
}
