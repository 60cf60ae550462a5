package explore

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// partition halves weighted points again and again, each time across the
// coordinate in which they spread most. Node 1 is all of them, and node k has the
// halves 2k and 2k + 1. The leaves are boxes of about equal weight.
type partition struct {
	// members lists the points of each node, and weights their total.
	members [][]int
	weights []float64
	// The first half of node k has the points with coordinate axes[k] below cuts[k].
	axes []int
	cuts []float64
}

func newPartition(points rows.Matrix, weights []float64, depth int) *partition {
	leaves := 1 << depth
	p := &partition{make([][]int, 2*leaves), make([]float64, 2*leaves), make([]int, leaves), make([]float64, leaves)}
	p.members[1], p.weights[1] = lists.UpTo(points.Rows), floats.Sum(weights)
	for node := 1; node < leaves; node++ {
		members := p.members[node]
		if p.cuts[node] = math.Inf(1); len(members) < 2 {
			p.members[2*node], p.weights[2*node] = members, p.weights[node]
			continue
		}
		axis := widest(points.Pick(members), lists.Pick(weights, members))
		at := func(i int) float64 { return points.Data[i*points.Cols+axis] }
		slices.SortFunc(members, func(a, b int) int { return cmp.Compare(at(a), at(b)) })
		first, split := weights[members[0]], 1
		for ; split < len(members)-1 && 2*first+weights[members[split]] < p.weights[node]; split++ {
			first += weights[members[split]]
		}
		p.axes[node], p.cuts[node] = axis, (at(members[split-1])+at(members[split]))/2
		p.members[2*node], p.members[2*node+1] = members[:split], members[split:]
		p.weights[2*node], p.weights[2*node+1] = first, floats.Sum(lists.Pick(weights, members[split:]))
	}
	return p
}

// widest returns the coordinate with the greatest variance.
func widest(points rows.Matrix, weights []float64) int {
	variances := make([]float64, points.Cols)
	for j := range variances {
		variances[j] = stat.PopVariance(points.Column(j), weights)
	}
	return floats.MaxIdx(variances)
}

// leaves is the number of leaves, and also the node of the first.
func (p *partition) leaves() int { return len(p.axes) }

// count returns how many of some other points lie in each node.
func (p *partition) count(points rows.Matrix) []float64 {
	counts := make([]float64, len(p.members))
	for i := range points.Rows {
		node := 1
		for node < p.leaves() {
			counts[node]++
			if points.At(i, p.axes[node]) >= p.cuts[node] {
				node = 2*node + 1
			} else {
				node *= 2
			}
		}
		counts[node]++
	}
	return counts
}
