package infer

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// synthetic is a likelihood that was learned from made-up data: the density of
// their statistics given the parameters, at the observed statistics.
type synthetic struct {
	problem *Problem
	scaling standardiser
	frame   gaussian
	// matches is the chance of making up exactly the observed data, where that is common.
	matches chance
	// density is nil otherwise. heldOut has not seen fold 0 of the pairs.
	density, heldOut conditional
	pairs            pairs
	observed         rows.Matrix
	// points and features are those of the pairs. The latter end in the observed data's.
	points, features rows.Matrix
}

func learnLikelihood(ctx context.Context, p *Problem, t training) (surrogate, error) {
	const commonMatches, mostRaw, mostFeatures = 25, 16, 120
	n, observed := t.points.Rows, p.Observed()
	values := ownScales(p.Space, t.points, p.Space.Len())
	l := &synthetic{problem: p, scaling: newStandardiser(values), points: t.points}
	l.frame = fitGaussian(l.scaling.apply(values), nil)
	x := l.coordinates(t.points)

	differs := func(i int) bool { return !slices.Equal(t.results.Row(i), observed) }
	if same := slices.DeleteFunc(lists.UpTo(n), differs); len(same) >= commonMatches {
		var err error
		l.matches, err = fitChance(ctx, x.Pick(same), x.Pick(slices.DeleteFunc(lists.UpTo(n), func(i int) bool { return !differs(i) })))
		return l, err
	}

	data := t.results.Clone()
	data.Append(observed)
	// Summaries lose information, which pays only if they are far fewer than the data.
	raw := data.Cols <= max(x.Cols, min(2*x.Cols, mostRaw))
	if raw {
		dither(data, random.Rand(t.seed, "dither"))
	}
	unskew(p, data)
	levels, shapes := features(p, data, min(mostFeatures, n/rowsPerFeature))
	if l.features = beside(levels, shapes); levels.Cols == 0 || x.Cols == 0 {
		return l, nil
	}
	if raw {
		l.features = data
	} else {
		var err error
		if data, err = summarise(ctx, values, levels, shapes); err != nil {
			return nil, err
		}
	}
	if data = newStandardiser(data.Slice(0, n)).apply(data); data.Cols == 0 {
		return l, nil
	}
	l.pairs, l.observed = pairs{x, data.Slice(0, n)}, data.Slice(n, n+1)
	var err error
	l.density, l.heldOut, err = fitConditional(ctx, l.pairs, t.final, t.seed)
	return l, err
}

// coordinates are those in which the training points are white.
func (l *synthetic) coordinates(points rows.Matrix) rows.Matrix {
	return l.frame.whiten(l.scaling.apply(ownScales(l.problem.Space, points, points.Cols)))
}

func (l *synthetic) logLikelihoods(ctx context.Context, points rows.Matrix) ([]float64, error) {
	if l.density == nil {
		return l.matches.logs(l.coordinates(points)), ctx.Err()
	}
	return l.density(l.coordinates(points), repeated(l.observed, points.Rows)), ctx.Err()
}

func (l *synthetic) check(ctx context.Context, post *Posterior) error {
	const enoughPoints = 100
	if l.features.Rows > 0 && outlying(l.features) {
		post.Misfit = true
		post.doubt("The model cannot produce these data: they are unlike those of every run near the best fit. Look at the model, the noise and the priors.")
	}
	if l.points.Rows < enoughPoints {
		post.doubt("Only %d made-up sets of data lie near the posterior, which is too few to learn from. Raise budget.runs.", l.points.Rows)
	} else if l.density != nil {
		held, tests := l.coverage(ctx)
		for j, share := range held {
			if share < 0.87-3*math.Sqrt(0.09/float64(tests)) {
				name := l.problem.Space.Names()[l.problem.Space.Free()[j]]
				post.doubt("In a test on %d runs, 90%% intervals held the true %s only %.0f%% of the time. Raise budget.runs.", tests, name, 100*share)
				break
			}
		}
	}
	return ctx.Err()
}

// coverage treats each of some runs that were held out as the observed data, with
// the other runs as the prior. It returns, for each free parameter, the share of
// them whose 90% interval held the true value.
func (l *synthetic) coverage(ctx context.Context) (held []float64, tests int) {
	const mostTests, priorDraws = 200, 500
	free := l.problem.Space.Free()
	rest, tested := l.pairs.split(0)
	restPoints, testedPoints := pairs{l.points, l.points}.split(0)
	prior := lists.Sample(rest.x.Rows, priorDraws)
	x, points, cases := rest.x.Pick(prior), restPoints.x.Pick(prior), lists.Sample(tested.x.Rows, mostTests)
	held = make([]float64, len(free))
	for _, i := range cases {
		logs := l.heldOut(x, repeated(tested.s.Slice(i, i+1), x.Rows))
		if effectiveSize(logs) == 0 || ctx.Err() != nil {
			continue
		}
		shares := sampler.Shares(logs)
		for j, parameter := range free {
			var below, above float64
			for k, share := range shares {
				if v, truth := points.At(k, parameter), testedPoints.x.At(i, parameter); v < truth {
					below += share
				} else if v > truth {
					above += share
				}
			}
			if max(below, above) <= 0.95 {
				held[j] += 1 / float64(len(cases))
			}
		}
	}
	return held, len(cases)
}
