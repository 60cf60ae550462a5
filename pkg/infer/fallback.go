package infer

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// This file is the exact method once importance sampling has stalled. It runs
// chains, and then one batch from a fit to them, for the evidence.

// stalled reports whether importance sampling has had a fair trial and got nowhere,
// with enough runs left for chains.
func (e *exact) stalled(p *Problem, left int) bool {
	const trialShare, longestTrial, leastLeft, poor = 0.15, 30_000, 15_000, 0.02
	tried := e.Sampler.Pool.Len() - e.Sampler.Pool.Counts[0]
	return !p.Stochastic && left >= leastLeft && float64(tried) >= min(trialShare*float64(p.Runs), longestTrial) &&
		e.Sampler.efficiency() < poor && effectiveSize(e.Sampler.logWeights()) < poor*float64(tried)
}

// startChains starts them at every mode that matters, so that they disagree if they
// cannot pass between those, and at the weightiest runs.
func (e *exact) startChains(left int, r *rand.Rand) {
	var starts rows.Matrix
	modes, shares := e.Search.modes(), clipped(e.Sampler.logWeights(), 4*chainCount)
	for _, mode := range modes {
		if mode.Height > modes[0].Height-nearHeight && starts.Rows < chainCount/2 {
			starts.Append(mode.At)
		}
	}
	starts.Extend(e.Sampler.Pool.Probits.Pick(resample(shares, chainCount, r)))
	e.Chains = newChains(starts, gaussianOf(e.Sampler.Fitted[0]), e.Search.Derivatives, left)
}

func (e *exact) askChains(ctx context.Context, p *Problem, left int, r *rand.Rand) (*driver.Request, error) {
	reserve := min(p.Runs/20, 20_000)
	if request := e.Chains.ask(p, left-reserve); request != nil {
		e.Pending = sampler.Batch{Points: request.Points}
		return request, nil
	}
	probits := e.Chains.probits()
	if e.Bridged || probits.Rows < 2*leastFresh {
		return nil, nil
	}
	first := probits.Slice(0, probits.Rows/2)
	fitted, err := fitIsland(ctx, first, slices.Repeat([]float64{1 / float64(first.Rows)}, first.Rows), mostComponents/2, r.Int64())
	if err != nil {
		return nil, err
	}
	e.Sampler, e.Bridged = adaptation{Pool: e.Sampler.Pool, LogLikelihoods: e.Sampler.LogLikelihoods, Fitted: fitted}, true
	e.Pending, err = drawFrom(ctx, p.Space, e.Sampler.mixture(), min(reserve, left), r)
	return &driver.Request{Points: e.Pending.Points}, err
}

// chainPosterior returns nil if the chains had not warmed up.
func (e *exact) chainPosterior(p *Problem) *Posterior {
	h := e.Chains
	if h == nil || h.Points.Rows == 0 {
		return nil
	}
	probits, n := h.probits(), h.Draws.Rows
	post := &Posterior{Best: e.Best, Effective: h.effectiveSize()}
	post.Probits = probits.Pick(resample(slices.Repeat([]float64{1}, n), p.Samples, random.Rand(p.Seed, "posterior")))
	if sources := e.Sampler.Pool.Sources; e.Bridged && effectiveSize(e.Sampler.Fresh) > 0 {
		from, second := sources[len(sources)-1], lists.UpTo(n)[n/2:]
		sampled := h.Draws.Pick(second).Column(probits.Cols)
		floats.Sub(sampled, sampler.LogRatio(from.Proposal, probits.Pick(second)))
		floats.AddConst(math.Log(from.Feasible), sampled)
		if logEvidence, standardError := bridge(e.Sampler.Fresh, sampled, post.Effective/2); numeric.Finite(logEvidence + standardError) {
			post.Evidence = &Evidence{logEvidence - math.Log(sources[0].Feasible), standardError}
		}
	}
	if post.Effective < leastEffective {
		post.doubt("The posterior is too bent for importance sampling, and Markov chains gave draws worth only %.0f independent ones. Raise budget.runs.", post.Effective)
	}
	return post
}
