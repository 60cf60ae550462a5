package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// synthetic is a likelihood that was learned from made-up data: the density of
// their statistics given the parameters, at the observed statistics.
type synthetic struct {
	problem *Problem
	scaling standardiser
	frame   gaussian
	// matches is the chance of making up exactly the observed data, where that is common.
	matches chance
	// density is nil otherwise.
	density  conditional
	verdict  verdict
	observed rows.Matrix
	// features has a row for each set that it learned from, and then the observed one's.
	features rows.Matrix
	sets     int
}

// mostFeatures bounds the statistics that a set of data is reduced to.
const mostFeatures = 120

func learnLikelihood(ctx context.Context, p *Problem, t training) (surrogate, error) {
	const commonMatches, mostRaw = 25, 16
	n, observed := t.points.Rows, p.Observed()
	values := ownScales(p.Space, t.points, p.Space.Len())
	l := &synthetic{problem: p, scaling: newStandardiser(values), sets: n, verdict: verdict{power: 1}}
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
	made := pairs{x, data.Slice(0, n)}
	density, heldOut, err := fitConditional(ctx, made, t.final, t.seed)
	if l.density, l.observed = density, data.Slice(n, n+1); err == nil && t.final {
		l.verdict, err = validate(ctx, heldOut, made, values)
	}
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
	logs := l.density(l.coordinates(points), repeated(l.observed, points.Rows))
	floats.Scale(l.verdict.power, logs)
	return logs, ctx.Err()
}

func (l *synthetic) check(ctx context.Context, post *Posterior) error {
	const enoughPoints = 100
	if l.features.Rows > 0 && outlying(l.features) {
		post.Misfit = true
		post.doubt("The model cannot produce these data: they are unlike those of every run near the best fit. Look at the model, the noise and the priors.")
	}
	if l.sets < enoughPoints {
		post.doubt("Only %d made-up sets of data lie near the posterior, which is too few to learn from. Raise budget.runs.", l.sets)
	} else if v := l.verdict; v.tests > 0 {
		worst := floats.MinIdx(v.coverage)
		if v.coverage[worst] < 0.87-3*math.Sqrt(0.09/float64(v.tests)) {
			name := l.problem.Space.Names()[l.problem.Space.Free()[worst]]
			post.doubt("In a test on %d runs, 90%% intervals held the true %s only %.0f%% of the time. Raise budget.runs.", v.tests, name, 100*v.coverage[worst])
		} else if v.power == powers[len(powers)-1] {
			post.doubt("In a test on %d runs, the learned likelihood was far too sure, so the posterior was widened and is rough. Raise budget.runs.", v.tests)
		}
	}
	return ctx.Err()
}
