// Package network builds the graphs on which agents live.
package network

import "slices"

// Graph is an undirected graph with no loops and no repeated edges. Its nodes
// are numbered from zero.
type Graph struct {
	nodes int
	// The neighbours of node a are targets[offsets[a]:offsets[a+1]]. A
	// complete graph stores none.
	offsets, targets []int32
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return g.nodes }

// Complete reports whether every pair of nodes is joined without the edges
// being stored. [Graph.Neighbours] must not be called on such a graph.
func (g *Graph) Complete() bool { return g.offsets == nil }

// Degree returns the number of a node's neighbours.
func (g *Graph) Degree(node int32) int {
	if g.Complete() {
		return g.nodes - 1
	}
	return len(g.Neighbours(node))
}

// Neighbours returns a view of a node's neighbours, in rising order.
func (g *Graph) Neighbours(node int32) []int32 {
	return g.targets[g.offsets[node]:g.offsets[node+1]]
}

type edge [2]int32

// join returns the graph of the edges, less loops and repeats. It does not
// depend on their order or direction.
func join(nodes int, edges []edge) *Graph {
	starts := make([]int32, nodes+1)
	for _, e := range edges {
		starts[e[0]+1]++
		starts[e[1]+1]++
	}
	for a := range nodes {
		starts[a+1] += starts[a]
	}
	targets, filled := make([]int32, 2*len(edges)), slices.Clone(starts)
	for _, e := range edges {
		for end, a := range e {
			targets[filled[a]] = e[1-end]
			filled[a]++
		}
	}
	// Lists only shrink, so they are packed in place.
	g := &Graph{nodes: nodes, offsets: make([]int32, 1, nodes+1), targets: targets[:0]}
	for a := range int32(nodes) {
		list := targets[starts[a]:starts[a+1]]
		slices.Sort(list)
		list = slices.DeleteFunc(slices.Compact(list), func(b int32) bool { return b == a })
		g.targets = append(g.targets, list...)
		g.offsets = append(g.offsets, int32(len(g.targets)))
	}
	return g
}
