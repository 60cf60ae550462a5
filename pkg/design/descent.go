package design

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// descent moves free points down the logarithm of the mean predictive variance,
// by stochastic gradients with momentum. Each move draws its own points of the
// region and, if the kernel is unknown, its own kernel.
type descent struct {
	// Unit holds the points, as the box's unit points.
	Unit     rows.Matrix
	Momentum []float64
	// Square is the running mean of the gradient's squared length.
	Square float64
	Moves  int
}

// descentProblem is what a descent needs besides its state.
type descentProblem struct {
	*Sites
	given, region rows.Matrix
	kernel        func(*rand.Rand) *gp.Kernel
	// matrix is kept from move to move, to save making it again.
	matrix linalg.Matrix
}

// batch returns how many points of the region a move draws.
func batch(points int) int { return max(64, points) }

// moveWork is the work of one move of a design of so many points.
func (s *Sites) moveWork(points int) exact.Work {
	n := points*s.Width() + batch(points)
	return scanWork(points*s.Width(), 2*n) + exact.Work(n*n*(5+s.Scaling.Dim()/2))
}

// move makes one of so many moves. They shrink to nothing, from a share of the
// spacing of the points.
func (d *descent) move(ctx context.Context, c *descentProblem, moves int, rng *rand.Rand) {
	const firstMove, momentum, memory = 0.08, 0.8, 0.95
	targets, total := c.region, c.given.Rows+d.Unit.Rows
	if targets.Rows > batch(total) {
		targets = rows.Matrix{}
		for range batch(total) {
			targets.Append(c.region.Row(rng.IntN(c.region.Rows)))
		}
	}
	gradient := c.gradient(ctx, c.kernel(rng), d.Unit, targets)
	if d.Moves++; gradient == nil {
		return
	}
	if d.Momentum == nil {
		d.Momentum = make([]float64, len(gradient))
	}
	square := simd.Dot(gradient, gradient) / float64(len(gradient))
	d.Square += (square - d.Square) * max(1-memory, 1/float64(d.Moves))
	if !(d.Square > 0) {
		return
	}
	simd.Scale(d.Momentum, momentum, d.Momentum)
	simd.Axpy(d.Momentum, (1-momentum)/math.Sqrt(d.Square), gradient)
	spacing, next := math.Pow(float64(total), -1/float64(d.Unit.Cols)), d.Unit.Clone()
	simd.Axpy(next.Data, -firstMove*spacing*(1-float64(d.Moves-1)/float64(moves)), d.Momentum)
	confine(c.Box, next, d.Unit)
	d.Unit = next
}

// gradient returns that of ln Σ var(target) by the unit points, or nil if
// rounding hides it. With K the covariance of the design, C its covariances with
// the targets and W = K⁻¹C,
//
//	∂ Σ var = Σ (WWᵀ)∘∂K − 2·Σ W∘∂C.
func (c *descentProblem) gradient(ctx context.Context, kernel *gp.Kernel, unit, targets rows.Matrix) []float64 {
	points := c.Box.Points(unit)
	points.Extend(c.given)
	design, n := points.Rows, points.Rows*c.Width()
	points.Extend(targets)
	observed := gp.Observe(gp.ByColumn(c.Scaling.Coordinates(points)), c.Slopes, func(point, kind int) bool { return point < design || kind == 0 })
	all := observed.Len()
	c.matrix.Resize(all, all)
	matrix := c.matrix
	kernel.Matrix(matrix, observed)
	lower, weights := matrix.Slice(0, n, 0, n), matrix.Slice(n, all, 0, n)
	if linalg.Cholesky(ctx, lower) != nil {
		return nil
	}
	linalg.SolveRows(linalg.NoTrans, lower, weights)
	variance := 0.0
	for m := range targets.Rows {
		variance += matrix.At(n+m, n+m) - kernel.Nugget() - simd.Dot(weights.Row(m), weights.Row(m))
	}
	if !(variance > 0) {
		return nil
	}
	linalg.SolveRows(linalg.Trans, lower, weights)
	linalg.Syrk(linalg.Trans, -1, weights, 0, lower)
	linalg.Mirror(lower)
	linalg.Transpose(matrix.Slice(0, n, n, all), weights)
	gradient := c.byUnit(kernel.PointGradient(matrix, observed, 0, unit.Rows), points, unit)
	simd.Scale(gradient, -1/variance, gradient)
	return gradient
}
