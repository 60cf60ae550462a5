package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// conditional returns the log density of each row of statistics s, given that row
// of parameters x.
type conditional func(x, s rows.Matrix) []float64

// pairs is parameters, and the statistics of data that were made up at them.
type pairs struct{ x, s rows.Matrix }

// folds is the number of parts that pairs are split into.
const folds = 5

// split returns the pairs outside a fold, and those in it.
func (p pairs) split(fold int) (rest, held pairs) {
	var sides [2][]int
	for i := range p.x.Rows {
		side := min((i+fold)%folds, 1)
		sides[side] = append(sides[side], i)
	}
	return pairs{p.x.Pick(sides[1]), p.s.Pick(sides[1])}, pairs{p.x.Pick(sides[0]), p.s.Pick(sides[0])}
}

// form is a way to fit a conditional density.
type form func(ctx context.Context, data pairs, seed int64) (conditional, error)

// shifted is a regression, plus noise that is the same mixture everywhere.
func shifted(b basis, components int) form {
	const mostCoefficients, passes = 200, 2
	return func(ctx context.Context, data pairs, seed int64) (conditional, error) {
		mean, residuals := b.fit(data.x, data.s)
		whole, err := flow.FitMixture(ctx, residuals, nil, flow.MixtureOptions{Components: 1, Iterations: 2}) // which drops chance correlations
		if err != nil {
			return nil, err
		}
		frame, noise := gaussianOf(whole[0]), sampler.Prior(data.s.Cols)
		// EM seldom finds components with one centre, unless it starts from them.
		start := sampler.Blend(stretched(noise, 0.3), stretched(noise, 1.3), 0.5)
		for pass := 0; components > 1; pass++ {
			white := frame.whiten(residuals)
			options := flow.MixtureOptions{Components: components, Start: start, Seed: seed, Iterations: 40, AddedVariance: 1e-3}
			if noise, err = flow.FitMixture(ctx, white, nil, options); err != nil {
				return nil, err
			}
			if pass == passes || len(mean.coefficients.Data) > min(mostCoefficients, data.x.Rows/10) {
				break
			}
			var parts []gaussian
			for _, c := range noise {
				parts = append(parts, frame.colour(gaussianOf(c)))
			}
			mean, start = mean.reweigh(data.x, data.s, parts, noise.Responsibilities(white)), noise
			residuals = mean.residuals(data.x, data.s)
		}
		density, err := noise.Flow()
		return func(x, s rows.Matrix) []float64 {
			logs := density.LogDensity(frame.whiten(mean.residuals(x, s)))
			floats.AddConst(-linalg.LogDet(frame.factor)/2, logs)
			return logs
		}, err
	}
}

// experts is a mixture of linear regressions, whose weights depend on the
// parameters. It is a mixture over both, divided by its own marginal.
func experts(components int) form {
	const blur = 2e-3 // so that a value that many runs share has a finite density
	return func(ctx context.Context, data pairs, seed int64) (conditional, error) {
		m, err := flow.FitMixture(ctx, beside(data.x, data.s), nil, flow.MixtureOptions{Components: components, Seed: seed, AddedVariance: blur})
		if err != nil {
			return nil, err
		}
		joint, err := m.Flow()
		if err != nil {
			return nil, err
		}
		m = slices.Clone(m)
		for k, c := range m {
			m[k].Mean, m[k].Factor = c.Mean[:data.x.Cols], c.Factor[:data.x.Cols]
		}
		marginal, err := m.Flow()
		return func(x, s rows.Matrix) []float64 {
			logs := joint.LogDensity(beside(x, s))
			floats.Sub(logs, marginal.LogDensity(x))
			return logs
		}, err
	}
}

// averaged is the mean of several densities.
func averaged(members []conditional) conditional {
	return func(x, s rows.Matrix) []float64 {
		sum := members[0](x, s)
		for _, member := range members[1:] {
			for i, v := range member(x, s) {
				sum[i] = max(sum[i], v) + math.Log1p(math.Exp(-math.Abs(sum[i]-v)))
			}
		}
		floats.AddConst(-math.Log(float64(len(members))), sum)
		return sum
	}
}

// trial is a form, and its log density on pairs that it was not fitted to.
type trial struct {
	form form
	// first was fitted without fold 0, with which the scores begin.
	first  conditional
	scores []float64
}

func crossValidate(ctx context.Context, f form, data pairs, seed int64) (t trial, err error) {
	const enoughScores, worst = 400, -50 // one stray pair must not decide
	for fold := 0; fold < folds && len(t.scores) < enoughScores; fold++ {
		rest, held := data.split(fold)
		density, err := f(ctx, rest, seed)
		if err != nil {
			return t, err
		}
		if t.form = f; fold == 0 {
			t.first = density
		}
		t.scores = append(t.scores, density(held.x, held.s)...)
	}
	for i, score := range t.scores {
		if floor := worst - 2*float64(data.s.Cols); !(score > floor) {
			t.scores[i] = floor
		}
	}
	return t, nil
}

// gain returns how much better some scores are than others, and its standard error.
func gain(scores, over []float64) (mean, standardError float64) {
	differences := floats.SubTo(make([]float64, len(scores)), scores, over[:len(scores)])
	mean, sd := stat.MeanStdDev(differences, nil)
	return mean, sd / math.Sqrt(float64(len(scores)))
}

// fitConditional returns the density of the form that best predicts pairs left
// out, and one of that form that has not seen fold 0.
func fitConditional(ctx context.Context, data pairs, final bool, seed int64) (density, first conditional, err error) {
	const judged, pairsPerNumber = 4000, 3
	some := lists.Sample(data.x.Rows, judged)
	b, err := chooseBasis(ctx, data.x.Pick(some), data.s.Pick(some), seed)
	if err != nil {
		return nil, nil, err
	}
	best, err := crossValidate(ctx, shifted(b, 1), data, seed)
	members := 1
	for _, family := range []struct {
		of    func(components int) form
		width int
	}{{func(k int) form { return shifted(b, k) }, data.s.Cols}, {experts, data.x.Cols + data.s.Cols}} {
		previous := math.Inf(-1)
		for k := 2; err == nil && k <= 24 && pairsPerNumber*k*family.width < data.x.Rows; k = 2*k - k/3 {
			var t trial
			if t, err = crossValidate(ctx, family.of(k), data, seed); err != nil || floats.Sum(t.scores) < previous {
				break
			}
			previous = floats.Sum(t.scores)
			if mean, standardError := gain(t.scores, best.scores); mean > standardError {
				best, members = t, 2
			}
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if networks, err := tryNetworks(ctx, b, data, best.scores, final, seed); err != nil {
		return nil, nil, err
	} else if networks != nil {
		return averaged(networks), networks[0], nil
	}
	if final && members > 1 {
		members = 5
	}
	fits := make([]conditional, members)
	for i := range fits {
		if fits[i], err = best.form(ctx, data, seed+int64(i)); err != nil {
			return nil, nil, err
		}
	}
	return averaged(fits), best.first, nil
}

// tryNetworks returns networks that each left out one fold, or nil if the first
// does not clearly beat some scores.
func tryNetworks(ctx context.Context, b basis, data pairs, scores []float64, final bool, seed int64) ([]conditional, error) {
	const leastPairs, mostStatistics = 100, 20
	if data.x.Rows < leastPairs || data.s.Cols > mostStatistics {
		return nil, nil
	}
	members, steps := 2, 1500
	if final {
		members, steps = folds, 6000
	}
	networks := make([]conditional, members)
	for fold := range networks {
		rest, held := data.split(fold)
		var err error
		if networks[fold], err = fitNetwork(ctx, b, rest, held, steps, seed+int64(fold)); err != nil {
			return nil, err
		}
		if fold == 0 {
			if mean, standardError := gain(networks[0](held.x, held.s), scores); !(mean > 1.5*standardError && mean > 0.03) {
				return nil, nil
			}
		}
	}
	return networks, nil
}
