package emulator

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// predictor is a process that is ready to predict.
type predictor struct {
	*Process
	inputs    *Inputs
	posterior *posterior
	rivals    []*posterior // which have weights, but no factor
}

// each conditions one output after another, in the same memory.
func (e *Emulator) each(ctx context.Context, use func(*predictor) error) error {
	var buffer linalg.Matrix
	for _, process := range e.Outputs {
		p := &predictor{Process: process, inputs: e.Inputs, posterior: &posterior{factor: buffer}}
		err := p.posterior.condition(ctx, &p.Runs, p.Covariance, e.Scaling.Widths())
		for _, rival := range p.Rivals {
			post := &posterior{weights: rival.Weights}
			p.rivals, err = append(p.rivals, post), cmp.Or(err, post.place(&p.Runs, rival.Covariance, e.Scaling.Widths()))
		}
		if err != nil {
			return fmt.Errorf("emulating %s: %w", p.Name, err)
		}
		if err := use(p); err != nil {
			return err
		}
		buffer = p.posterior.factor
	}
	return nil
}

// Predict returns the distribution of a fresh run at each point, for each
// output. That includes the noise that fitting found, but not the standard
// errors that came with the data.
func (e *Emulator) Predict(ctx context.Context, points rows.Matrix, gradient bool) ([]Prediction, error) {
	coordinates := e.Scaling.Coordinates(points)
	var predictions []Prediction
	err := e.each(ctx, func(p *predictor) error {
		means, variances, err := p.posterior.predict(ctx, p.Warp(coordinates))
		if err != nil {
			return err
		}
		spreads := make([]float64, len(means))
		err = parallel.For(ctx, len(means), pointsPerTask, func(_, lo, hi int) {
			for r, rival := range p.rivals {
				for i, mean := range rival.means(rival.Warp(coordinates.Slice(lo, hi))) {
					variances[lo+i] += p.Rivals[r].Share * square(mean-means[lo+i])
				}
			}
			for i := lo; i < hi; i++ {
				spreads[i] = p.spread(variances[i], p.gapVariance(coordinates.Row(i)))
			}
		})
		prediction := p.describe(means, spreads)
		if gradient && err == nil {
			prediction.Gradient, err = p.gradients(ctx, points, coordinates, means)
		}
		predictions = append(predictions, prediction)
		return err
	})
	return predictions, err
}

// means returns the mean at some points, in the user's units.
func (p *predictor) means(points rows.Matrix) []float64 {
	means := p.posterior.means(p.Warp(p.inputs.Scaling.Coordinates(points)))
	for i, mean := range means {
		means[i], _ = p.expected(mean, p.Noise[0])
	}
	return means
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

func (p *predictor) gradients(ctx context.Context, points, coordinates rows.Matrix, means []float64) (rows.Matrix, error) {
	post, gradients, warped := p.posterior, rows.New(points.Rows, points.Cols), p.Warp(coordinates)
	err := parallel.For(ctx, points.Rows, pointsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			byCoordinate := post.kernel.CrossGradient(warped.Row(i), post.weights, post.observations)
			_, scale := p.expected(means[i], p.Noise[0])
			for c, u := range coordinates.Row(i) {
				_, slope := warp(p.Warps[c]).at(u)
				byCoordinate[c] *= scale * slope
			}
			copy(gradients.Row(i), p.inputs.byParameters(points.Row(i), byCoordinate))
		}
	})
	return gradients, err
}
