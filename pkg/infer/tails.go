package infer

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// tailSize returns the effective number of runs beyond an end of a parameter's 95%
// interval, for the end that has fewest. Where the proposals have yet to follow an
// arm of the posterior, a few heavy runs stand for all of it.
func (a *adaptation) tailSize() float64 {
	const tailShare = 0.025
	probits, shares := a.Pool.Probits, sampler.Shares(a.logWeights())
	least := math.Inf(1)
	for j := range probits.Cols {
		order := choose.Sort(probits.Column(j))
		for range 2 {
			var tail weighted.Sum
			for _, run := range order {
				if tail.Add(shares[run]); tail.Total >= tailShare {
					break
				}
			}
			least = min(least, tail.Effective())
			slices.Reverse(order)
		}
	}
	return least
}
