package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// selection is the choice of size candidates, given some sites.
type selection struct {
	covariance        Covariance
	given, candidates []int
	size              int

	// These are kept from step to step, to save making them again.
	cells *cells
	open  []int
}

// basis returns the basis of the given sites and some more.
func (s *selection) basis(ctx context.Context, more []int) (*basis, error) {
	return newBasis(ctx, s.covariance, slices.Concat(s.given, more))
}

// greedy adds, one at a time, the candidate with the greatest gain.
//
// Gains only fall as the design grows, so the gain given any part of the design
// bounds the present one. Each round finds a shortlist of true gains above every
// other bound, then picks from it for as long as its best beats every bound
// outside. Only the shortlist's Cholesky factor is stored.
type greedy struct {
	Picks []int
	// Bounds is at least the gain of each candidate. It is −∞ once that is picked.
	Bounds []float64
	// Given says how many of the design's first sites each bound is the gain
	// after. It is 0 for a bound from other sites.
	Given []uint16
	// Contenders is how many bounds the next round expects to have to lower.
	Contenders int
}

// exhausted reports whether no candidate has anything to add.
func (g *greedy) exhausted() bool {
	return math.IsInf(simd.Greatest(g.Bounds), -1)
}

// round makes at least one pick, unless the candidates prove to be exhausted.
func (g *greedy) round(ctx context.Context, s *selection) error {
	b, err := s.basis(ctx, g.Picks)
	if err != nil {
		return err
	}
	if len(g.Picks) == 0 {
		g.Given = slices.Repeat([]uint16{uint16(len(b.sites))}, len(g.Bounds))
	}
	shortlist, err := g.shortlist(ctx, s, b)
	if len(shortlist) == 0 {
		return err
	}
	w, left := s.covariance.Width(), s.size-len(g.Picks)
	outside := greatestBut(g.Bounds, shortlist)

	c := conditionals.Get().(*conditional)
	defer c.release()
	sites, gains := c.gather(s.candidates, shortlist)
	if c.load(ctx, b, sites, left*w); ctx.Err() != nil {
		return ctx.Err()
	}
	c.gains(gains)
	for picked := 0; picked < left && ctx.Err() == nil; picked++ {
		j := simd.ArgMax(gains)
		if math.IsInf(gains[j], -1) || picked > 0 && gains[j] < outside {
			break
		}
		g.Picks = append(g.Picks, sites[j])
		c.observe(j, sites[j])
		c.gains(gains)
	}
	for i, j := range shortlist {
		g.Bounds[j], g.Given[j] = gains[i], uint16(len(s.given)+len(g.Picks))
	}
	return ctx.Err()
}

// observe conditions c on its own candidate j, by a step of Cholesky's method
// for each of its observations.
func (c *conditional) observe(j, site int) {
	w, n, known := c.width, c.own.Cols, c.half.Rows
	c.half.Rows += w // into the room that load left
	c.panel.Rows(c.half.Slice(known, known+w, 0, w*n), site)
	column := make([]float64, known+w)
	for a := range w {
		at, row := known+a, c.half.Row(known+a)
		for i := range at {
			column[i] = c.half.At(i, a*n+j)
		}
		if at > 0 {
			linalg.Gemv(linalg.Trans, -1, c.half.Slice(0, at, 0, w*n), column[:at], 1, row)
		}
		simd.Scale(row, 1/math.Sqrt(max(row[a*n+j], c.floor.At(a, j))), row)
		addOuter(c.own, w, -1, row)
	}
	c.floor.Set(0, j, math.Inf(1))
}

// independent returns those of some sites that the others do not determine.
func independent(ctx context.Context, c Covariance, sites []int) ([]int, error) {
	if b, err := newBasis(ctx, c, sites); err == nil && b.leastPivot > rankTolerance {
		return sites, nil
	}
	s := &selection{covariance: c, candidates: sites, size: len(sites)}
	gains, err := (&basis{covariance: c}).gains(ctx, sites)
	g := greedy{Bounds: gains}
	for err == nil && !g.exhausted() {
		err = g.round(ctx, s)
	}
	return g.Picks, err
}
