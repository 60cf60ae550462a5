package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// workPerRestart keeps an annealing or a climb brief on a large design.
const workPerRestart = 150 * exact.Millisecond

// anneal runs simulated annealing on a cluster of the members, or on all, from a
// random temperature. Temperatures are multiples of the typical loss of a swap.
func (t *swaps) anneal(ctx context.Context, typicalLoss float64, stream *random.Stream) {
	const coolest, hottest, final, mostSweeps = 0.6, 2.5, 0.4, 8
	between := func(lo, hi float64) float64 { return lo * math.Pow(hi/lo, stream.Float64()) }
	size := len(t.members)
	affordable := int(workPerRestart / (2 * t.swapWork()))
	members := t.cluster(stream.IntN(size), min(2+min(int(between(0.2, 3)*float64(size)), affordable), size))
	heat, sweeps := between(coolest, hottest), min(mostSweeps, 1+size/2)
	for sweep := range sweeps {
		t.sweep(ctx, members, typicalLoss*heat*math.Pow(final/heat, float64(sweep)/float64(sweeps)), stream)
	}
}

// sweep redraws some members in turn by slice sampling, from the law that
// favours a design in proportion to det^(1/temperature).
func (t *swaps) sweep(ctx context.Context, members []int, temperature float64, stream *random.Stream) {
	for _, i := range members {
		if ctx.Err() != nil {
			return
		}
		ratios := t.ratiosFor(i)
		level := math.Exp(temperature * math.Log(stream.Float64()))
		if simd.Greatest(ratios) < level {
			continue
		}
		drawn, seen := -1, 1 // staying put is one of the choices
		for j, ratio := range ratios {
			if ratio >= level {
				if seen++; stream.IntN(seen) == 0 {
					drawn = j
				}
			}
		}
		t.work += exact.Work(len(ratios) / 2)
		if drawn >= 0 {
			t.swap(i, drawn)
		}
	}
}

// typicalLoss returns the median loss from a member's best swap.
func (t *swaps) typicalLoss() float64 {
	losses := make([]float64, len(t.members))
	for i := range losses {
		losses[i] = -math.Log(max(simd.Greatest(t.ratiosFor(i)), 1e-300))
	}
	slices.Sort(losses)
	return losses[len(losses)/2]
}

// cluster returns n members that bear on each other, grown from a seed by the
// squares of their partial correlations.
func (t *swaps) cluster(seed, n int) []int {
	cluster, ties := []int{seed}, make([]float64, len(t.members))
	row := func(member int) int { return (len(t.given) + member) * t.width }
	for len(cluster) < n {
		last := cluster[len(cluster)-1]
		ties[last] = math.Inf(-1)
		shared := t.inverse.Row(row(last))
		for i := range ties {
			ties[i] += shared[row(i)] * shared[row(i)] / (shared[row(last)] * t.inverse.At(row(i), row(i)))
		}
		cluster = append(cluster, max(simd.ArgMax(ties), 0))
	}
	return cluster
}
