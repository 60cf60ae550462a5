package design

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
)

// Without returns the sites that are not in others, in their order.
func Without(sites, others []int) []int {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(sites), func(site int) bool {
		_, found := slices.BinarySearch(others, site)
		return found
	})
}

func sum(sizes []int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// sorted returns a copy of sites in ascending order.
func sorted(sites []int) []int { return slices.Sorted(slices.Values(sites)) }

// greatestBut returns the greatest of the scores that are not at some positions.
func greatestBut(scores []float64, positions []int) float64 {
	saved := lists.Pick(scores, positions)
	for _, j := range positions {
		scores[j] = math.Inf(-1)
	}
	greatest := simd.Greatest(scores)
	for i, j := range positions {
		scores[j] = saved[i]
	}
	return greatest
}

// sampleAbove is how many of a sample lie above a cut that need only be rough.
const sampleAbove = 24

// highest returns the positions of about n of the highest scores, in ascending
// order of position. No score left out is above one returned, and none returned
// is −∞.
func highest(scores []float64, n int) []int {
	cut, _ := sampleCut(scores, n, sampleAbove)
	if math.IsInf(cut, -1) {
		return above(nil, scores, cut, 0)
	}
	return above(make([]int, 0, min(2*n, len(scores))+1), scores, cut, n)
}

// sampleCut returns a score that about n are above, or −∞ if n is all of them. It
// is the one of some rank in a sample, which spares a sort and is returned too.
func sampleCut(scores []float64, n, rank int) (cut float64, sample []float64) {
	if len(scores) == 0 {
		return math.Inf(-1), nil
	}
	rank = min(n, rank)
	sample = make([]float64, max(len(scores)*rank/n, 1))
	stream := random.New(0, "cut")
	for i := range sample {
		if sample[i] = scores[stream.IntN(len(scores))]; math.IsNaN(sample[i]) {
			sample[i] = math.Inf(-1)
		}
	}
	if n >= len(scores) {
		return math.Inf(-1), sample
	}
	return choose.Ranked(sample, len(sample)-rank), sample
}

// above returns the positions, in ascending order, of the scores above a cut and
// of the first few that tie with it. It uses the memory of room, if that will do.
func above(room []int, scores []float64, cut float64, ties int) []int {
	positions, count := room[:cap(room)], 0
	for j, score := range scores {
		if count == len(positions) {
			positions = slices.Grow(positions, count+64)
			positions = positions[:cap(positions)]
		}
		// Written so that the common case has no branch to mispredict.
		positions[count] = j
		step := 0
		if score > cut {
			step = 1
		}
		count += step
		if score == cut && ties > 0 {
			count, ties = count+1, ties-1
		}
	}
	return positions[:count]
}
