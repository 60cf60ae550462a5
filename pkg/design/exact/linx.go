package exact

import (
	"context"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// linx is the doubly scaled linx bound,
//
//	2f(x) = ln det M − Σ xⱼ ln γⱼ − Σ (1 − xⱼ) ln μⱼ,
//	M = C diag(γx) C + diag(μ(1 − x)).
//
// Any positive γ and μ give a bound. The lowest has pⱼ = γⱼ(CM⁻¹C)ⱼⱼ and
// qⱼ = μⱼ(M⁻¹)ⱼⱼ equal to one, so each evaluation divides them by those, as in
// Sinkhorn's balancing, while the weights climb. It is tightest for designs of
// middling size from a matrix with a wide spectrum.
type linx struct {
	problem Problem
	scaling []float64 // ln γ and ln μ of each row, in turn

	factors, inside, outside, cross, logs []float64
	scaled, root, half                    linalg.Matrix
}

// balancing is the share of a full correction that the scales get. All of it
// would overshoot, as the weights move too.
const balancing = 0.4

func (f *linx) load(ctx context.Context, p Problem, node *Node, work *Work) bool {
	n := p.Covariance.Rows
	if len(node.Scaling) == 0 && !startLinx(ctx, p, node, work) {
		return false
	}
	f.problem, f.scaling = p, node.Scaling
	f.factors, f.logs = resize(f.factors, 2*n), resize(f.logs, 2*n)
	f.inside, f.outside, f.cross = resize(f.inside, n), resize(f.outside, n), resize(f.cross, n)
	f.scaled.Resize(n, n)
	f.root.Resize(n, n)
	f.half.Resize(n, n)
	return true
}

// startLinx gives the root even weights, and the one γ that brings the marginal
// eigenvalue of C to one.
func startLinx(ctx context.Context, p Problem, root *Node, work *Work) bool {
	n := p.Covariance.Rows
	*work += eigenWork(n) / 3
	values := make([]float64, n)
	if linalg.Eigenvalues(ctx, values, p.Covariance) != nil || values[n-p.Size*p.Width] <= 0 {
		return false
	}
	root.Scaling = make([]float64, 2*n)
	for row := range n {
		root.Scaling[2*row] = -2 * math.Log(values[n-p.Size*p.Width])
		root.Weights[row/p.Width] = float64(p.Size) / float64(len(root.Weights))
	}
	return true
}

func (f *linx) evaluate(ctx context.Context, x, gradient, curvature []float64, work *Work) (float64, bool) {
	n, width := f.problem.Covariance.Rows, f.problem.Width
	*work += Work(3000 + n*n*(100+n)/20)
	logDet, ok := f.leverage(ctx, x)
	if !ok {
		return 0, false
	}
	clear(gradient)
	clear(curvature)
	trace := 0.0
	for row := range n {
		j, p, q := row/width, f.inside[row], f.outside[row]
		logGamma, logMu := f.scaling[2*row], f.scaling[2*row+1]
		logDet -= x[j]*logGamma + (1-x[j])*logMu
		trace += x[j]*p + (1-x[j])*q
		f.logs[2*row], f.logs[2*row+1] = max(p, 1e-9), max(q, 1e-9)
	}
	// The trace of M⁻¹M shows how much was lost to rounding.
	if !(math.Abs(trace-float64(n)) < Tolerance/100) {
		return 0, false
	}
	simd.Log(f.logs, f.logs)
	for row := range n {
		j, p, q := row/width, f.inside[row], f.outside[row]
		gamma, mu := &f.scaling[2*row], &f.scaling[2*row+1]
		// A scale whose weight is zero does not enter M, so it can take its best
		// value at once.
		switch x[j] {
		case 0:
			*gamma, p, f.logs[2*row] = *gamma-f.logs[2*row], p/max(p, 1e-9), 0
		case 1:
			*mu, q, f.logs[2*row+1] = *mu-f.logs[2*row+1], q/max(q, 1e-9), 0
		}
		gradient[j] += (p - q - *gamma + *mu) / 2
		curvature[j] += max((p*p+q*q)/2-p*q*f.cross[row], leastCurvature)
		*gamma -= min(max(balancing*f.logs[2*row], -1), 1)
		*mu -= min(max(balancing*f.logs[2*row+1], -1), 1)
	}
	return logDet / 2, true
}

// leverage returns ln det M. It sets f.inside to p, f.outside to q, and f.cross
// to (CM⁻¹)²ⱼⱼ γⱼμⱼ/pⱼqⱼ.
func (f *linx) leverage(ctx context.Context, x []float64) (logDet float64, ok bool) {
	c, width := f.problem.Covariance, f.problem.Width
	simd.Exp(f.factors, f.scaling)
	support := 0
	for row := range c.Rows {
		if weight := x[row/width]; weight > 0 {
			simd.Scale(f.scaled.Row(support), math.Sqrt(f.factors[2*row]*weight), c.Row(row))
			support++
		}
	}
	linalg.Syrk(linalg.Trans, 1, f.scaled.Slice(0, support, 0, c.Cols), 0, f.root)
	for row := range c.Rows {
		f.root.Row(row)[row] += f.factors[2*row+1] * (1 - x[row/width])
	}
	if linalg.Cholesky(ctx, f.root) != nil {
		return 0, false
	}
	logDet = linalg.LogDet(f.root)
	if linalg.InvertLower(ctx, f.root, f.root) != nil {
		return 0, false
	}
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, f.root, c, 0, f.half)
	clear(f.inside)
	clear(f.outside)
	clear(f.cross)
	for row := range c.Rows {
		root, half := f.root.Row(row)[:row+1], f.half.Row(row)
		simd.MulAdd(f.inside, half, half, f.inside)
		simd.MulAdd(f.outside[:row+1], root, root, f.outside)
		simd.MulAdd(f.cross[:row+1], root, half, f.cross)
	}
	for row := range c.Rows {
		f.cross[row] *= f.cross[row] / (f.inside[row]*f.outside[row] + 1e-300)
		f.inside[row] *= f.factors[2*row]
		f.outside[row] *= f.factors[2*row+1]
	}
	return logDet, true
}
