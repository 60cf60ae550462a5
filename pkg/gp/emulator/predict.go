package emulator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp/local"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// predictor is a process that is ready to predict.
type predictor struct {
	*Process
	inputs    *Inputs
	posterior *posterior
	rivals    []*posterior // which have weights, but no factor

	// These are set for a process with a [Local] part. Its posterior has no factor.
	local     *local.Kriging
	localRows []int // the row of the data that each of its rows comes from
	coarse    *posterior
}

// newPredictor conditions a process, in a buffer if that is large enough.
func newPredictor(ctx context.Context, process *Process, inputs *Inputs, listed packed, buffer linalg.Matrix) (*predictor, error) {
	p, widths := &predictor{Process: process, inputs: inputs, posterior: &posterior{factor: buffer}}, inputs.Scaling.Widths()
	if p.Local != nil {
		return p, p.prepareLocal(ctx, listed)
	}
	err := p.posterior.condition(ctx, &p.Runs, p.Covariance, widths)
	for _, rival := range p.Rivals {
		post := &posterior{weights: rival.Weights}
		p.rivals, err = append(p.rivals, post), cmp.Or(err, post.place(&p.Runs, rival.Covariance, widths))
	}
	return p, err
}

// each uses some processes in turn. Unless they are prepared, it conditions them in the same memory.
func (e *Emulator) each(ctx context.Context, processes []*Process, use func(i int, p *predictor) error) (err error) {
	var buffer linalg.Matrix
	for i, process := range processes {
		p := e.prepared[process]
		if p == nil {
			if p, err = newPredictor(ctx, process, e.Inputs, e.Rows, buffer); err != nil {
				return fmt.Errorf("emulating %s: %w", p.Name, err)
			}
			buffer = p.posterior.factor
		}
		if err := use(i, p); err != nil {
			return err
		}
	}
	return nil
}

// processes lists those of the outputs, and then of the series.
func (e *Emulator) processes() []*Process {
	processes := slices.Clone(e.Outputs)
	for _, s := range e.Series {
		processes = append(processes, s.Components...)
	}
	return processes
}

// Prepare factorises every output once, for all later predictions, which may then
// run side by side. It holds [Emulator.PreparedBytes] of memory.
func (e *Emulator) Prepare(ctx context.Context) (err error) {
	prepared := map[*Process]*predictor{}
	for _, p := range e.processes() {
		if prepared[p], err = newPredictor(ctx, p, e.Inputs, e.Rows, linalg.Matrix{}); err != nil {
			return fmt.Errorf("emulating %s: %w", p.Name, err)
		}
	}
	e.prepared = prepared
	return nil
}

// PreparedBytes estimates the memory that the emulator holds after [Emulator.Prepare].
func (e *Emulator) PreparedBytes() int64 {
	numbers, factors := e.sizes()
	for _, factor := range factors {
		numbers += factor
	}
	return 8 * int64(numbers)
}

// sizes counts the numbers that predicting needs: in the factor of each process, and besides.
func (e *Emulator) sizes() (besides int, factors []int) {
	besides, dim := len(e.Rows)/2, e.Scaling.Dim()
	for _, p := range e.processes() {
		n := p.count()
		if besides += (2 + len(p.Rivals)) * n * (dim + 8); p.Local != nil {
			besides, n = besides+len(p.Local.Residuals)*(2*dim+6), coarseRuns
		}
		factors = append(factors, n*n)
	}
	for _, s := range e.Series {
		besides += len(s.Columns) * (len(s.Components) + 8)
	}
	return besides, factors
}

// Names lists what [Emulator.Predict] predicts: each of the Outputs, and then each
// value of each series.
func (e *Emulator) Names() (names []string) {
	for _, p := range e.Outputs {
		names = append(names, p.Name)
	}
	for _, s := range e.Series {
		names = append(names, s.Columns...)
	}
	return names
}

// Predict returns the distribution of a fresh run at each point, for each of the
// emulator's Names. That includes the noise that fitting found, but not the
// standard errors that came with the data.
func (e *Emulator) Predict(ctx context.Context, points rows.Matrix, gradient bool) ([]Prediction, error) {
	coordinates, processes := e.Scaling.Coordinates(points), e.processes()
	predictions := make([]Prediction, len(processes))
	err := e.each(ctx, processes, func(i int, p *predictor) error {
		f, err := p.forecast(ctx, coordinates, gradient)
		if err != nil {
			return err
		}
		spreads := make([]float64, points.Rows)
		for j := range spreads {
			spreads[j] = p.spread(f.tested[j], f.untested[j]+p.gapVariance(coordinates.Row(j)))
		}
		if predictions[i] = p.describe(f.means, spreads, p.noises(coordinates)); gradient {
			predictions[i].Gradient, err = p.gradients(ctx, points, coordinates, f)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	predictions, scores := slices.Clip(predictions[:len(e.Outputs)]), predictions[len(e.Outputs):]
	for _, s := range e.Series {
		predictions, scores = append(predictions, s.combine(scores[:len(s.Components)], points.Rows)...), scores[len(s.Components):]
	}
	return predictions, nil
}

// forecast holds standardised means, and their variances as [Spread.spread] takes them.
type forecast struct {
	means, tested, untested []float64
	// localGradients holds those of a local part by the warped coordinates.
	localGradients [][]float64
}

func (p *predictor) forecast(ctx context.Context, coordinates rows.Matrix, gradient bool) (f forecast, err error) {
	if p.Local != nil {
		return p.forecastLocally(ctx, coordinates, p.Local.Neighbours, nil, gradient)
	}
	if f.untested = make([]float64, coordinates.Rows); p.posterior.factor.Rows == 0 {
		f.tested = f.untested
		f.means, err = p.posterior.manyMeans(ctx, p.Warp(coordinates))
		return f, err
	}
	if f.means, f.tested, err = p.posterior.moments(ctx, coordinates); err != nil {
		return f, err
	}
	return f, parallel.For(ctx, coordinates.Rows, pointsPerTask, func(_, lo, hi int) {
		for r, rival := range p.rivals {
			for i, mean := range rival.means(rival.Warp(coordinates.Slice(lo, hi))) {
				f.tested[lo+i] += p.Rivals[r].Share * square(mean-f.means[lo+i])
			}
		}
	})
}

// means returns the mean at some points, in the user's units, for an effect or an
// index. If ctx ends, they mean nothing.
func (p *predictor) means(ctx context.Context, points rows.Matrix) []float64 {
	coordinates := p.inputs.Scaling.Coordinates(points)
	warped := p.Warp(coordinates)
	means, _ := p.posterior.manyMeans(ctx, warped)
	if p.roughNeighbours > 0 {
		near, _ := p.local.Predict(ctx, local.Query{At: warped, Neighbours: p.roughNeighbours})
		for i, own := range near {
			means[i] += own.Mean
		}
	}
	for i, mean := range means {
		means[i], _ = p.expected(mean, p.noiseAt(coordinates.Row(i)))
	}
	return means
}

func (p *predictor) gradients(ctx context.Context, points, coordinates rows.Matrix, f forecast) (rows.Matrix, error) {
	post, gradients, warped := p.posterior, rows.New(points.Rows, points.Cols), p.Warp(coordinates)
	err := parallel.For(ctx, points.Rows, pointsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			byCoordinate := post.kernel.CrossGradient(warped.Row(i), post.weights, post.observations)
			if f.localGradients != nil {
				simd.Add(byCoordinate, byCoordinate, f.localGradients[i])
			}
			noise := p.noiseAt(coordinates.Row(i))
			_, scale := p.expected(f.means[i], noise)
			for c, u := range coordinates.Row(i) {
				_, slope := p.along(c, u)
				byCoordinate[c] = scale * (slope*byCoordinate[c] + p.offset(noise*p.noiseSlope(c, u)))
			}
			copy(gradients.Row(i), p.inputs.byParameters(points.Row(i), byCoordinate))
		}
	})
	return gradients, err
}
