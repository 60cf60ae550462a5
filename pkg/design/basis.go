package design

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/pkg/internal/linalg"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/internal/random"
	"github.com/gamut-sim/gamut/pkg/internal/simd"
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

// solve is [linalg.Solve] by b's factor, but stops short if ctx ends.
func (b *basis) solve(ctx context.Context, op linalg.Op, sides linalg.Matrix) {
	const sidesAtOnce = 1008
	for lo := 0; lo < sides.Cols && ctx.Err() == nil; lo += sidesAtOnce {
		linalg.Solve(op, b.lower, sides.Slice(0, sides.Rows, lo, min(lo+sidesAtOnce, sides.Cols)))
	}
}

// conditional describes some candidates given a basis with factor L.
type conditional struct {
	width int
	panel Panel
	// half is L⁻¹ times the covariances of the basis with the candidates.
	half linalg.Matrix
	// own holds each candidate's conditional covariance, as [Panel.Own] does.
	own linalg.Matrix
	// floor holds the variance, for each observation, at which it is determined.
	floor linalg.Matrix
	// scratch is the shape of own, and free for any use.
	scratch linalg.Matrix
}

var conditionals = sync.Pool{New: func() any { return new(conditional) }}

func (c *conditional) release() {
	c.panel = nil
	conditionals.Put(c)
}

// load conditions some candidates on b. It leaves room for more rows in c.half.
// If ctx ends, c holds nothing of use.
func (c *conditional) load(ctx context.Context, b *basis, candidates []int, room int) {
	w, n, known := b.covariance.Width(), len(candidates), b.lower.Rows
	c.width, c.panel = w, b.covariance.Panel(candidates)
	c.half.Resize(known+room, (w*n+7)&^7) // so that every row starts a cache line
	c.half = c.half.Slice(0, known, 0, w*n)
	c.own.Resize(w*w, n)
	c.scratch.Resize(w*w, n)
	c.floor.Resize(w, n)
	c.panel.Own(c.own)
	for a := range w {
		simd.Scale(c.floor.Row(a), rankTolerance, c.own.Row(a*w+a))
	}
	if known == 0 {
		return
	}
	for i, site := range b.sites {
		c.panel.Rows(c.half.Slice(i*w, i*w+w, 0, w*n), site)
	}
	b.solve(ctx, linalg.NoTrans, c.half)
	for i := range known {
		addOuter(c.own, w, -1, c.half.Row(i))
	}
}

// addOuter adds to each candidate's block the outer product of its own entries
// in row, times weight.
func addOuter(blocks linalg.Matrix, width int, weight float64, row []float64) {
	n := blocks.Cols
	for a := range width {
		simd.AddSquaredDiff(blocks.Row(a*width+a), weight, row[a*n:], 0)
	}
	for a := 1; a < width; a++ {
		var buffer [256]float64
		for lo := 0; lo < n; lo += len(buffer) {
			scaled := buffer[:min(len(buffer), n-lo)]
			simd.Scale(scaled, weight, row[a*n+lo:])
			for b := range a {
				block := blocks.Row(a*width + b)[lo:][:len(scaled)]
				simd.MulAdd(block, scaled, row[b*n+lo:], block)
			}
		}
	}
}

// eliminate reduces every candidate's block at once, leaving the pivots on the
// diagonal. Their product is the determinant. It spoils the other entries, and
// any pivot after one that is not positive.
func eliminate(blocks linalg.Matrix, width int) {
	for a := range width - 1 {
		factor := blocks.Row(1) // above the diagonal, so unused
		for i := a + 1; i < width; i++ {
			simd.Div(factor, blocks.Row(i*width+a), blocks.Row(a*width+a))
			simd.Scale(factor, -1, factor)
			for j := a + 1; j <= i; j++ {
				simd.MulAdd(blocks.Row(i*width+j), factor, blocks.Row(j*width+a), blocks.Row(i*width+j))
			}
		}
	}
}

// gains sets dst to what each candidate would add to the log-determinant, or −∞
// if one of its observations is determined.
func (c *conditional) gains(dst []float64) {
	linalg.Copy(c.scratch, c.own)
	eliminate(c.scratch, c.width)
	clear(dst)
	for a := range c.width {
		pivots := c.scratch.Row(a*c.width + a)
		for j, floor := range c.floor.Row(a) {
			if !(pivots[j] > floor) {
				pivots[j], dst[j] = 1, math.Inf(-1)
			}
		}
		simd.Log(pivots, pivots)
		simd.Add(dst, dst, pivots)
	}
}

// scan conditions any number of candidates on b, a cacheful at a time and on
// all cores, and returns the number that score gives each.
func (b *basis) scan(ctx context.Context, candidates []int, score func(dst []float64, c *conditional)) ([]float64, error) {
	const entriesPerChunk, vector = 1 << 16, 24
	w := b.covariance.Width()
	grain := vector * min(max(entriesPerChunk/(vector*w*(b.lower.Rows+w)), (20+w)/w), 42)
	scores := make([]float64, len(candidates))
	return scores, parallel.For(ctx, len(candidates), grain, func(_, lo, hi int) {
		c := conditionals.Get().(*conditional)
		defer c.release()
		c.load(ctx, b, candidates[lo:hi], 0)
		score(scores[lo:hi], c)
	})
}

// gains returns what each candidate alone would add to the log-determinant of b.
func (b *basis) gains(ctx context.Context, candidates []int) ([]float64, error) {
	return b.scan(ctx, candidates, func(dst []float64, c *conditional) { c.gains(dst) })
}

// highest returns the positions of about n of the highest scores, in ascending
// order of position. No score left out is above one returned, and none returned
// is −∞. The cut is judged from a sample, which spares a sort.
func highest(scores []float64, n int) []int {
	const aboveCut = 24
	cut := math.Inf(-1)
	if n < len(scores) {
		sample, rank := []float64(nil), min(n, aboveCut)
		stream := random.New(0, "cut")
		for range len(scores) * rank / n {
			sample = append(sample, scores[stream.IntN(len(scores))])
		}
		slices.Sort(sample)
		cut = sample[len(sample)-rank]
	}
	positions, count, ties := make([]int, min(3*n, len(scores))+1), 0, n
	if math.IsInf(cut, -1) {
		ties = 0
	}
	for j, score := range scores {
		// Written so that the common case has no branch to mispredict.
		positions[count] = j
		above := 0
		if score > cut {
			above = 1
		}
		count += above
		if score == cut && ties > 0 {
			count, ties = count+1, ties-1
		}
		if count == len(positions) {
			positions = append(positions, 0)
		}
	}
	return positions[:count]
}
