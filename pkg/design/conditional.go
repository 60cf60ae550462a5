package design

import (
	"context"
	"math"
	"sync"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/gp"
)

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

	// These only save allocating for each chunk of candidates.
	points gp.Points
	sites  []int
	scores []float64
}

var conditionals = sync.Pool{New: func() any { return new(conditional) }}

func (c *conditional) release() {
	c.panel = nil
	conditionals.Put(c)
}

// gather returns the candidates at some positions, and a zero for the score of
// each, in c's memory.
func (c *conditional) gather(candidates, positions []int) (sites []int, scores []float64) {
	c.sites, c.scores = c.sites[:0], append(c.scores[:0], make([]float64, len(positions))...)
	for _, j := range positions {
		c.sites = append(c.sites, candidates[j])
	}
	return c.sites, c.scores
}

// load conditions some candidates on b. It leaves room for more rows in c.half.
// If ctx ends, c holds nothing of use.
func (c *conditional) load(ctx context.Context, b *basis, candidates []int, room int) {
	c.fill(b, candidates, room)
	c.condition(ctx, b.lower, c.half)
}

// fill leaves the plain covariances of some candidates in c.half and c.own.
func (c *conditional) fill(b *basis, candidates []int, room int) {
	w, n, known := b.covariance.Width(), len(candidates), b.lower.Rows
	if sites, ok := b.covariance.(*Sites); ok {
		c.width, c.panel = w, sites.panelIn(&c.points, candidates)
	} else {
		c.width, c.panel = w, b.covariance.Panel(candidates)
	}
	c.half.Resize(known+room, (w*n+7)&^7) // so that every row starts a cache line
	c.half = c.half.Slice(0, known, 0, w*n)
	c.own.Resize(w*w, n)
	c.scratch.Resize(w*w, n)
	c.floor.Resize(w, n)
	c.panel.Own(c.own)
	for a := range w {
		simd.Scale(c.floor.Row(a), rankTolerance, c.own.Row(a*w+a))
	}
	if p, ok := c.panel.(sitesPanel); ok && w == 1 {
		p.values(c.half, b.sites)
		return
	}
	for i, site := range b.sites {
		c.panel.Rows(c.half.Slice(i*w, i*w+w, 0, w*n), site)
	}
}

// condition takes from c.own what some observations explain. rows holds their
// covariances with the candidates, and lower is the factor of their own.
func (c *conditional) condition(ctx context.Context, lower, rows linalg.Matrix) {
	if rows.Rows == 0 {
		return
	}
	solve(ctx, linalg.NoTrans, lower, rows)
	for i := range rows.Rows {
		addOuter(c.own, c.width, -1, rows.Row(i))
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
