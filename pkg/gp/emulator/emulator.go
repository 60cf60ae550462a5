// Package emulator fits Gaussian processes to a simulator's runs, derivatives
// included, and predicts from them with Student-t intervals.
//
// A [Search] fits each output with several kernels by marginal likelihood, and
// keeps the one that best predicts the runs that it leaves out. The result is
// an [Emulator], which is its own file format. docs/methods/emulation.md has
// the mathematics.
package emulator

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Level is the probability that an interval holds a fresh run.
const Level = 0.95

// Emulator predicts a simulator's outputs. It holds runs and hyperparameters
// but no factorisation, so each call pays for one of each output's.
type Emulator struct {
	Version int `json:"version"`
	*Inputs
	Outputs []*Process `json:"outputs"`
}

// Process is the Student-t process of one output.
type Process struct {
	Name string `json:"name"`
	Covariance
	Spread
	Runs

	// valuesOnly is set if the runs had derivatives, and these were set aside.
	valuesOnly bool
}

// Constant reports whether the output is taken to be the same everywhere.
func (p *Process) Constant() bool { return p.Calibration == 0 }

// Spread turns the variance that a covariance leaves into a distribution.
type Spread struct {
	// Degrees is the degrees of freedom of Student's t. It is 0 if the
	// variance was given, and predictions are then Gaussian.
	Degrees float64 `json:"degrees"`
	// Calibration multiplies the scale of every prediction.
	Calibration float64 `json:"calibration"`
}

// halfWidth returns the half-width of the interval, for a variance of 1.
func (s Spread) halfWidth() float64 {
	if s.Degrees == 0 {
		return s.Calibration * distuv.UnitNormal.Quantile((1+Level)/2)
	}
	return s.Calibration * distuv.StudentsT{Sigma: 1, Nu: s.Degrees}.Quantile((1+Level)/2)
}

// sd returns the standard deviation, for a variance of 1.
func (s Spread) sd() float64 {
	if s.Degrees == 0 {
		return s.Calibration
	}
	return s.Calibration * math.Sqrt(s.Degrees/(s.Degrees-2))
}

// Prediction describes one output at some points, in the user's units.
type Prediction struct {
	Mean, SD, Lower, Upper []float64
	// Gradient is that of the mean, with the shape of the points. It is empty
	// unless it was asked for.
	Gradient rows.Matrix
}

// describe turns standardised means and variances into a prediction.
func (p *Process) describe(means, variances []float64) Prediction {
	var d Prediction
	sd, halfWidth := p.sd(), p.halfWidth()
	for i, variance := range variances {
		mean, scale := p.Centre+p.Scale*means[i], p.Scale*math.Sqrt(variance)
		d.Mean, d.SD = append(d.Mean, mean), append(d.SD, sd*scale)
		d.Lower, d.Upper = append(d.Lower, mean-halfWidth*scale), append(d.Upper, mean+halfWidth*scale)
	}
	return d
}

// each conditions one output after another, in the same memory.
func (e *Emulator) each(ctx context.Context, use func(*Process, *posterior) error) error {
	var buffer linalg.Matrix
	for _, p := range e.Outputs {
		post := &posterior{factor: buffer}
		if err := post.condition(ctx, &p.Runs, p.Covariance, e.Scaling.Widths()); err != nil {
			return fmt.Errorf("emulating %s: %w", p.Name, err)
		}
		if err := use(p, post); err != nil {
			return err
		}
		buffer = post.factor
	}
	return nil
}

// Predict returns the distribution of a fresh run at each point, for each
// output. That includes the noise that fitting found, but not the standard
// errors that came with the data.
func (e *Emulator) Predict(ctx context.Context, points rows.Matrix, gradient bool) ([]Prediction, error) {
	coordinates := e.Scaling.Coordinates(points)
	var predictions []Prediction
	err := e.each(ctx, func(p *Process, post *posterior) error {
		means, variances, err := post.predict(ctx, p.Warp(coordinates))
		if err != nil {
			return err
		}
		prediction := p.describe(means, variances)
		if gradient {
			prediction.Gradient, err = e.gradients(ctx, p, post, points, coordinates)
		}
		predictions = append(predictions, prediction)
		return err
	})
	return predictions, err
}

// pointsPerTask keeps a task short even at the largest size.
const pointsPerTask = 96

func (p *posterior) predict(ctx context.Context, warped rows.Matrix) (means, variances []float64, err error) {
	means, variances = make([]float64, warped.Rows), make([]float64, warped.Rows)
	crosses := make([]linalg.Matrix, parallel.Workers())
	err = parallel.For(ctx, warped.Rows, pointsPerTask, func(worker, lo, hi int) {
		cross := &crosses[worker]
		cross.Resize(hi-lo, len(p.y))
		for i := lo; i < hi; i++ {
			p.kernel.Cross(cross.Row(i-lo), warped.Row(i), p.observations)
			p.kernel.Own(linalg.View(1, 1, variances[i:i+1]), warped.Row(i), nil)
			means[i] = simd.Dot(cross.Row(i-lo), p.weights)
		}
		p.reduce(variances[lo:hi], *cross)
	})
	simd.AddConst(variances, p.Noise[0], variances)
	return means, variances, err
}

func (e *Emulator) gradients(ctx context.Context, p *Process, post *posterior, points, coordinates rows.Matrix) (rows.Matrix, error) {
	gradients, warped := rows.New(points.Rows, points.Cols), p.Warp(coordinates)
	err := parallel.For(ctx, points.Rows, pointsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			byCoordinate := post.kernel.CrossGradient(warped.Row(i), post.weights, post.observations)
			for c, u := range coordinates.Row(i) {
				_, slope := warp(p.Warps[c]).at(u)
				byCoordinate[c] *= p.Scale * slope
			}
			copy(gradients.Row(i), e.byParameters(points.Row(i), byCoordinate))
		}
	})
	return gradients, err
}
