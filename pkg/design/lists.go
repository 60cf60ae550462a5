package design

import (
	"math"
	"slices"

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
