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
	b.lower = lowerTriangle(c, sites)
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
	// From longSolve rows on, even a few candidates are worth sharing.
	const entriesPerChunk, vector, longSolve = 1 << 16, 24, 200
	w := b.covariance.Width()
	grain := vector * min(max(entriesPerChunk/(vector*w*(b.lower.Rows+w)), (20+w)/w), 42)
	if cores := parallel.Workers(); cores > 1 && b.lower.Rows >= longSolve {
		grain = min(grain, vector*max(2, n/(vector*4*cores)))
	}
	return parallel.For(ctx, n, grain, func(_, lo, hi int) {
		c := conditionals.Get().(*conditional)
		defer c.release()
		work(c, lo, hi)
	})
}

// scan conditions any number of candidates on b, and returns the number that
// score gives each.
func (b *basis) scan(ctx context.Context, candidates []int, score scorer) ([]float64, error) {
	scores := make([]float64, len(candidates))
	return scores, b.inChunks(ctx, len(candidates), func(c *conditional, lo, hi int) {
		c.load(ctx, b, candidates[lo:hi], 0)
		score(scores[lo:hi], c)
	})
}

// A scorer gives a number to each of c's candidates. dst starts as zeros.
type scorer func(dst []float64, c *conditional)

// A recorder takes the scores of the candidates at some positions. It may be
// called from several cores at once.
type recorder func(positions []int, scores []float64)

// scanAt is [basis.scan] of the candidates at some positions. Once ctx ends, it
// records no more.
func (b *basis) scanAt(ctx context.Context, candidates, positions []int, score scorer, record recorder) {
	_ = b.inChunks(ctx, len(positions), func(c *conditional, lo, hi int) { // callers ask ctx themselves
		sites, scores := c.gather(candidates, positions[lo:hi])
		c.load(ctx, b, sites, 0)
		if score(scores, c); ctx.Err() == nil {
			record(positions[lo:hi], scores)
		}
	})
}

func gainsOf(dst []float64, c *conditional) { c.gains(dst) }

// gains returns what each candidate alone would add to the log-determinant of b.
func (b *basis) gains(ctx context.Context, candidates []int) ([]float64, error) {
	return b.scan(ctx, candidates, gainsOf)
}

// update is [basis.scanAt] of gains, for candidates whose stale gains are those
// given only the first few sites of b, if that is more than none. With the factor
// cut there into L₁₁, L₂₁ and L₂₂, and a candidate's covariances into c₁ and c₂,
// its variance has since fallen by
//
//	|L₂₂⁻¹·(c₂ − L₂₁·L₁₁⁻¹·c₁)|²,
//
// which costs only the later rows of a solve, and needs nothing stored.
func (b *basis) update(ctx context.Context, candidates, positions []int, stale []float64, first int, record recorder) {
	if first == 0 {
		b.scanAt(ctx, candidates, positions, gainsOf, record)
		return
	}
	all := len(b.sites)
	weights := linalg.New(all-first, first)
	linalg.Copy(weights, b.lower.Slice(first, all, 0, first))
	linalg.SolveRows(linalg.Trans, b.lower.Slice(0, first, 0, first), weights)
	_ = b.inChunks(ctx, len(positions), func(c *conditional, lo, hi int) { // callers ask ctx themselves
		sites, gains := c.gather(candidates, positions[lo:hi])
		c.fill(b, sites, 0)
		earlier, later := c.half.Slice(0, first, 0, hi-lo), c.half.Slice(first, all, 0, hi-lo)
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, weights, earlier, 1, later)
		for i, j := range positions[lo:hi] {
			gains[i] = stale[j]
		}
		simd.Exp(c.own.Row(0), gains)
		c.condition(ctx, b.lower.Slice(first, all, first, all), later)
		if c.gains(gains); ctx.Err() == nil {
			record(positions[lo:hi], gains)
		}
	})
}
