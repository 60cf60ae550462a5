package design

import (
	"context"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// objective is a loss that can be updated as the sites of a list enter and
// leave the slots of a design.
type objective interface {
	// add puts the list's site j in an empty slot, and remove takes it out.
	add(slot, j int)
	remove(slot, j int)
	// losses sets dst[j] to the logarithm of the loss if site j were added, or
	// to +∞ if it cannot be.
	losses(dst []float64)
	// work is that of one call of each.
	work() exact.Work
}

// replacement minimises an objective by changing one member at a time.
type replacement struct {
	objective
	// members holds the position in the list of each slot's site. The first few
	// are given, and stay.
	members []int
	given   int
	loss    float64
	spent   exact.Work
	scores  []float64 // one for each site of the list
}

// fill adds the sites at some positions, then the best sites until size slots
// follow the given ones. It reports whether there were enough.
func (r *replacement) fill(ctx context.Context, start []int, size int) bool {
	for _, j := range start {
		r.add(len(r.members), j)
		r.members = append(r.members, j)
		if r.spent += r.work(); ctx.Err() != nil {
			return false
		}
	}
	for len(r.members) < r.given+size && ctx.Err() == nil {
		j := r.best(-1)
		if math.IsInf(r.loss, 1) {
			return false
		}
		r.add(len(r.members), j)
		r.members = append(r.members, j)
	}
	return ctx.Err() == nil
}

// best returns the site that would lower the loss most, and records that loss.
// The incumbent, if it is not −1, wins a tie.
func (r *replacement) best(incumbent int) int {
	r.losses(r.scores)
	r.spent += r.work()
	for _, j := range r.members {
		if j != incumbent {
			r.scores[j] = math.Inf(1)
		}
	}
	simd.Scale(r.scores, -1, r.scores)
	if r.loss = -simd.Greatest(r.scores); incumbent >= 0 && !(r.loss < -r.scores[incumbent]-leastGain) {
		return incumbent
	}
	return simd.ArgMax(r.scores)
}

// exchange gives each member in turn its best replacement, until none moves or
// the work reaches a limit.
func (r *replacement) exchange(ctx context.Context, limit exact.Work) {
	const mostSweeps = 20 // rounding can make replacements go round in a circle
	size := len(r.members) - r.given
	for visit, quiet := 0, 0; quiet < size && visit < mostSweeps*size && r.spent < limit && ctx.Err() == nil; visit++ {
		slot := r.given + visit%size
		old := r.members[slot]
		r.remove(slot, old)
		if r.members[slot] = r.best(old); r.members[slot] != old {
			quiet = 0
		}
		r.add(slot, r.members[slot])
		quiet++
	}
}
