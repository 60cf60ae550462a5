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

func planEdgeList(ctx context.Context, n *sim.Network, open table.Opener, others []string) (*Plan, error) {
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
	list, isMatrix := readAdjacency(t, n.Directed)
	if !isMatrix || n.Columns != nil {
		if list, err = readList(t, n, others); err != nil {
			return nil, err
		}
	} else if n.Weight != "" && n.Weight != matrixWeight {
		return nil, fault.New("weight", "must be %s, as edges is an adjacency matrix", matrixWeight)
	}
	if len(list.edges) > MaxEdges {
		return nil, fault.New("edges", "has %d edges; the limit is %d", len(list.edges), MaxEdges)
	}
	read := &sim.NetworkSize{Agents: list.nodes, Directed: n.Directed, Weight: n.Weight}
	if n.Weight == "" {
		read.UnusedWeight, list.weights = list.weightName, nil
	} else if i := slices.IndexFunc(list.weights, math.IsNaN); i >= 0 {
		return nil, fault.New("weight", "is missing for edge %d; give it one, or remove its row", i+1)
	} else if i := slices.IndexFunc(list.weights, func(w float64) bool { return w < 0 || math.IsInf(w, 1) }); i >= 0 {
		return nil, fault.New("weight", "must be a finite number of 0 or more, and edge %d has %v", i+1, list.weights[i])
	}
	g, err := joinWeighted(list.nodes, list.edges, list.weights, n.Directed)
	if err != nil {
		return nil, fault.Under("weight", err)
	}
	if read.Edges = len(g.in.nodes); !n.Directed {
		read.Edges /= 2
	}
	return &Plan{Nodes: list.nodes, Edges: read.Edges, Read: read, IDs: list.ids, Graph: func() *Graph { return g }}, nil
}

// edgeList is what a table says of a network.
type edgeList struct {
	nodes int
	ids   []string
	edges []edge
	// weights may be nil unless the spec asks for them. weightName is what it
	// would ask for, if the table seems to have any.
	weights    []float64
	weightName string
}

func readList(t *table.Table, n *sim.Network, others []string) (list edgeList, err error) {
	ends, err := findEnds(t, n.Columns, n.Weight)
	if err != nil {
		return list, err
	}
	if list.ids, list.edges, err = number(t, ends, others); err != nil {
		return list, fault.Under("edges", err)
	}
	if list.nodes = len(list.ids); n.Weight == "" {
		list.weightName = possibleWeight(t, ends)
		return list, nil
	}
	list.weights, err = readWeights(t, n.Weight, len(list.edges))
	return list, fault.Under("weight", err)
}

// matrixWeight names the weights of an adjacency matrix.
const matrixWeight = "entries"

// readAdjacency returns the network of an adjacency matrix: a square of numbers,
// perhaps after a column of names. Row a, column b is the edge from a to b. Its
// zeros must lie symmetrically unless it is directed, and its diagonal must be
// 0 unless it holds only 0 and 1.
func readAdjacency(t *table.Table, directed bool) (list edgeList, ok bool) {
	nodes := t.Len()
	first := len(t.Names()) - nodes
	if nodes < 3 || first < 0 || first > 1 {
		return list, false
	}
	joined, looped := make([]bool, nodes*nodes), false
	for b := range nodes {
		entries, err := t.Numbers(first + b)
		if err != nil {
			return list, false
		}
		for a, x := range entries {
			here := x != 0 && !math.IsNaN(x)
			if joined[a*nodes+b], looped = here, looped || here && a == b; here {
				list.edges, list.weights = append(list.edges, edge{int32(a), int32(b)}), append(list.weights, x)
			}
			if here && x != 1 {
				list.weightName = matrixWeight
			}
			if a < b && !directed && here != joined[b*nodes+a] || looped && list.weightName != "" {
				return list, false
			}
		}
	}
	if list.nodes = nodes; first == 1 {
		list.ids = IDs(t, 0)
	} else if t.HasHeader() {
		list.ids = t.Names()
	}
	return list, true
}

// IDs returns a column's ids. In a column of numbers NA is no id, and the
// 3.0 and 1e+05 that pandas and R write are the ids 3 and 100000.
func IDs(t *table.Table, column int) []string {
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

// CompareIDs puts shorter ids first, which keeps whole numbers in their order.
func CompareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// number gives each id a node. Ids are taken in order, so that the graph does
// not depend on the order of the rows.
func number(t *table.Table, ends [2][]string, others []string) (ids []string, edges []edge, err error) {
	if len(ends[0]) == 0 {
		return nil, nil, fault.New("", "has no edges")
	}
	node := map[string]int32{}
	for _, ids := range ends {
		for row, id := range ids {
			if id == "" || table.IsSpreadsheetError(id) {
				return nil, nil, fault.New("", "row %d lacks one end of its edge; an agent with no neighbours is written as an edge to itself", t.Line(row))
			}
			if node[id] = 0; len(node) > MaxNodes {
				return nil, nil, fault.New("", "names more than %d agents, which is the limit", MaxNodes)
			}
		}
	}
	for _, id := range others {
		node[id] = 0
	}
	ids = slices.SortedFunc(maps.Keys(node), CompareIDs)
	for i, id := range ids {
		node[id] = int32(i)
	}
	edges = make([]edge, len(ends[0]))
	for i := range edges {
		edges[i] = edge{node[ends[0][i]], node[ends[1][i]]}
	}
	return ids, edges, nil
}
