package network

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

func planEdgeList(ctx context.Context, n *sim.Network, open table.Opener) (*Plan, error) {
	if n.Columns != nil && (len(n.Columns) != 2 || n.Columns[0] == n.Columns[1]) {
		return nil, fault.New("columns", "must name two different columns")
	}
	want := n.Columns
	if want == nil {
		want = []string{"from", "to", "source", "target"} // the other usual names could well be ids
	}
	t, err := table.Open(ctx, open, *n.Edges, table.Options{Want: want, Headerless: true})
	if err != nil {
		return nil, fault.Under("edges", err)
	}
	nodes, edges, isMatrix := readAdjacency(t)
	if !isMatrix || n.Columns != nil {
		ends, err := findEnds(t, n.Columns)
		if err != nil {
			return nil, err
		}
		if nodes, edges, err = number(t, ends); err != nil {
			return nil, fault.Under("edges", err)
		}
	}
	plan, err := lazy(nil, nodes, float64(len(edges)), func() []edge { return edges })
	if err != nil {
		return nil, fault.Under("edges", err)
	}
	plan.Read = &sim.NetworkSize{Agents: nodes, Edges: len(plan.Graph().targets) / 2}
	return plan, nil
}

// readAdjacency returns the network of an adjacency matrix: a square of numbers,
// perhaps after a column of names, whose zeros lie symmetrically. Unless it holds
// only 0 and 1, its diagonal must be 0.
func readAdjacency(t *table.Table) (nodes int, edges []edge, ok bool) {
	nodes = t.Len()
	first := len(t.Names()) - nodes
	if nodes < 3 || first < 0 || first > 1 {
		return 0, nil, false
	}
	joined, weighted, looped := make([]bool, nodes*nodes), false, false
	for a := range nodes {
		entries, err := t.Numbers(first + a)
		if err != nil {
			return 0, nil, false
		}
		for b, x := range entries {
			edgeHere := x != 0 && !math.IsNaN(x)
			joined[a*nodes+b], weighted, looped = edgeHere, weighted || edgeHere && x != 1, looped || edgeHere && a == b
			if b < a && edgeHere != joined[b*nodes+a] || weighted && looped {
				return 0, nil, false
			}
			if b < a && edgeHere {
				edges = append(edges, edge{int32(a), int32(b)})
			}
		}
	}
	return nodes, edges, true
}

// readIDs returns a column's ids. In a column of numbers NA is no id, and the
// 3.0 and 1e+05 that pandas and R write are the ids 3 and 100000.
func readIDs(t *table.Table, column int) []string {
	ids := slices.Clone(t.Text(column))
	numbers, err := t.Numbers(column)
	if err != nil {
		return ids
	}
	for i, x := range numbers {
		if math.IsNaN(x) {
			ids[i] = ""
		} else if x == math.Trunc(x) && math.Abs(x) < 1<<53 && strings.ContainsAny(ids[i], ".,eE") {
			ids[i] = strconv.FormatInt(int64(x), 10)
		}
	}
	return ids
}

// number gives each id a node. Ids are taken in order, so that the graph does
// not depend on the order of the rows.
func number(t *table.Table, ends [2][]string) (nodes int, edges []edge, err error) {
	if len(ends[0]) == 0 {
		return 0, nil, fault.New("", "has no edges")
	}
	node := map[string]int32{}
	for _, ids := range ends {
		for row, id := range ids {
			if id == "" || table.IsSpreadsheetError(id) {
				return 0, nil, fault.New("", "row %d lacks one end of its edge; an agent with no neighbours is written as an edge to itself", t.Line(row))
			}
			if node[id] = 0; len(node) > MaxNodes {
				return 0, nil, fault.New("", "names more than %d agents, which is the limit", MaxNodes)
			}
		}
	}
	// Shorter ids first keeps whole numbers in their order.
	byLength := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	for i, id := range slices.SortedFunc(maps.Keys(node), byLength) {
		node[id] = int32(i)
	}
	edges = make([]edge, len(ends[0]))
	for i := range edges {
		edges[i] = edge{node[ends[0][i]], node[ends[1][i]]}
	}
	return len(node), edges, nil
}
