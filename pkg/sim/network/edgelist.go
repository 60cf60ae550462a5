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

// usualColumns are the headers by which graph tools name an edge's ends.
var usualColumns = [][]string{{"from", "to"}, {"source", "target"}}

func planEdgeList(ctx context.Context, n *sim.Network, open table.Opener) (*Plan, error) {
	if n.Columns != nil && (len(n.Columns) != 2 || n.Columns[0] == n.Columns[1]) {
		return nil, fault.New("columns", "must name two different columns")
	}
	want := n.Columns
	if want == nil {
		want = slices.Concat(usualColumns...)
	}
	t, err := table.Open(ctx, open, *n.Edges, table.Options{Want: want, Headerless: true})
	if err != nil {
		return nil, fault.Under("edges", err)
	}
	ends, err := findEnds(t, n.Columns)
	if err != nil {
		return nil, err
	}
	nodes, edges, err := number(t, ends)
	if err != nil {
		return nil, fault.Under("edges", err)
	}
	plan, err := lazy(nil, nodes, float64(len(edges)), func() []edge { return edges })
	return plan, fault.Under("edges", err)
}

// findEnds returns the two columns of ids. If what the table took for its
// header is an edge, that edge comes last.
func findEnds(t *table.Table, columns []string) (ends [2][]string, err error) {
	names := t.Names()
	if len(names) < 2 {
		return ends, fault.New("edges", "needs two columns, one for each end of an edge")
	}
	for _, usual := range usualColumns {
		if columns == nil && t.Has(usual[0]) && t.Has(usual[1]) {
			columns = usual
		}
	}
	if columns == nil {
		return firstTwo(t)
	}
	var faults fault.List
	for end, name := range columns {
		j, err := t.Find(name)
		if position, _ := strconv.Atoi(name); err == nil {
			ends[end] = readIDs(t, j)
		} else if position >= 1 && position <= len(names) {
			ends[end] = append(readIDs(t, position-1), names[position-1])
		} else {
			faults.Nest(fault.Index("columns", end), err)
		}
	}
	if len(faults) == 0 && len(ends[0]) != len(ends[1]) {
		faults.Add("columns", "must be two names, or two positions in a table with no header")
	}
	return ends, faults.Err()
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

// firstTwo takes the first two columns. Where ids are text, a first row of
// text may be a header or an edge: it is an edge if it names an agent that
// other rows name too, and otherwise only the user can say.
func firstTwo(t *table.Table) ([2][]string, error) {
	first := t.Names()[:2]
	ends := [2][]string{readIDs(t, 0), readIDs(t, 1)}
	if !t.HasHeader() {
		return ends, nil
	}
	known := func(id string) bool { return slices.Contains(ends[0], id) || slices.Contains(ends[1], id) }
	isText := func(id string) bool { _, ok := table.ParseNumber(id); return !ok && id != "" }
	switch {
	case slices.ContainsFunc(first, known):
		return [2][]string{append(ends[0], first[0]), append(ends[1], first[1])}, nil
	case slices.ContainsFunc(ends[0], isText) || slices.ContainsFunc(ends[1], isText):
		return ends, fault.New("columns", "is needed, as the first row of edges could be a header or an edge: "+
			"write [%q, %q] for a header, or [1, 2] for an edge", first[0], first[1])
	case len(t.Names()) > 2 && countsRows(ends[0]):
		return ends, fault.New("columns", "is needed, as the first column of edges may only number the rows: "+
			"name two of %q", t.Names())
	}
	return ends, nil
}

// countsRows reports whether cells run 0, 1, 2… or 1, 2, 3…, as the index does
// that pandas and R write.
func countsRows(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) && cell != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(cells) > 2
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
			if id == "" {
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
