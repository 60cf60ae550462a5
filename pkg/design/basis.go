package design

import (
	"context"
	"errors"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// rankTolerance is the share of its variance that an observation must have
// left, given the others, to count as new. Less is lost in rounding.
const rankTolerance = 1e-12

var errSingular = errors.New("the covariance of the design is singular")

// basis is a set of sites with the Cholesky factor of their covariance.
type basis struct {
	covariance Covariance
	sites      []int
	lower      linalg.Matrix
	// leastPivot is the least share of its variance that any observation has
	// left, given those before it.
	leastPivot float64
}

func newBasis(ctx context.Context, c Covariance, sites []int) (*basis, error) {
	b := &basis{covariance: c, sites: sites, leastPivot: 1}
	if len(sites) == 0 {
		return b, nil
	}
	b.lower = dense(c, sites)
	if err := linalg.Cholesky(ctx, b.lower); err != nil {
		if ctx.Err() == nil {
			err = errSingular
		}
		return nil, err
	}
	for i := range b.lower.Rows {
		row := b.lower.Row(i)[:i+1]
		b.leastPivot = min(b.leastPivot, row[i]*row[i]/simd.Dot(row, row))
	}
	return b, nil
}

// logDet returns the log-determinant of the first n sites.
func (b *basis) logDet(n int) float64 {
	if n == 0 {
		return 0
	}
	n *= b.covariance.Width()
	return linalg.LogDet(b.lower.Slice(0, n, 0, n))
}

// solve is [linalg.Solve], but stops short if ctx ends.
func solve(ctx context.Context, op linalg.Op, lower, sides linalg.Matrix) {
	const sidesAtOnce = 1008
	for lo := 0; lo < sides.Cols && ctx.Err() == nil; lo += sidesAtOnce {
		linalg.Solve(op, lower, sides.Slice(0, sides.Rows, lo, min(lo+sidesAtOnce, sides.Cols)))
	}
}

// inChunks shares n candidates among the cores, a cacheful at a time.
func (b *basis) inChunks(ctx context.Context, n int, work func(c *conditional, lo, hi int)) error {
	const entriesPerChunk, vector = 1 << 16, 24
	w := b.covariance.Width()
	grain := vector * min(max(entriesPerChunk/(vector*w*(b.lower.Rows+w)), (20+w)/w), 42)
	return parallel.For(ctx, n, grain, func(_, lo, hi int) {
		c := conditionals.Get().(*conditional)
		defer c.release()
		work(c, lo, hi)
	})
}

// scan conditions any number of candidates on b, and returns the number that
// score gives each.
func (b *basis) scan(ctx context.Context, candidates []int, score func(dst []float64, c *conditional)) ([]float64, error) {
	scores := make([]float64, len(candidates))
	return scores, b.inChunks(ctx, len(candidates), func(c *conditional, lo, hi int) {
		c.load(ctx, b, candidates[lo:hi], 0)
		score(scores[lo:hi], c)
	})
}

// gains returns what each candidate alone would add to the log-determinant of b.
func (b *basis) gains(ctx context.Context, candidates []int) ([]float64, error) {
	return b.scan(ctx, candidates, func(dst []float64, c *conditional) { c.gains(dst) })
}

// update is [basis.gains] for candidates whose gains were stale when b held only
// its first few sites. With the factor cut there into L₁₁, L₂₁ and L₂₂, and a
// candidate's covariances into c₁ and c₂, its variance has since fallen by
//
//	|L₂₂⁻¹·(c₂ − L₂₁·L₁₁⁻¹·c₁)|²,
//
// which costs only the later rows of a solve, and needs nothing stored.
func (b *basis) update(ctx context.Context, candidates []int, stale []float64, first int) ([]float64, error) {
	all := len(b.sites)
	// A block's gain does not give its covariance, and a few candidates do not repay the weights.
	if b.covariance.Width() > 1 || first == 0 || len(candidates) < all-first {
		return b.gains(ctx, candidates)
	}
	weights := linalg.New(all-first, first)
	linalg.Copy(weights, b.lower.Slice(first, all, 0, first))
	linalg.SolveRows(linalg.Trans, b.lower.Slice(0, first, 0, first), weights)
	gains := make([]float64, len(candidates))
	return gains, b.inChunks(ctx, len(candidates), func(c *conditional, lo, hi int) {
		c.fill(b, candidates[lo:hi], 0)
		earlier, later := c.half.Slice(0, first, 0, hi-lo), c.half.Slice(first, all, 0, hi-lo)
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, weights, earlier, 1, later)
		simd.Exp(c.own.Row(0), stale[lo:hi])
		c.condition(ctx, b.lower.Slice(first, all, first, all), later)
		c.gains(gains[lo:hi])
	})
}
