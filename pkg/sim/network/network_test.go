package network_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/network"
)

func plan(t testing.TB, spec string) (*network.Plan, error) {
	t.Helper()
	var n sim.Network
	if err := strict.Decode([]byte(spec), &n); err != nil {
		t.Fatal(err)
	}
	return network.New(t.Context(), &n, nil)
}

// build returns a network's lists of neighbours, checked to be a simple
// undirected graph, and its number of edges.
func build(t *testing.T, spec string) (lists [][]int32, edges int) {
	t.Helper()
	p, err := plan(t, spec)
	if err != nil {
		t.Fatalf("%s: %v", spec, err)
	}
	g := p.Graph()
	for a := range int32(g.Nodes()) {
		list := g.Neighbours(a)
		for i, b := range list {
			if b == a || i > 0 && list[i-1] >= b || !slices.Contains(g.Neighbours(b), a) {
				t.Fatalf("%s: node %d has neighbours %v", spec, a, list)
			}
		}
		lists, edges = append(lists, list), edges+int(g.Degree(a))
	}
	return lists, edges / 2
}

func TestEdgeCounts(t *testing.T) {
	for spec, want := range map[string]int{
		"small_world: {nodes: 200, neighbours: 10, rewire: 0.1}":    1000,
		"small_world: {nodes: 50, neighbours: 6, rewire: 1}":        150,
		"small_world: {nodes: 7, neighbours: 6, rewire: 1}":         21,
		"lattice: {rows: 3, columns: 4}":                            17,
		"lattice: {rows: 3, columns: 4, wrap: true}":                24,
		"lattice: {rows: 3, columns: 4, neighbours: 8}":             29,
		"lattice: {rows: 3, columns: 4, neighbours: 8, wrap: true}": 48,
		"lattice: {rows: 1, columns: 5, wrap: true}":                5,
		"random: {nodes: 9, neighbours: 8}":                         36,
		"random: {nodes: 9, neighbours: 1e-300}":                    0,
	} {
		if _, got := build(t, spec); got != want {
			t.Errorf("%s has %d edges, want %d", spec, got, want)
		}
	}
}

func TestSmallWorldMovesItsShareOfEdges(t *testing.T) {
	const n = 5000
	lists, edges := build(t, "small_world: {nodes: 5000, neighbours: 4, rewire: 0.2}")
	far := 0
	for a, list := range lists {
		for _, b := range list {
			if d := int(b) - a; min(d, n-d) > 2 {
				far++
			}
		}
	}
	testkit.Near(t, "the share of edges moved", float64(far)/float64(edges), 0.2, 0.015)
}

func TestRandomJoinsEveryPairAlike(t *testing.T) {
	const draws = 2000
	var joined [5][5]float64
	for seed := range draws {
		lists, _ := build(t, fmt.Sprintf("{random: {nodes: 5, neighbours: 1.2}, seed: %d}", seed))
		for a, list := range lists {
			for _, b := range list {
				joined[a][b] += 1.0 / draws
			}
		}
	}
	for a := range joined {
		for b, share := range joined[a][:a] {
			testkit.Near(t, fmt.Sprintf("the share of graphs that join %d and %d", a, b), share, 0.3, 0.04)
		}
	}
}

func TestEdgeListsAsPeopleWriteThem(t *testing.T) {
	want := [][]int32{{1, 2}, {0}, {0, 3}, {2}}
	for _, c := range []struct{ csv, columns string }{
		{"from,to\n3,10\n3,25\n25,400\n", "null"},
		{"3,10\n3,25\n25,400\n", "null"},
		{"400,25,1.5\n10,3,2\n3,10,2\n3,3,9\n25,3,1\n3,25,1\n", "null"},
		{"from,to\n3.0,1e+01\n3,25\n25.0,400\n", "null"},
		{"i,j\n3,10\n3,25\n25,400\n", "null"},
		{"row,source,target\n1,3,10\n2,3,25\n3,25,400\n", "null"},
		{"ann,bob\nann,cat\ncat,dan\n", "null"},
		{"from,to\nann,bob\nann,cat\ncat,dan\n", "null"},
		{"day,who,whom\nmon,ann,bob\nmon,ann,cat\ntue,cat,dan\n", "[who, whom]"},
		{"mon,ann,bob\nmon,ann,cat\ntue,cat,dan\n", "[2, 3]"},
		{"t,i,j\n7,3,10\n7,3,25\n8,25,400\n", "null"},
		{"t,i,j\n7,3,10\n7,3,25\n8,25,400\n", "[2, 3]"},
		{"onset,terminus,tail,head\n1,3,3,10\n3,4,3,25\n4,9,25,400\n", "null"},
		{"a,b,weight\n3,10,3\n3,25,10\n25,400,1\n", "null"},
		{"3 10 1\n3 25 1\n25 400 1\n", "null"},
		{"ann,bob,3\nann,cat,1\ncat,dan,2\n", "null"},
		{"% undirected\n% 3 4 4\n3 10 \n3 25 \n25 400 \n", "null"},
		{"3 10 {}\n3 25 {'weight': 2}\n25 400 {}\n", "null"},
		{"3 10 {'w': 1, 'd': 2}\n3 25 {'w': 2, 'd': 2}\n25 400 {'w': 2, 'd': 3}\n", "null"},
		{"(0, 0) (0, 1) {}\n(0, 0) (1, 0) {}\n(1, 0) (1, 1) {}\n", "null"},
		{"(0, 0) (0, 1)\n(0, 0) (1, 0)\n(1, 0) (1, 1)\n", "null"},
		{"# tags\nfrom to\n#a #b\ncc #a\ncc dd\n", "null"},
		{"#from to\nann bob\nann cat\ncat dan\n", "null"},
		{"0,1,1,0\n1,0,0,0\n1,0,0,1\n0,0,1,0\n", "null"},
		{"who,a,b,c,d\na,0,2.5,1,0\nb,2.5,0,0,0\nc,1,0,0,7\nd,0,0,7,0\n", "null"},
		{",a,b,c,d\na,1,1,1,0\nb,1,1,0,0\nc,1,0,1,1\nd,0,0,1,1\n", "null"},
		{"7,3,10\n7,3,25\n8,25,400\n", "[2, 3]"},
	} {
		got, _ := build(t, fmt.Sprintf("{edges: {csv: %q}, columns: %s}", c.csv, c.columns))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, want %v", c.csv, got, want)
		}
	}
}

func TestWhatWasReadCountsEachAgentAndEdgeOnce(t *testing.T) {
	p := testkit.Must(plan(t, `edges: {csv: "1,2\n2,1\n2,3\n9,9\n"}`))
	if want := (sim.NetworkSize{Agents: 4, Edges: 2}); *p.Read != want {
		t.Errorf("got %+v, want %+v", *p.Read, want)
	}
}

func TestWorkplaceContacts(t *testing.T) {
	data := testkit.Data(t, "workplace_contacts.csv")
	if lists, edges := build(t, fmt.Sprintf("edges: {csv: %q}", data)); len(lists) != 211 || edges != 932 {
		t.Errorf("got %d people and %d contacts, want 211 and 932", len(lists), edges)
	}
}

func TestFaults(t *testing.T) {
	for spec, want := range map[string]string{
		"seed: 1": "needs exactly one",
		"{complete: {nodes: 2}, random: {nodes: 2}}":                      "needs exactly one",
		"complete: {nodes: 2e6}":                                          "complete.nodes: must be from 1 to 1000000",
		"{complete: {nodes: 2}, columns: [a, b]}":                         "columns: goes with edges only",
		"small_world: {nodes: 9, neighbours: 3, rewire: 2}":               "not 3\nsmall_world.rewire: must be from 0 to 1",
		"small_world: {nodes: 1e6, neighbours: 1000}":                     "small_world: would have 500000000 edges",
		"lattice: {rows: 1e6, columns: 1e6}":                              "lattice: would have 1000000000000 nodes",
		"lattice: {rows: 2, columns: 2, neighbours: 6}":                   "lattice.neighbours: must be 4 or 8",
		"random: {nodes: 5}":                                              "random.neighbours: must be above 0",
		`edges: {csv: "from\n1\n"}`:                                       "edges: needs two columns",
		`edges: {csv: "from,to\n1,2\n3,\n"}`:                              "edges: row 3 lacks one end",
		`edges: {csv: "from,to\n1,2\nNA,3\n"}`:                            "edges: row 3 lacks one end",
		`edges: {csv: "from,to\nann,bob\nbob,#N/A\n"}`:                    "edges: row 3 lacks one end",
		`edges: {csv: "who,whom\nann,bob\n"}`:                             "could be a header or an edge",
		`edges: {csv: "n,a,b\n1,5,6\n2,6,7\n3,7,9\n"}`:                    "columns: is needed",
		`edges: {csv: "20 1 2 A A\n20 1 3 A B\n40 2 3 A B\n"}`:            "columns: is needed",
		`edges: {csv: "1 1 2\n2 1 3\n2 2 3\n3 3 4\n"}`:                    "columns: is needed",
		`edges: {csv: "Ann Lee Bo Ray\nAnn Lee Cy Fox\nBo Ray Cy Fox\n"}`: "holds a space",
		`edges: {csv: "10 1 0.5\n20 2 0.7\n20 3 0.1\n30 1 0.3\n"}`:        "columns: is needed",
		`edges: {csv: "0,0.5,0.2\n0.3,0,0\n0.1,0.2,0\n"}`:                 "must be symmetric",
		`edges: {csv: "0,1,1\n0,0,1\n1,0,0\n"}`:                           "must be symmetric",
		`edges: {csv: "from,to,source,target\n1,2,3,4\n2,3,4,5\n"}`:       "columns: is needed",
		`edges: {csv: "from to\nann bob\n#cy ann\n"}`:                     "row 3, column 1: \"#cy\" could be a cell",
		`edges: {csv: "#cy ann\nann bob\nbob dan\n"}`:                     "row 1, column 1: \"#cy\" could be a cell",
		`edges: {csv: "go to\nfar from\nfrom to\nto be\n"}`:               "could be a title or data",
		`edges: {csv: "%%MatrixMarket matrix\n3 3 2\n2 1\n3 1\n"}`:        "Matrix Market format",
		`edges: {csv: "*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n"}`:            "Pajek format",
		`{edges: {csv: "a,b\n1,2\n"}, columns: [a, nobody]}`:              "columns[1]: ",
	} {
		if _, err := plan(t, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func BenchmarkLargestSmallWorld(b *testing.B) {
	for b.Loop() {
		p, _ := plan(b, "small_world: {nodes: 1e6, neighbours: 20, rewire: 0.1}")
		p.Graph()
	}
}

func ExampleNew() {
	plan, _ := network.New(context.Background(), &sim.Network{Lattice: &sim.Lattice{Rows: 3, Columns: 3}}, nil)
	fmt.Println(plan.Graph().Neighbours(4))
	// Output: [1 3 5 7]
}
