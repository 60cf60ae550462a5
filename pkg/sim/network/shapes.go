package network

import (
	"math"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

func planSmallWorld(s sim.SmallWorld, stream random.Stream) (*Plan, error) {
	var faults fault.List
	if checkCount(&faults, "nodes", s.Nodes) && (s.Neighbours < 2 || s.Neighbours%2 != 0 || s.Neighbours >= s.Nodes) {
		faults.Add("neighbours", "must be even, at least 2 and below nodes (%d), not %d", s.Nodes, s.Neighbours)
	}
	if !(s.Rewire >= 0 && s.Rewire <= 1) {
		faults.Add("rewire", "must be from 0 to 1, not %g", s.Rewire)
	}
	edges := float64(s.Nodes) * float64(s.Neighbours/2)
	return lazy(faults, s.Nodes, edges, func() []edge { return smallWorld(s, stream) })
}

// rewireTries bounds the search for a stranger, of which a node in a nearly
// complete graph has few or none. An edge that finds none stays where it is.
const rewireTries = 32

// smallWorld joins each node of a ring to its nearest neighbours, then moves
// the far end of some edges to a node that is not yet joined to the near end.
func smallWorld(s sim.SmallWorld, stream random.Stream) []edge {
	n, half := s.Nodes, s.Neighbours/2
	edges := make([]edge, 0, n*half) // edge a·half + d − 1 starts as (a, a + d)
	for a := range n {
		for d := 1; d <= half; d++ {
			edges = append(edges, edge{int32(a), int32((a + d) % n)})
		}
	}
	moved := map[edge]struct{}{}
	leadsTo := func(a, b int32) bool {
		if d := (int(b-a) + n) % n; d <= half && edges[int(a)*half+d-1][1] == b {
			return true
		}
		_, found := moved[edge{a, b}]
		return found
	}
	for i, e := range edges {
		if stream.Float64() >= s.Rewire {
			continue
		}
		for range rewireTries {
			if a, b := e[0], int32(stream.IntN(n)); a != b && !leadsTo(a, b) && !leadsTo(b, a) {
				edges[i][1] = b
				moved[edges[i]] = struct{}{}
				break
			}
		}
	}
	return edges
}

func planLattice(l sim.Lattice) (*Plan, error) {
	var faults fault.List
	checkCount(&faults, "rows", l.Rows)
	checkCount(&faults, "columns", l.Columns)
	if nodes := float64(l.Rows) * float64(l.Columns); len(faults) == 0 && nodes > MaxNodes {
		faults.Add("", "would have %.0f nodes; the limit is %d", nodes, MaxNodes)
	}
	offsets := [][2]int{{0, 1}, {1, 0}, {1, 1}, {1, -1}}
	switch l.Neighbours {
	case 0, 4:
		offsets = offsets[:2]
	case 8:
	default:
		faults.Add("neighbours", "must be 4 or 8, not %d", l.Neighbours)
	}
	nodes := l.Rows * l.Columns
	return lazy(faults, nodes, float64(nodes*len(offsets)), func() []edge { return lattice(l, offsets) })
}

// lattice joins each cell to those at the given (row, column) offsets.
func lattice(l sim.Lattice, offsets [][2]int) []edge {
	edges := make([]edge, 0, l.Rows*l.Columns*len(offsets))
	for a := range l.Rows * l.Columns {
		for _, offset := range offsets {
			row, column := a/l.Columns+offset[0], a%l.Columns+offset[1]
			if l.Wrap {
				row, column = row%l.Rows, (column+l.Columns)%l.Columns
			}
			if row < l.Rows && column >= 0 && column < l.Columns {
				edges = append(edges, edge{int32(a), int32(row*l.Columns + column)})
			}
		}
	}
	return edges
}

func planRandom(r sim.Random, stream random.Stream) (*Plan, error) {
	var faults fault.List
	if checkCount(&faults, "nodes", r.Nodes) && !(r.Neighbours > 0 && r.Neighbours <= float64(r.Nodes-1)) {
		faults.Add("neighbours", "must be above 0 and below nodes (%d), not %g", r.Nodes, r.Neighbours)
	}
	return lazy(faults, r.Nodes, float64(r.Nodes)*r.Neighbours/2, func() []edge { return erdosRenyi(r, stream) })
}

// erdosRenyi walks the pairs b < a in order, and jumps geometric gaps from one
// edge to the next, so that its cost follows the edges and not the pairs.
func erdosRenyi(r sim.Random, stream random.Stream) []edge {
	var edges []edge
	logMiss := math.Log1p(-r.Neighbours / float64(r.Nodes-1))
	b := -1.0
	for a := 1; a < r.Nodes; {
		b += 1 + math.Floor(math.Log(stream.Float64())/logMiss)
		for ; a < r.Nodes && b >= float64(a); a++ {
			b -= float64(a)
		}
		if a < r.Nodes {
			edges = append(edges, edge{int32(a), int32(b)})
		}
	}
	return edges
}
