package exact

import (
	"context"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// factorization is the augmented factorisation bound. With t the least
// eigenvalue of C and s rows to choose, let λ₁ ≥ λ₂ ≥ … be the eigenvalues of
// √X (C − tI) √X, the first s of them raised by t. Then
//
//	f(x) = Σ_{i≤k} ln λᵢ + (s − k) ln δ,  δ = Σ_{i>k} λᵢ / (s − k),
//
// where k is the first index at which δ ≥ λₖ₊₁. Only rows of positive weight
// enter the eigenproblem. It is tightest when few candidates are chosen, or
// when t is large.
type factorization struct {
	problem Problem
	shift   float64 // t

	support               []int
	roots, values, slopes []float64
	vectors, scaled, half linalg.Matrix
}

// leastSpread is the least δ/λ₁ at which δ is known well within [Tolerance].
const leastSpread = 1e-7

func (f *factorization) load(ctx context.Context, p Problem, _ *Node, work *Work) bool {
	n := p.Covariance.Rows
	f.problem, f.shift = p, 0
	if n > denseRows {
		return true
	}
	*work += eigenWork(n) / 3
	f.values = resize(f.values, n)
	if linalg.Eigenvalues(ctx, f.values, p.Covariance) != nil {
		return false
	}
	f.shift = max(f.values[0]-1e-13*f.values[n-1], 0)
	return true
}

func eigenWork(n int) Work { return Work(2000 + n*n*(150+n)/4) }

func (f *factorization) evaluate(ctx context.Context, x, gradient, curvature []float64, work *Work) (float64, bool) {
	c, width := f.problem.Covariance, f.problem.Width
	size := f.problem.Size * width
	f.weigh(x)
	m := len(f.support)
	*work += eigenWork(m) + Work(m*c.Rows*(50+size)/50)
	if m < size || linalg.Eigen(ctx, f.values, f.vectors, f.vectors) != nil {
		return 0, false
	}

	// The values ascend, so the leading ones are taken from the end.
	tail := simd.Sum(f.values) + float64(size)*f.shift
	value, leading := 0.0, 0
	for ; leading < size-1; leading++ {
		top := f.values[m-1-leading] + f.shift
		if tail >= top*float64(size-leading) {
			break
		}
		value += math.Log(top)
		tail -= top
	}
	mean := tail / float64(size-leading)
	if !(mean > leastSpread*f.values[m-1]) {
		return 0, false
	}
	value += float64(size-leading) * math.Log(mean)

	// A row's slope is its variance over δ, less what the leading eigenvectors
	// explain of it at their lower rates 1/λᵢ.
	f.slopes = resize(f.slopes, c.Rows)
	for j := range f.slopes {
		f.slopes[j] = (c.At(j, j) - f.shift) / mean
	}
	if leading > 0 {
		f.half.Resize(leading, c.Rows)
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, f.vectors.Slice(m-leading, m, 0, m), f.scaled, 0, f.half)
		for i, lambda := range f.values[m-leading:] {
			if rate := 1/(lambda+f.shift) - 1/mean; rate < 0 && lambda > 0 {
				simd.AddSquaredDiff(f.slopes, rate/lambda, f.half.Row(i), 0)
			}
		}
	}
	for j := range gradient {
		gradient[j], curvature[j] = 0, leastCurvature
		for _, slope := range f.slopes[j*width:][:width] {
			gradient[j] += slope
			curvature[j] += slope * slope
		}
	}
	return value, true
}

// weigh sets f.scaled to the rows of √X (C − tI) that have weight, and
// f.vectors to √X (C − tI) √X on those rows.
func (f *factorization) weigh(x []float64) {
	c := f.problem.Covariance
	f.support, f.roots = f.support[:0], f.roots[:0]
	for row := range c.Rows {
		if weight := x[row/f.problem.Width]; weight > 0 {
			f.support, f.roots = append(f.support, row), append(f.roots, math.Sqrt(weight))
		}
	}
	m := len(f.support)
	f.values = resize(f.values, m)
	f.scaled.Resize(m, c.Rows)
	f.vectors.Resize(m, m)
	for i, row := range f.support {
		scaled, inner := f.scaled.Row(i), f.vectors.Row(i)
		simd.Scale(scaled, f.roots[i], c.Row(row))
		scaled[row] -= f.roots[i] * f.shift
		for k, column := range f.support[:i+1] {
			inner[k] = scaled[column] * f.roots[k]
		}
	}
}

// complement is the factorisation bound on the candidates left out, by
// det C[S] = det C · det C⁻¹[not S]. It is tightest when most are chosen.
type complement struct {
	factorization
	inverse linalg.Matrix
	logDet  float64
	left    []float64
}

func (f *complement) load(ctx context.Context, p Problem, node *Node, work *Work) bool {
	n := p.Covariance.Rows
	*work += Work(n * n * (100 + n) / 30)
	f.inverse.Resize(n, n)
	linalg.Copy(f.inverse, p.Covariance)
	if linalg.Cholesky(ctx, f.inverse) != nil {
		return false
	}
	f.logDet = linalg.LogDet(f.inverse)
	if linalg.CholeskyInverse(ctx, f.inverse, f.inverse) != nil {
		return false
	}
	for j := range n {
		if f.inverse.At(j, j)*p.Covariance.At(j, j)*leastSpread > 1 {
			return false
		}
	}
	return f.factorization.load(ctx, Problem{f.inverse, p.Width, n/p.Width - p.Size}, node, work)
}

func (f *complement) evaluate(ctx context.Context, x, gradient, curvature []float64, work *Work) (float64, bool) {
	f.left = resize(f.left, len(x))
	for j := range x {
		f.left[j] = 1 - x[j]
	}
	value, ok := f.factorization.evaluate(ctx, f.left, gradient, curvature, work)
	simd.Scale(gradient, -1, gradient)
	return f.logDet + value, ok
}
