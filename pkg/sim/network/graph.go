// Package network builds the graphs on which agents live.
package network

import (
	"errors"
	"math"
	"reflect"
	"slices"
)

// Graph is a graph with no loops and no repeated edges. Its nodes are numbered
// from zero.
type Graph struct {
	nodes int
	// in lists each node's neighbours, and out the nodes that it is a neighbour
	// of. They are the same unless the graph is directed, and empty if it is complete.
	in, out adjacency
	// scale turns a weight into the user's units, by division.
	scale float64
}

// adjacency has the list of node a at offsets[a]:offsets[a+1].
type adjacency struct {
	offsets, nodes []int32
	weights        []int64 // nil if all are 1
}

// Weights has those of some edges, or is nil if all are 1. They are whole numbers,
// so that their sums do not depend on the order of adding; see [Graph.Real].
type Weights []int64

// Of returns the weight of edge i.
func (w Weights) Of(i int) int64 {
	if w == nil {
		return 1
	}
	return w[i]
}

// of returns two slices, as a struct of them would be copied through memory in the hottest loops.
func (l *adjacency) of(node int32) ([]int32, Weights) {
	lo, hi := l.offsets[node], l.offsets[node+1]
	if l.weights == nil {
		return l.nodes[lo:hi], nil
	}
	return l.nodes[lo:hi], l.weights[lo:hi]
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return g.nodes }

// Complete reports whether every pair of nodes is joined without the edges
// being stored. Such a graph has no lists of edges to ask for.
func (g *Graph) Complete() bool { return g.in.offsets == nil }

// Weighted reports whether the edges have weights.
func (g *Graph) Weighted() bool { return g.in.weights != nil }

// Real returns a weight, or a sum of weights, in the user's units.
func (g *Graph) Real(weight int64) float64 { return float64(weight) / g.scale }

// Degree returns the total weight of the edges to a node.
func (g *Graph) Degree(node int32) (total int64) {
	if g.Complete() {
		return int64(g.nodes - 1)
	}
	ends, weights := g.In(node)
	if weights == nil {
		return int64(len(ends))
	}
	for _, w := range weights {
		total += w
	}
	return total
}

// Neighbours returns a view of a node's neighbours, in rising order.
func (g *Graph) Neighbours(node int32) []int32 {
	nodes, _ := g.In(node)
	return nodes
}

// In returns the edges from a node's neighbours.
func (g *Graph) In(node int32) ([]int32, Weights) { return g.in.of(node) }

// Out returns the edges to the nodes that have this one as a neighbour.
func (g *Graph) Out(node int32) ([]int32, Weights) { return g.out.of(node) }

// An edge leads from its first end to its second.
type edge [2]int32

// join returns the undirected graph of the edges, less loops and repeats. It
// does not depend on their order or direction.
func join(nodes int, edges []edge) *Graph {
	both := group(nodes, edges, nil, 0, 1)
	return &Graph{nodes: nodes, in: both, out: both, scale: 1}
}

// joinWeighted is [join] for edges that may have weights and a direction. The
// weights of a repeated edge add up, unless the rows of an undirected graph
// list every edge both ways alike. If they list only some both ways, it is
// unclear which is meant.
func joinWeighted(nodes int, edges []edge, given []float64, directed bool) (*Graph, error) {
	if given == nil && !directed {
		return join(nodes, edges), nil
	}
	weights, scale := wholeNumbers(given)
	g := &Graph{nodes: nodes, in: group(nodes, edges, weights, 1), out: group(nodes, edges, weights, 0), scale: scale}
	if !directed && !reflect.DeepEqual(g.in, g.out) {
		both := group(nodes, edges, weights, 0, 1)
		if len(both.nodes) < 2*len(g.in.nodes) {
			return nil, errors.New("some pairs are listed both ways round, but not all with one weight; set directed: true, or list each pair one way")
		}
		g.in, g.out = both, both
	}
	return g, nil
}

// wholeNumbers returns weights in the largest power of ten that leaves them
// whole, or else rounded to 11 digits of the greatest. Any sum then fits an int64.
func wholeNumbers(given []float64) (whole []int64, scale float64) {
	if given == nil {
		return nil, 1
	}
	const digits = 11
	exponent := digits - int(math.Ceil(math.Log10(max(slices.Max(given), 1e-200))))
	for _, w := range given {
		whole = append(whole, int64(math.Round(w*math.Pow10(exponent))))
	}
	for ; exponent > 0 && !slices.ContainsFunc(whole, func(w int64) bool { return w%10 != 0 }); exponent-- {
		for i := range whole {
			whole[i] /= 10
		}
	}
	return whole, math.Pow10(exponent)
}

// group lists each edge under the given ends, without loops, edges of no weight
// and repeats.
func group(nodes int, edges []edge, weights []int64, ends ...int) adjacency {
	starts := make([]int32, nodes+1)
	for _, e := range edges {
		for _, end := range ends {
			starts[e[end]+1]++
		}
	}
	for a := range nodes {
		starts[a+1] += starts[a]
	}
	// An entry has the other end in its high half and the edge in its low one.
	entries, filled := make([]uint64, len(ends)*len(edges)), slices.Clone(starts)
	for i, e := range edges {
		for _, end := range ends {
			entries[filled[e[end]]] = uint64(e[1-end])<<32 | uint64(i)
			filled[e[end]]++
		}
	}
	l := adjacency{offsets: make([]int32, 1, nodes+1), nodes: make([]int32, 0, len(entries))}
	if weights != nil {
		l.weights = make([]int64, 0, len(entries))
	}
	for a := range int32(nodes) {
		list, last := entries[starts[a]:starts[a+1]], int32(-1)
		slices.Sort(list)
		for _, entry := range list {
			b, i := int32(entry>>32), uint32(entry)
			if b == a || weights != nil && weights[i] == 0 {
				continue
			}
			if b != last {
				l.nodes, last = append(l.nodes, b), b
			}
			if weights != nil {
				l.weights = l.weights[:len(l.nodes)]
				l.weights[len(l.nodes)-1] += weights[i]
			}
		}
		l.offsets = append(l.offsets, int32(len(l.nodes)))
	}
	return l
}
