package infer

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// adaptation is adaptive importance sampling of the prior times a likelihood. A
// checkpoint can hold it.
type adaptation struct {
	Pool           sampler.Pool
	LogLikelihoods []float64
	// Fitted is the present guess at the posterior.
	Fitted flow.Mixture
	// Tails, if set, is fitted to a low power of the likelihood. Unlike a stretched
	// Gaussian, it reaches along a funnel or a bend.
	Tails flow.Mixture
	// Fresh holds the log weights of the last batch under its own proposal, which
	// did not depend on it.
	Fresh []float64
}

// mixture returns the fitted mixture, with a part that is somewhat wider.
func (a *adaptation) mixture() flow.Mixture {
	const wideShare, tailsShare, poor = 0.1, 0.25, 0.1
	wide := stretched(a.Fitted, 1+1.5/math.Sqrt(float64(len(a.Fitted[0].Mean))))
	m := sampler.Blend(a.Fitted, wide, wideShare)
	if a.Tails != nil && a.efficiency() < poor { // only draws can show where the fit falls short
		m = sampler.Blend(a.Fitted, stretched(a.Fitted, 2), 0.4)
	}
	if a.Tails != nil {
		m = sampler.Blend(m, a.Tails, tailsShare)
	}
	return m
}

// farReaching adds much wider parts to that. A fit knows only where runs have been,
// and even weights do not show that it lacks a thin arm of the posterior.
func (a *adaptation) farReaching() flow.Mixture {
	const farShare = 0.15
	m := sampler.Blend(a.mixture(), sampler.Widened(a.Fitted), farShare)
	if a.Tails != nil {
		m = sampler.Blend(m, stretched(a.Tails, 2), farShare)
	}
	return m
}

// drawFrom returns n points from a mixture, with a few from the prior, which keep
// the weights bounded.
func drawFrom(ctx context.Context, s *space.Space, m flow.Mixture, n int, r *rand.Rand) (sampler.Batch, error) {
	const priorShare = 0.02
	proposal, err := flowOf(sampler.Blend(m, sampler.Prior(s.Dim()), priorShare))
	if err != nil {
		return sampler.Batch{}, err
	}
	return sampler.Draw(ctx, s, proposal, n, r)
}

// add records a batch's likelihoods.
func (a *adaptation) add(probits rows.Matrix, from sampler.Source, logLikelihoods []float64) {
	a.Pool.Add(probits, from)
	a.LogLikelihoods = append(a.LogLikelihoods, logLikelihoods...)
	a.Fresh = sampler.LogRatio(from.Proposal, probits)
	floats.SubTo(a.Fresh, logLikelihoods, a.Fresh)
	floats.AddConst(math.Log(from.Feasible), a.Fresh)
}

// logWeights returns those of the whole pool under the posterior.
func (a *adaptation) logWeights() []float64 {
	logs := a.Pool.LogWeights()
	floats.Add(logs, a.LogLikelihoods)
	return logs
}

// effectiveSize is that of some log weights, or 0 if all weights are 0.
func effectiveSize(logs []float64) float64 {
	if !slices.ContainsFunc(logs, numeric.Finite) {
		return 0
	}
	return sampler.EffectiveSize(sampler.Shares(slices.Clone(logs)))
}

// efficiency is the effective share of the last batch.
func (a *adaptation) efficiency() float64 { return effectiveSize(a.Fresh) / float64(len(a.Fresh)) }

// evidence returns the logarithm of the mean of the fresh weights, and its standard error.
func (a *adaptation) evidence() (logEvidence, standardError float64) {
	n := float64(len(a.Fresh))
	return floats.LogSumExp(a.Fresh) - math.Log(n), math.Sqrt(max(1/effectiveSize(a.Fresh)-1/n, 0))
}

const (
	mostIslands    = 16
	mostComponents = 48
)

// refit moves the fitted mixture towards the posterior.
func (a *adaptation) refit(ctx context.Context, seed int64) error {
	fitted, err := a.fit(ctx, 1, 2*mostComponents, seed)
	if err == nil {
		a.Fitted = fitted
	}
	return err
}

// fitTails sets the tails.
func (a *adaptation) fitTails(ctx context.Context, seed int64) (err error) {
	const power = 0.55
	a.Tails, err = a.fit(ctx, power, mostComponents, seed)
	return err
}

// fit returns a mixture for the prior times a power of the likelihood. Each island
// of the present one is fitted in its own coordinates, so that narrow modes far
// apart stay narrow, and one that has had no luck fades over several rounds.
func (a *adaptation) fit(ctx context.Context, power float64, most int, seed int64) (flow.Mixture, error) {
	const keptShare, leastShare = 0.3, 1e-3
	logs, dim := a.Pool.LogWeights(), a.Pool.Probits.Cols
	if floats.AddScaled(logs, power, a.LogLikelihoods); effectiveSize(logs) == 0 {
		return a.Fitted, nil
	}
	islands := islandsOf(sampler.Blend(a.Fitted, nil, 0))
	members, reached, err := assign(islands, a.Pool.Probits, logs)
	if err != nil {
		return nil, err
	}
	enough := float64(20+5*dim) + float64(dim*dim)/4
	shares := clipped(logs, min(enough, float64(len(a.Fresh))/4))
	var fitted flow.Mixture
	for k, island := range islands {
		weight := max(floats.Sum(lists.Pick(shares, members[k])), keptShare*totalWeight(island))
		if weight < leastShare {
			continue
		}
		if reached[k] >= 10+4*dim {
			own := clipped(lists.Pick(logs, members[k]), min(enough, float64(reached[k])/3))
			if island, err = fitIsland(ctx, a.Pool.Probits.Pick(members[k]), own, most/2/len(islands), seed); err != nil {
				return nil, err
			}
		}
		for _, c := range sampler.Blend(island, nil, 0) {
			c.Weight *= weight
			fitted = append(fitted, c)
		}
	}
	slices.SortStableFunc(fitted, func(a, b flow.Component) int { return cmp.Compare(b.Weight, a.Weight) })
	return fitted[:min(len(fitted), most)], nil
}

// clipped returns the shares of some weights, with the greatest cut down as far as
// it takes to leave them worth size equal ones (Koblents and Míguez 2015). A fit
// to them moves to where the proposals fell short.
func clipped(logs []float64, size float64) []float64 {
	cut := make([]float64, len(logs))
	for count := 0; ; count += 1 + count/3 {
		ceiling := choose.Ranked(logs, max(len(logs)-1-count, 0))
		if !numeric.Finite(ceiling) {
			return cut
		}
		for i, v := range logs {
			cut[i] = min(v, ceiling)
		}
		if sampler.EffectiveSize(sampler.Shares(cut)) >= size || count >= len(logs) {
			return cut
		}
	}
}

func totalWeight(m flow.Mixture) (total float64) {
	for _, c := range m {
		total += c.Weight
	}
	return total
}

// islandsOf groups the components that overlap, directly or through others.
func islandsOf(m flow.Mixture) (islands []flow.Mixture) {
	gaussians, left := make([]gaussian, len(m)), lists.UpTo(len(m))
	for k, c := range m {
		gaussians[k] = gaussianOf(c)
	}
	for len(left) > 0 {
		group := []int{left[0]}
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(k int) bool {
				joins := len(islands) == mostIslands-1 || gaussians[group[i]].overlaps(gaussians[k])
				if joins {
					group = append(group, k)
				}
				return joins
			})
		}
		islands = append(islands, lists.Pick(m, group))
	}
	return islands
}

// assign gives each point with any weight to the island that is densest there.
// It also counts those that an island reaches: that the prior explains no better.
func assign(islands []flow.Mixture, probits rows.Matrix, logWeights []float64) (members [][]int, reached []int, err error) {
	members, reached = make([][]int, len(islands)), make([]int, len(islands))
	best, owner := slices.Repeat([]float64{math.Inf(-1)}, probits.Rows), make([]int, probits.Rows)
	for k, island := range islands {
		f, err := flowOf(island)
		if err != nil {
			return nil, nil, err
		}
		for i, ratio := range sampler.LogRatio(f, probits) {
			if ratio > best[i] {
				best[i], owner[i] = ratio, k
			}
		}
	}
	for i, k := range owner {
		if numeric.Finite(logWeights[i]) {
			if members[k] = append(members[k], i); best[i] > -3 {
				reached[k]++
			}
		}
	}
	return members, reached, nil
}

// fitIsland fits a mixture to weighted points, in the coordinates that whiten
// them. It adds components for as long as a fit to half of the points then
// explains the other half better.
func fitIsland(ctx context.Context, points rows.Matrix, shares []float64, most int, seed int64) (flow.Mixture, error) {
	const fittedRows, leastGain = 2500, 0.01
	whole, size := fitGaussian(points, shares), sampler.EffectiveSize(shares)
	points, shares = sampler.Thin(points, shares, min(fittedRows, int(4*size)+50))
	white := whole.whiten(points)
	var halves [2][]int
	for i := range shares {
		halves[i%2] = append(halves[i%2], i)
	}
	components, best, tested := 1, math.Inf(-1), lists.Pick(shares, halves[1])
	for k := 1; k <= most && float64(k*(4+2*points.Cols)) < size; k = 2*k + 1 {
		f, err := sampler.FitFlow(ctx, white.Pick(halves[0]), lists.Pick(shares, halves[0]), sampler.FitOptions{Components: k, Seed: seed})
		if err != nil {
			return nil, err
		}
		score := simd.Dot(tested, f.LogDensity(white.Pick(halves[1]))) / floats.Sum(tested)
		if score > best+leastGain {
			components, best = k, score
		} else if k > 2*components+1 {
			break
		}
	}
	// A fit to few points is too narrow where it matters, which is in the tails.
	stretch := 1 + min(math.Sqrt(float64(components)/size), 0.3)
	if components == 1 {
		return flow.Mixture{whole.component(1, stretch)}, nil
	}
	var island flow.Mixture
	for i, k := range []int{components, components + components/3 + 1} { // the mean of two fits is steadier than one
		m, err := sampler.Fit(ctx, white, shares, sampler.FitOptions{Components: k, Seed: seed + int64(i) + 1})
		if err != nil {
			return nil, err
		}
		for _, c := range m {
			island = append(island, whole.colour(gaussianOf(c)).component(c.Weight, stretch))
		}
	}
	return island, nil
}

// resample returns n indices in proportion to shares, with as few repeats as
// that allows, in a random order.
func resample(shares []float64, n int, r *rand.Rand) []int {
	picked := sampler.Resample(shares, n, r)
	r.Shuffle(n, func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked
}

// tailIndex estimates the shape k of a generalised Pareto tail of some weights,
// by probability-weighted moments (Hosking and Wallis 1987). Above 0.7, their mean
// converges too slowly to be trusted (Vehtari and others 2024).
func tailIndex(logWeights []float64) float64 {
	weights := sampler.Shares(slices.Clone(logWeights))
	slices.Sort(weights)
	n := min(len(weights)/5, int(3*math.Sqrt(float64(len(weights)))))
	tail, threshold := weights[len(weights)-n:], weights[len(weights)-n-1]
	var mean, weighted float64
	for i, w := range tail {
		mean += w - threshold
		weighted += (w - threshold) * (1 - (float64(i)+0.65)/float64(n))
	}
	if mean == 0 {
		return 0
	}
	return 2 - mean/(mean-2*weighted)
}
