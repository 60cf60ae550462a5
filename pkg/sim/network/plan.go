package network

import (
	"context"
	"sync"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The largest network. A complete one stores no edges, so only its nodes count.
const (
	MaxNodes = 1_000_000
	MaxEdges = 10_000_000
)

// Plan is a network that has been checked but perhaps not yet built, as a spec
// is checked at submission, where a large graph would be wasted.
type Plan struct {
	Nodes int
	// Edges is about how many edges the graph stores.
	Edges int
	// Read is the exact size of a network that was read from a table, and else nil.
	Read *sim.NetworkSize
	// IDs has the id of each node of such a network, if it has ids.
	IDs []string
	// Graph builds the graph on its first call.
	Graph func() *Graph
}

// New checks a network, and reads its table if it has one. A list of edges
// also gets a node for each of the other ids.
func New(ctx context.Context, n *sim.Network, open table.Opener, others ...string) (*Plan, error) {
	if n == nil || shapes(n) != 1 {
		return nil, fault.New("", "needs exactly one of small_world, complete, lattice, random and edges")
	}
	var (
		faults fault.List
		plan   *Plan
		err    error
		stream = random.New(n.Seed, "network")
	)
	switch {
	case n.SmallWorld != nil:
		plan, err = planSmallWorld(*n.SmallWorld, stream)
		faults.Nest("small_world", err)
	case n.Complete != nil:
		plan, err = planComplete(n.Complete.Nodes)
		faults.Nest("complete", err)
	case n.Lattice != nil:
		plan, err = planLattice(*n.Lattice)
		faults.Nest("lattice", err)
	case n.Random != nil:
		plan, err = planRandom(*n.Random, stream)
		faults.Nest("random", err)
	default:
		return planEdgeList(ctx, n, open, others)
	}
	for i, given := range []bool{n.Columns != nil, n.Weight != "", n.Directed} {
		if given {
			faults.Add([]string{"columns", "weight", "directed"}[i], "goes with edges only")
		}
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return plan, nil
}

func shapes(n *sim.Network) (count int) {
	for _, set := range []bool{n.SmallWorld != nil, n.Complete != nil, n.Lattice != nil, n.Random != nil, n.Edges != nil} {
		if set {
			count++
		}
	}
	return count
}

// lazy returns the plan of a graph whose edges list gives, unless it has faults
// or is too large.
func lazy(faults fault.List, nodes int, edges float64, list func() []edge) (*Plan, error) {
	if len(faults) > 0 {
		return nil, faults
	}
	if edges > MaxEdges {
		return nil, fault.New("", "would have %.0f edges; the limit is %d", edges, MaxEdges)
	}
	return &Plan{Nodes: nodes, Edges: int(edges), Graph: sync.OnceValue(func() *Graph { return join(nodes, list()) })}, nil
}

func checkCount(faults *fault.List, field string, count int) bool {
	ok := count >= 1 && count <= MaxNodes
	if !ok {
		faults.Add(field, "must be from 1 to %d, not %d", MaxNodes, count)
	}
	return ok
}

func planComplete(nodes int) (*Plan, error) {
	var faults fault.List
	checkCount(&faults, "nodes", nodes)
	return &Plan{Nodes: nodes, Graph: func() *Graph { return &Graph{nodes: nodes, scale: 1} }}, faults.Err()
}
