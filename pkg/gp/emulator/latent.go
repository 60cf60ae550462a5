package emulator

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Latent is one output without its noise, conditioned once, for a search that
// asks about it many times. Its values are standardised, on the scale of the
// output's transform, so they are in the same order as the user's.
type Latent struct {
	process *Process
	inputs  *Inputs
	// fitted has the runs, and planned those that are still to come too.
	fitted, planned *posterior
}

// Latent conditions one of the emulator's outputs. The planned points, whose
// outputs are not known, lessen its variance and leave its mean as it is.
func (e *Emulator) Latent(ctx context.Context, p *Process, planned rows.Matrix) (*Latent, error) {
	l := &Latent{process: p, inputs: e.Inputs, fitted: new(posterior)}
	err := l.fitted.condition(ctx, &p.Runs, p.Covariance, e.Scaling.Widths())
	if l.planned = l.fitted; err == nil && planned.Rows > 0 {
		plan := p.plan(e.Scaling.Coordinates(planned), nil, false)
		l.planned = new(posterior)
		err = l.planned.condition(ctx, &plan.Runs, plan.Covariance, e.Scaling.Widths())
	}
	return l, err
}

// At returns the centre and the scale of the output's Student t at some points.
func (l *Latent) At(ctx context.Context, points rows.Matrix) (means, scales []float64, err error) {
	p := l.process
	coordinates := l.inputs.Scaling.Coordinates(points)
	means, scales, err = l.planned.moments(ctx, coordinates)
	if l.planned != l.fitted {
		means = l.fitted.means(p.Warp(coordinates))
	}
	for i, variance := range scales {
		scales[i] = p.spread(max(variance-p.noiseAt(coordinates.Row(i)), 1e-24), 0)
	}
	return means, scales, err
}

// Noise returns the typical standard deviation of a run about the latent value.
func (l *Latent) Noise() float64 { return math.Sqrt(l.process.Noise[0]) }

// Standardise returns the latent value that stands for y. It is -Inf below all
// that the output's transform allows.
func (l *Latent) Standardise(y float64) float64 {
	z, _ := l.process.Transform.apply(y)
	if math.IsNaN(z) {
		return math.Inf(-1)
	}
	return (z - l.process.Centre) / l.process.Scale
}

// Reach returns the half-width, in scales, of intervals that hold at so many
// points at once, by Bonferroni's bound.
func (l *Latent) Reach(points int) float64 {
	tail := 1 - (1-Level)/2/float64(points)
	if l.process.Degrees == 0 {
		return distuv.UnitNormal.Quantile(tail)
	}
	return distuv.StudentsT{Sigma: 1, Nu: l.process.Degrees}.Quantile(tail)
}

// Interval returns the mean output at a latent value, and at a margin each side
// of it, in the user's units.
func (l *Latent) Interval(mean, margin float64) (value, lower, upper float64) {
	p := l.process
	value, _ = p.expected(mean, p.Noise[0])
	lower, _ = p.expected(mean-margin, p.Noise[0])
	upper, _ = p.expected(mean+margin, p.Noise[0])
	return value, lower, upper
}

// Recondition returns the mean of an output's process given other values, which
// keep its hyperparameters. That is what cross-fitting needs for each fold.
func (e *Emulator) Recondition(ctx context.Context, p *Process, points rows.Matrix, values []float64) (func(points rows.Matrix) []float64, error) {
	observed := rows.New(len(values), 1)
	for i, y := range values {
		z, _ := p.Transform.apply(y)
		observed.Data[i] = (z - p.Centre) / p.Scale
	}
	runs, covariance, post := &Runs{Coordinates: cells(e.Scaling.Coordinates(points)), Observed: cells(observed)}, p.Covariance, new(posterior)
	covariance.Jitter = max(covariance.Jitter, planJitter)
	err := post.condition(ctx, runs, covariance, e.Scaling.Widths())
	post.factor = linalg.Matrix{}
	return func(points rows.Matrix) []float64 {
		means := post.means(p.Warp(e.Scaling.Coordinates(points)))
		for i, mean := range means {
			means[i], _ = p.value(mean)
		}
		return means
	}, err
}
