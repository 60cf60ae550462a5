package rare

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// search leads a proposal to where a margin is above 0, by the cross-entropy
// method on a pool of all its runs.
type search struct {
	Pool    sampler.Pool
	Margins []float64
}

const (
	// eliteShare of a round's size is how many of the pool's runs pass the next level.
	eliteShare = 0.25
	// coveringPower flattens the weights of a second fit, which keeps in view
	// regions that seem to matter far less than the first.
	coveringPower = 0.25
	// widerShare and coveringShare are the parts of a round that look beyond the best fit.
	widerShare, coveringShare = 0.1, 0.4
)

func (s *search) elite() int { return max(int(eliteShare*float64(slices.Max(s.Pool.Counts))), 5) }

// level returns the margin that a run must pass to be learned from.
func (s *search) level() float64 {
	return min(choose.Ranked(s.Margins, max(len(s.Margins)-1-s.elite(), 0)), 0)
}

func (s *search) reached() bool { return len(s.Margins) > 0 && s.level() == 0 }

// logWeights are those of the prior, given that a level is passed. They are nil
// if no run passes it.
func (s *search) logWeights(level float64) []float64 {
	logs := s.Pool.LogWeights()
	for run, margin := range s.Margins {
		if margin <= level {
			logs[run] = math.Inf(-1)
		}
	}
	if math.IsInf(slices.Max(logs), -1) {
		return nil
	}
	return logs
}

// fits returns a mixture for the weighted runs, and one that covers them more evenly.
func (s *search) fits(ctx context.Context, logs []float64) (best, covering flow.Mixture, err error) {
	options := sampler.FitOptions{Seed: int64(s.Pool.Len())}
	shares, power := sampler.Temper(logs, float64(s.elite())/2)
	if best, err = sampler.Fit(ctx, s.Pool.Probits, shares, options); err != nil || power <= coveringPower {
		return best, best, err
	}
	covering, err = sampler.Fit(ctx, s.Pool.Probits, flattened(logs), options)
	return best, covering, err
}

func flattened(logs []float64) []float64 {
	return sampler.Shares(floats.ScaleTo(make([]float64, len(logs)), coveringPower, logs))
}

// next returns the proposal of the next round.
func (s *search) next(ctx context.Context, space *space.Space, r *rand.Rand) (*flow.Flow, error) {
	wide, err := sampler.Start(ctx, space, r)
	if err != nil {
		return nil, err
	}
	var logs []float64
	if s.Pool.Len() > 0 {
		logs = s.logWeights(s.level())
	}
	if logs == nil {
		return sampler.Constrained(space, sampler.Blend(sampler.Prior(space.Dim()), wide, 0.5))
	}
	best, covering, err := s.fits(ctx, logs)
	if err != nil {
		return nil, err
	}
	return sampler.Constrained(space, sampler.Blend(sampler.Blend(best, covering, coveringShare), wide, widerShare))
}

// final returns the proposal that measures, and the prior's share of it. That
// share bounds the weights, and with them the error and a bound without a hit.
func (s *search) final(ctx context.Context, space *space.Space, stochastic bool) (proposal *flow.Flow, priorShare float64, err error) {
	const covered, leastPrior = 0.15, 0.05
	logs := s.logWeights(0)
	missed := logs == nil
	if priorShare = 0.5; missed {
		logs = s.logWeights(s.level())
	} else {
		priorShare = max(min(math.Exp(floats.LogSumExp(logs))/float64(len(logs)), 1), leastPrior)
	}
	if logs == nil {
		return nil, 1, nil
	}
	best, covering, err := s.fits(ctx, logs)
	if err != nil {
		return nil, 0, err
	}
	wideShare := 0.25
	if stochastic { // lucky runs meet the event nearer the prior's middle, where weights are heaviest
		wideShare *= 2
	}
	best = sampler.Blend(best, sampler.Widened(best), wideShare)
	proposal, err = sampler.Constrained(space, sampler.Blend(sampler.Blend(best, covering, covered), sampler.Prior(space.Dim()), priorShare))
	if err != nil || !missed {
		return proposal, priorShare, err
	}
	// A bound rests on the prior's draws alone, which constraints may reject far more often than the others.
	const draws, mostFavoured = 4000, 4
	favoured, _, err := logFeasibleRatio(ctx, space, proposal, draws)
	if favoured > math.Log(mostFavoured) {
		return nil, 1, err
	}
	return proposal, priorShare, err
}
