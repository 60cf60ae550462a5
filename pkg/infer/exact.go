package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// exact is the method that evaluates the likelihood at every run. It draws from
// the prior, searches for modes, and then samples in growing batches.
type exact struct {
	Sampler adaptation
	Search  search
	Best    Fit
	// Pending is the batch that is being run, unless the search asked for it.
	Pending sampler.Batch
	// Told holds the log-likelihoods of its first runs, as it is run in pieces.
	Told []float64
	// Size is that of the last batch after the search.
	Size int
	// Points and Outputs are some runs that are drawn from the posterior.
	Points, Outputs rows.Matrix
	// Chains take over if sampling stalls. Bridged is set once the batch after them is asked for.
	Chains  *chains
	Bridged bool
}

const (
	// leastEffective is the fewest effective draws that can be trusted, and
	// leastFresh the fewest of them in the last batch.
	leastEffective, leastFresh = 400, 100
	// leastInTail is the fewest beyond the end of an interval that can place it.
	leastInTail = 15
	// goodEfficiency is that from which a proposal is left as it is.
	goodEfficiency = 0.7
	largestBatch   = 50_000
)

func (e *exact) ask(ctx context.Context, p *Problem, left driver.Left) (*driver.Request, error) {
	if left.Runs == 0 || left.TimeUp && e.Best.Point != nil && len(e.Told) == 0 {
		return nil, nil
	}
	if len(e.Told) == 0 {
		if request, err := e.nextBatch(ctx, p, left); request == nil || err != nil || e.Pending.Probits.Rows == 0 {
			return request, err
		}
	}
	end := e.pieceEnd(p)
	if left.TimeUp && len(e.Told) > 0 { // the batch ends with this piece
		e.Pending.Points, e.Pending.Probits = e.Pending.Points.Slice(0, end), e.Pending.Probits.Slice(0, end)
	}
	return &driver.Request{Points: e.Pending.Points.Slice(len(e.Told), end)}, nil
}

// pieceEnd returns where the next piece of the pending batch ends. The last is
// a whole one, as the predictive draws come from it.
func (e *exact) pieceEnd(p *Problem) int {
	return len(e.Told) + 1 + (e.Pending.Points.Rows-len(e.Told)-1)%p.pieceRuns()
}

// pieceRuns is the most runs whose outputs are held at once. An external model
// gets whole batches, as its retries could use up the budget between pieces.
func (p Problem) pieceRuns() int {
	const values, fewest = 1 << 21, 250
	if p.External {
		return 2 * largestBatch
	}
	return min(max(values/max(p.Outputs, 1), fewest), 2*largestBatch)
}

func (e *exact) nextBatch(ctx context.Context, p *Problem, left driver.Left) (request *driver.Request, err error) {
	round := len(e.Sampler.Pool.Counts)
	r := random.Rand(p.Seed, "calibrate", round)
	if e.Best.Point == nil { // until some run can explain the data at all
		n := max(min(p.Runs/30, 2000), 20, e.Sampler.Pool.Len())
		e.Pending, err = sampler.Draw(ctx, p.Space, nil, min(n, left.Runs), r)
		return &driver.Request{Points: e.Pending.Points}, err
	}
	if e.Chains == nil && e.Sampler.Fitted != nil && e.stalled(p, left.Runs) {
		e.startChains(left.Runs, r)
	}
	if e.Chains != nil {
		return e.askChains(ctx, p, left.Runs, r)
	}
	if e.Sampler.Fitted == nil {
		if request = e.Search.ask(p, left.Runs); request != nil {
			e.Pending = sampler.Batch{Points: request.Points}
			return request, nil
		}
		e.Sampler.Fitted = e.Search.mixture(p.Space.Dim())
	} else if e.finished(p) {
		return nil, nil
	} else if e.Sampler.efficiency() < goodEfficiency {
		if err := cmp.Or(e.Sampler.refit(ctx, r.Int64()), e.Sampler.fitTails(ctx, r.Int64())); err != nil {
			return nil, err
		}
	}
	e.Size = e.nextSize(p, left.Runs)
	e.Pending, err = drawFrom(ctx, p.Space, e.Sampler.farReaching(), e.Size, r)
	return &driver.Request{Points: e.Pending.Points}, err
}

// wanted is the effective size at which sampling stops.
func wanted(p *Problem) float64 { return float64(max(p.Samples, 2000)) }

func (e *exact) finished(p *Problem) bool {
	a := &e.Sampler
	return effectiveSize(a.logWeights()) >= wanted(p) && effectiveSize(a.Fresh) >= 4*leastFresh && !heavyTailed(a.Fresh) && a.tailSize() >= 2*leastInTail
}

// nextSize grows the batches slowly while the proposal is poor, and leaves a
// large one for last, as the evidence comes from that.
func (e *exact) nextSize(p *Problem, left int) int {
	const growth, lastShare = 1.1, 0.3
	size := growth * float64(e.Size)
	if e.Size == 0 {
		size = float64(max(min(left/25, 300+50*p.Space.Dim()), 50))
	} else if efficiency := e.Sampler.efficiency(); efficiency > 0.5 {
		size = max(size, min(1.1*(wanted(p)-effectiveSize(e.Sampler.logWeights()))/efficiency, 8*size))
	}
	if size = min(size, largestBatch); float64(left)-size < min(max(size, lastShare*float64(p.Runs)), largestBatch) {
		return left
	}
	return int(size)
}

func (e *exact) tell(p *Problem, answers *sim.Answers) {
	if e.Pending.Probits.Rows == 0 {
		points := e.Pending.Points.Slice(0, answers.Outputs.Rows)
		logs := p.logLikelihoods(points, answers.Outputs)
		if e.Best.improve(p, points, logs); e.Chains != nil {
			e.Chains.tell(p, points, logs, answers)
		} else {
			e.Search.tell(p, answers)
		}
		return
	}
	made := answered(answers, 1)
	if len(made) == 0 {
		return
	}
	first, end, outputs := len(e.Told), e.pieceEnd(p), answers.Outputs
	if len(made) < outputs.Rows {
		outputs = outputs.Pick(made)
	}
	own := lists.Map(made, func(i int) int { return first + i })
	points := e.Pending.Points.Pick(own)
	e.Told = append(e.Told, p.logLikelihoods(points, outputs)...)
	e.Best.improve(p, points, e.Told[first:])
	if len(e.Told) == end && end < e.Pending.Points.Rows {
		return
	}
	probits, logs := e.Pending.Probits.Pick(append(lists.UpTo(first), own...)), e.Told
	e.Sampler.add(probits, e.Pending.Source, logs)
	if effectiveSize(logs[first:]) > 0 {
		shares := sampler.Shares(e.Sampler.logWeights()[e.Sampler.Pool.Len()-len(made):])
		kept := resample(shares, predictiveDraws(outputs.Cols+len(p.Observed())), random.Rand(p.Seed, "predictive"))
		e.Points, e.Outputs = points.Pick(kept), outputs.Pick(kept)
	}
	if e.Sampler.Fitted == nil && !p.Stochastic {
		order := slices.DeleteFunc(lists.UpTo(len(logs)), func(i int) bool { return !numeric.Finite(logs[i]) })
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(logs[j], logs[i]) })
		e.Search = search{Starts: probits.Pick(order[:min(len(order), 500)]), Derivatives: p.Derivatives}
	}
	e.Pending, e.Told = sampler.Batch{}, nil
}

// heavyTailed reports whether a few weights could yet change the answer. With
// nearly even weights the shape of their tail is of no account.
func heavyTailed(logWeights []float64) bool {
	const mostIndex, harmlessShare = 0.7, 0.01
	return slices.Max(sampler.Shares(slices.Clone(logWeights))) > harmlessShare && tailIndex(logWeights) > mostIndex
}

// posterior returns nil if no run has any weight.
func (e *exact) posterior(p *Problem) *Posterior {
	post, points, outputs := e.chainPosterior(p), e.Points, e.Outputs
	if post != nil {
		points, outputs = e.Chains.Points, e.Chains.Outputs
	} else if post = e.weightedPosterior(p); post == nil {
		return nil
	}
	if post.Doubts == nil && !e.searched(p) {
		post.doubt("At most one of %d searches from different starts reached the best fit, so a better one may have been missed. Raise budget.runs or narrow the priors.", len(e.Search.Climbs))
	}
	post.checkResiduals(p, points, outputs)
	return post
}

func (e *exact) weightedPosterior(p *Problem) *Posterior {
	logs := e.Sampler.logWeights()
	effective, fresh := effectiveSize(logs), effectiveSize(e.Sampler.Fresh)
	if effective == 0 {
		return nil
	}
	post := &Posterior{Best: e.Best, Effective: effective}
	post.Probits = e.Sampler.Pool.Probits.Pick(resample(sampler.Shares(logs), p.Samples, random.Rand(p.Seed, "posterior")))
	if fresh > 0 {
		post.setEvidence(&e.Sampler, e.Sampler.Pool.Sources[0].Feasible)
	}
	if effective < leastEffective || fresh < leastFresh {
		post.doubt("The runs are worth only %.0f independent draws, and %.0f in the last batch. Raise budget.runs.", effective, fresh)
	} else if heavyTailed(e.Sampler.Fresh) {
		post.doubt("A few runs carry much of the weight, so part of the posterior may have been missed. Raise budget.runs.")
	} else if inTail := e.Sampler.tailSize(); inTail < leastInTail {
		post.doubt("The runs in one tail of the posterior are worth only %.0f independent draws, so the intervals may be too short. Raise budget.runs.", math.Floor(inTail))
	}
	return post
}

// searched reports whether the highest mode was found more than once: by climbs,
// or by draws from the prior.
func (e *exact) searched(p *Problem) bool {
	const enoughDraws = 3
	top, pool := math.Inf(-1), &e.Sampler.Pool
	heights := make([]float64, pool.Len())
	for i, logLikelihood := range e.Sampler.LogLikelihoods {
		heights[i] = logLikelihood - simd.Dot(pool.Probits.Row(i), pool.Probits.Row(i))/2
		top = max(top, heights[i])
	}
	near := slices.DeleteFunc(heights[:pool.Counts[0]], func(h float64) bool { return h < top-nearHeight-float64(p.Space.Dim())/2 })
	return p.Stochastic || e.Search.reaching(top) > 1 || len(near) >= enoughDraws
}
