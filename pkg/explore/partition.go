package explore

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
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
	entries := make([]choose.Entry, points.Rows)
	for node := 1; node < leaves; node++ {
		p.halve(node, points, weights, entries[:len(p.members[node])])
	}
	return p
}

// halve shares a node's members between its halves. entries is scratch space for them.
func (p *partition) halve(node int, points rows.Matrix, weights []float64, entries []choose.Entry) {
	members := p.members[node]
	if p.cuts[node] = math.Inf(1); len(members) < 2 {
		p.members[2*node], p.weights[2*node] = members, p.weights[node]
		return
	}
	axis := widest(points, weights, members)
	for k, i := range members {
		entries[k] = choose.Entry{Key: points.At(i, axis), Row: int32(i)}
	}
	split, before := choose.QuickselectWeight(entries, weights, p.weights[node]/2), 0.0
	for _, e := range entries[:split] {
		before += weights[e.Row]
	}
	if 2*before+weights[entries[split].Row] < p.weights[node] { // the median goes to the lighter side
		split++
	}
	split = min(max(split, 1), len(members)-1)
	below, above := math.Inf(-1), math.Inf(1)
	for k, e := range entries {
		if members[k] = int(e.Row); k < split {
			below, p.weights[2*node] = max(below, e.Key), p.weights[2*node]+weights[e.Row]
		} else {
			above, p.weights[2*node+1] = min(above, e.Key), p.weights[2*node+1]+weights[e.Row]
		}
	}
	p.axes[node], p.cuts[node] = axis, (below+above)/2
	p.members[2*node], p.members[2*node+1] = members[:split], members[split:]
}

// widest returns the coordinate in which some points have the greatest variance.
func widest(points rows.Matrix, weights []float64, members []int) (axis int) {
	greatest := 0.0
	for j := range points.Cols {
		var total, sum, squares float64
		origin := points.At(members[0], j)
		for _, i := range members {
			x := points.At(i, j) - origin
			total, sum, squares = total+weights[i], sum+weights[i]*x, squares+weights[i]*x*x
		}
		if spread := squares - sum*sum/total; spread > greatest {
			axis, greatest = j, spread
		}
	}
	return axis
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
