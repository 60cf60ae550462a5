// Package local predicts from the nearest of very many observations of a
// Gaussian process. Each point gets a small exact model of its own, so its cost
// barely depends on how many observations there are.
package local

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Data is some values of a process with mean zero.
type Data struct {
	Coordinates rows.Matrix
	// Values and the variances of their Noise have an entry for each row.
	Values, Noise []float64
}

// Kriging predicts a process from its data. It is safe for concurrent use.
type Kriging struct {
	Data
	kernel *gp.Kernel
	rates  []float64
	index  *entropy.Index
}

// New indexes some data by the distance that a kernel sees. The kernel is
// stationary, and its inputs have some widths.
func New(ctx context.Context, spec gp.KernelSpec, widths []int, data Data) (k *Kriging, err error) {
	k = &Kriging{Data: data}
	if k.kernel, err = gp.NewKernel(spec, widths); err != nil {
		return nil, err
	}
	// On a grid many rows tie for nearest, and the index would choose among them
	// by the other points of a call. A slight shake settles that once.
	const shake = 1e-10
	k.rates = k.kernel.Spec().Rates(widths)
	scaled, stream := scale(data.Coordinates, k.rates), random.New(0, "ties")
	for i := range scaled.Data {
		scaled.Data[i] += shake * k.rates[i%scaled.Cols] * stream.Float64()
	}
	k.index, err = entropy.NewIndex(ctx, scaled)
	return k, err
}

func scale(coordinates rows.Matrix, rates []float64) rows.Matrix {
	scaled := rows.New(coordinates.Rows, coordinates.Cols)
	for i := range scaled.Rows {
		simd.Mul(scaled.Row(i), coordinates.Row(i), rates)
	}
	return scaled
}

// Query asks for predictions.
type Query struct {
	At rows.Matrix
	// Neighbours is how many rows each point is predicted from.
	Neighbours int
	// Without, if set, names for each point a row that it may not use.
	Without  []int
	Gradient bool
}

// Prediction describes the process at one point.
type Prediction struct {
	// Variance is that of the process, without noise.
	Mean, Variance float64
	// Scale is the factor on all variances that the neighbours suggest. It is
	// above 1 where the process is rougher or noisier than its kernel says.
	Scale float64
	// Distance is that of the nearest row, in the kernel's lengths.
	Distance float64
	// Gradient is that of the mean, if it was asked for.
	Gradient []float64
}

// Predict returns a prediction for each point of a query.
func (k *Kriging) Predict(ctx context.Context, q Query) ([]Prediction, error) {
	const batch, pointsPerTask = 1 << 15, 16
	predictions, models := make([]Prediction, q.At.Rows), make([]model, parallel.Workers())
	count := q.Neighbours
	if q.Without != nil {
		count++
	}
	for first := 0; first < q.At.Rows; first += batch {
		at := q.At.Slice(first, min(first+batch, q.At.Rows))
		nearest, err := k.index.Query(ctx, scale(at, k.rates), min(count, k.index.Len()))
		if err != nil {
			return nil, err
		}
		errs := make([]error, at.Rows)
		err = parallel.For(ctx, at.Rows, pointsPerTask, func(worker, lo, hi int) {
			m := &models[worker]
			for i := lo; i < hi; i++ {
				found, distances := nearest.Of(i)
				m.rows = m.rows[:0]
				for _, row := range found {
					if q.Without == nil || int(row) != q.Without[first+i] {
						m.rows = append(m.rows, int(row))
					}
				}
				predictions[first+i], errs[i] = k.predict(m, at.Row(i), q.Gradient)
				predictions[first+i].Distance = distances[0]
			}
		})
		if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
			return nil, err
		}
	}
	return predictions, nil
}

// model is the exact process at some rows, in memory that is used again.
type model struct {
	rows         []int
	points       gp.Points
	factor       linalg.Matrix
	white, cross []float64
}

func (k *Kriging) predict(m *model, x []float64, gradient bool) (Prediction, error) {
	// The kernel's own variance counts as so many neighbours in a Scale.
	const priorWeight = 4
	prior, err := k.condition(m)
	if err != nil {
		return Prediction{}, err
	}
	k.kernel.Covariances(m.cross, x, m.points)
	linalg.SolveVec(linalg.NoTrans, m.factor, m.cross)
	p := Prediction{
		Mean:     simd.Dot(m.cross, m.white),
		Variance: max(prior-simd.Dot(m.cross, m.cross), leastJitter*prior),
		Scale:    (priorWeight + simd.Dot(m.white, m.white)) / float64(priorWeight+len(m.rows)),
	}
	if gradient {
		linalg.SolveVec(linalg.Trans, m.factor, m.white)
		p.Gradient = k.kernel.CrossGradient(x, m.white, gp.Observe(m.points, nil, nil))
	}
	return p, nil
}

// Each variance is raised by the least share that lets the factorisation succeed.
const leastJitter, mostJitter = 1e-11, 1e-4

// condition factorises the covariance of a model's rows and whitens their
// values. It returns the prior variance at a point.
func (k *Kriging) condition(m *model) (prior float64, err error) {
	n := len(m.rows)
	m.points.Gather(k.Coordinates, m.rows)
	m.white, m.cross = slices.Grow(m.white[:0], n)[:n], slices.Grow(m.cross[:0], n)[:n]
	m.factor.Resize(n, n)
	for jitter := leastJitter; jitter < mostJitter; jitter *= 100 {
		k.kernel.Among(m.factor, m.points)
		prior = m.factor.At(0, 0)
		for i, row := range m.rows {
			m.factor.Row(i)[i] += jitter*prior + k.Noise[row]
			m.white[i] = k.Values[row]
		}
		if err = linalg.Cholesky(context.Background(), m.factor); err == nil {
			linalg.SolveVec(linalg.NoTrans, m.factor, m.white)
			break
		}
	}
	return prior, err
}
