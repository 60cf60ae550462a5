package choose

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/random"
)

// Picker picks indices in proportion to weights, in constant time on average,
// by the guide table of Chen and Asau (1974).
type Picker struct {
	cumulative []float64 // ends in 1
	guide      []int32   // the first index whose cumulative weight reaches i/n
}

// NewPicker takes weights that are not negative, and not all 0.
func NewPicker(weights []float64) Picker {
	n := len(weights)
	p := Picker{make([]float64, n), make([]int32, n+1)}
	total := 0.0
	for i, w := range weights {
		total += w
		p.cumulative[i] = total
	}
	// Two passes with no branch on the weights: mark where each index falls, and fill the gaps.
	for i := range p.guide {
		p.guide[i] = int32(n)
	}
	for i := n - 1; i >= 0; i-- {
		p.cumulative[i] /= total
		p.guide[int(p.cumulative[i]*float64(n))] = int32(i)
	}
	for i, next := n, int32(n); i >= 0; i-- {
		next = min(next, p.guide[i])
		p.guide[i] = next
	}
	return p
}

// Pick returns the index that a number u, above 0 and up to 1, falls on.
func (p Picker) Pick(u float64) int {
	i := int(p.guide[int(u*float64(len(p.cumulative)))])
	for p.cumulative[i] < u {
		i++
	}
	return i
}

// KMeansPlusPlus picks k points as centres, or fewer if no more differ. Each is
// drawn in proportion to its squared distance from the nearest centre so far
// (Arthur and Vassilvitskii 2007).
//
// nearest holds those distances, which start large and equal if there is no
// centre yet. add takes each new centre, and must lower nearest to suit it.
func KMeansPlusPlus(nearest []float64, k int, stream *random.Stream, add func(centre int)) {
	cumulative := make([]float64, len(nearest))
	for ; k > 0 && floats.Sum(nearest) > 0; k-- {
		floats.CumSum(cumulative, nearest)
		centre, _ := slices.BinarySearch(cumulative, stream.Float64()*cumulative[len(cumulative)-1])
		add(centre)
	}
}
