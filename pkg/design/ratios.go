package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// bestRatios returns the best ratio of a candidate in any member's place, or −∞ for
// one that shows little promise. It has all that are above 1, and n or so more.
// If none is above 1 it has the n highest, as restarts do worse from any others.
func (s *selection) bestRatios(ctx context.Context, design []int, n int) ([]float64, error) {
	b, err := s.basis(ctx, design)
	if err != nil {
		return nil, err
	}
	whole, err := newRemovals(ctx, b)
	if err != nil {
		return nil, err
	}
	bounds, ratios := slices.Repeat([]float64{math.Inf(1)}, len(s.candidates)), slices.Repeat([]float64{math.Inf(-1)}, len(s.candidates))
	err = s.screen(ctx, b, bounds, 0, len(bounds), func(cell *group) {
		if local, err := newRemovals(ctx, &cell.local); err == nil {
			cell.local.scanAt(ctx, s.candidates, cell.positions, local.bounding(whole, cell.near, len(s.given)), func(positions []int, scores []float64) {
				for i, j := range positions {
					bounds[j] = scores[i]
				}
			})
		}
	})
	if err != nil {
		return nil, err
	}
	factors := slices.Repeat([]float64{1}, len(b.sites))
	clear(factors[:len(s.given)])
	scoreAbove := func(level float64) {
		b.scanAt(ctx, s.candidates, above(nil, bounds, level, 0), whole.scoring(factors), func(positions []int, scores []float64) {
			for i, j := range positions {
				ratios[j], bounds[j] = scores[i], math.Inf(-1)
			}
		})
	}
	// A bound ranks candidates less well than a ratio, so half as many again are scored.
	cut, _ := sampleCut(bounds, n+n/2, 2*sampleAbove)
	if scoreAbove(min(cut, 1)); simd.Greatest(ratios) <= 1+leastGain {
		cut, _ = sampleCut(ratios, n, 2*sampleAbove)
		scoreAbove(cut)
	}
	return ratios, ctx.Err()
}

// removals describes the taking of any one site out of a basis.
type removals struct {
	*basis
	inverse linalg.Matrix
	// logDets holds that of each site's own block of the inverse. It is less the
	// site's gain given all the others.
	logDets []float64
}

func newRemovals(ctx context.Context, b *basis) (*removals, error) {
	r := &removals{b, linalg.New(b.lower.Rows, b.lower.Rows), make([]float64, len(b.sites))}
	if err := linalg.CholeskyInverse(ctx, r.inverse, b.lower); err != nil {
		return nil, err
	}
	w := b.covariance.Width()
	block := make([]float64, 0, w*w)
	for i := range r.logDets {
		block = block[:0]
		for a := range w {
			block = append(block, r.inverse.Row(i*w + a)[i*w:][:w]...)
		}
		r.logDets[i] = linalg.CholeskyBlock(block, w)
	}
	return r, nil
}

// scoring returns a scorer that raises a score to the candidate's ratio in any
// site's place, times that site's factor.
func (r *removals) scoring(factors []float64) scorer {
	return func(best []float64, c *conditional) {
		w := c.width
		linalg.Solve(linalg.Trans, r.lower, c.half)
		ratios, pivot, spare := make([]float64, len(best)), make([]float64, w*w), linalg.New(w, c.half.Cols)
		for i, factor := range factors {
			if factor > 0 {
				c.swapRatios(ratios, factor, r.inverse, i, pivot, spare)
				simd.Max(best, best, ratios)
			}
		}
	}
}

// bounding returns a scorer that bounds a candidate's best ratio in a whole design,
// of which r has the sites at some positions. The first few of the whole stay.
//
// A ratio is the candidate's variance over the member's, both given the other
// members. The bound conditions the candidate on those in r alone.
func (r *removals) bounding(whole *removals, near []int, given int) scorer {
	factors, far := make([]float64, len(near)), slices.Clone(whole.logDets)
	for i, member := range near {
		if far[member] = math.Inf(-1); member >= given {
			factors[i] = math.Exp(whole.logDets[member] - r.logDets[i])
		}
	}
	nearby, mostFar := r.scoring(factors), simd.Greatest(far[given:])
	return func(best []float64, c *conditional) {
		c.gains(best)
		simd.AddConst(best, mostFar, best)
		simd.Exp(best, best)
		nearby(best, c)
	}
}
