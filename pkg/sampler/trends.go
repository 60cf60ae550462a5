package sampler

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Trends returns a row for each column of hints: how the probits change, on
// average over the weighted points, when that hint alone rises by 1.
// Changes that chance explains are left out. nil weights are all equal.
func Trends(ctx context.Context, probits, hints rows.Matrix, weights []float64) (rows.Matrix, error) {
	s, err := newSample(ctx, probits, weights, hints)
	if err != nil {
		return rows.Matrix{}, err
	}
	if s.shared.Rows > 0 {
		return s.shared, nil
	}
	return s.trends(ctx)
}

func (s *sample) whole(points rows.Matrix) *cluster {
	return newCluster(points, lists.UpTo(points.Rows), slices.Clone(s.shares))
}

// trends regresses the points on the hints.
func (s *sample) trends(ctx context.Context) (rows.Matrix, error) {
	m := s.hints.Cols
	trends := rows.New(m, s.points.Cols)
	if m == 0 {
		return trends, nil
	}
	whole, hints, covariance := s.whole(s.points), s.whole(s.hints), linalg.New(m, m)
	linalg.Syrk(linalg.Trans, 1, hints.residuals, 0, covariance)
	for j := range m {
		covariance.Row(j)[j] += 1e-3*hints.variances[j] + 1e-100
	}
	if err := linalg.Cholesky(ctx, covariance); err != nil {
		return trends, err
	}
	slopes := linalg.View(m, trends.Cols, trends.Data)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, hints.residuals, whole.residuals, 0, slopes)
	linalg.Solve(linalg.NoTrans, covariance, slopes)
	deviations := make([]float64, trends.Cols)
	simd.AddConst(deviations, 1e-100, whole.variances)
	simd.Sqrt(deviations, deviations)
	for k := range m {
		simd.Div(trends.Row(k), trends.Row(k), deviations)
		shrink(trends.Row(k), 1/math.Sqrt(s.size))
		simd.Mul(trends.Row(k), trends.Row(k), deviations)
	}
	linalg.Solve(linalg.Trans, covariance, slopes)
	return trends, nil
}

// beyond returns the part of a vector that is orthogonal to the axes, at length
// 1, and the length that it had. It overwrites the vector.
func beyond(vector []float64, axes []flow.Axis) (direction []float64, length float64) {
	before := floats.Norm(vector, 2)
	for k := range 2 * len(axes) { // twice, for rounding
		along := axes[k%len(axes)].Direction
		simd.Axpy(vector, -simd.Dot(vector, along), along)
	}
	if length = floats.Norm(vector, 2); !(length > 1e-6*before) {
		return nil, 0
	}
	simd.Scale(vector, 1/length, vector)
	return vector, length
}

// axesAlong returns orthogonal axes for the trends, in a component's scales. Each
// is stretched as far as adding its trend, times a normal number, would.
func axesAlong(trends rows.Matrix, scale []float64) (axes []flow.Axis) {
	for k := range trends.Rows {
		if direction, length := beyond(floats.DivTo(make([]float64, len(scale)), trends.Row(k), scale), axes); direction != nil {
			axes = append(axes, flow.Axis{Direction: direction, Stretch: math.Hypot(1, length)})
		}
	}
	return axes
}
