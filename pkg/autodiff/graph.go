package autodiff

import (
	"maps"
	"math"
	"slices"
)

// Node is an expression within a [Graph]. Equal expressions are the same node,
// and a node's arguments are always lower than the node.
type Node int32

// Zero and One are those constants in every graph.
const (
	Zero Node = iota
	One
)

type node struct {
	// detail is a constant's bits, or the position of an input's name or of
	// a foreign function.
	detail uint64
	args   [3]Node
	op     Op
}

// Graph holds expressions. It only grows, and is not safe for concurrent use;
// the programs compiled from it are.
type Graph struct {
	nodes     []node
	index     map[node]Node
	names     []string
	functions []foreign
}

// foreign is a function that Go computes. If it follows a curve, that is set.
type foreign struct {
	call  func(a, b, c float64) float64
	curve *Curve
}

// NewGraph returns a graph that holds only [Zero] and [One].
func NewGraph() *Graph {
	g := &Graph{index: map[node]Node{}}
	g.Const(0)
	g.Const(1)
	return g
}

// Clone returns a graph with the same nodes, which grows on its own.
func (g *Graph) Clone() *Graph {
	return &Graph{slices.Clip(g.nodes), maps.Clone(g.index), slices.Clip(g.names), slices.Clip(g.functions)}
}

func (g *Graph) intern(n node) Node {
	id, known := g.index[n]
	if !known {
		id = Node(len(g.nodes))
		g.nodes = append(g.nodes, n)
		g.index[n] = id
	}
	return id
}

// Const returns the node of a number.
func (g *Graph) Const(value float64) Node {
	return g.intern(node{op: Const, detail: math.Float64bits(value)})
}

// Input returns a new variable. The name serves messages, and may repeat.
func (g *Graph) Input(name string) Node {
	g.names = append(g.names, name)
	g.nodes = append(g.nodes, node{op: Input, detail: uint64(len(g.names) - 1)})
	return Node(len(g.nodes) - 1)
}

// Opaque returns a node that calls f, which must be pure and move only in
// jumps: its derivative is taken to be zero.
func (g *Graph) Opaque(f func(a, b, c float64) float64, a, b, c Node) Node {
	g.functions = append(g.functions, foreign{call: f})
	return g.intern(node{op: Opaque, detail: uint64(len(g.functions) - 1), args: [3]Node{a, b, c}})
}

// Apply returns the node of an operator on [Op.Arity] arguments, simplified.
func (g *Graph) Apply(op Op, args ...Node) Node {
	n := node{op: op}
	copy(n.args[:], args)
	if simpler, ok := g.simplify(&n); ok {
		return simpler
	}
	return g.intern(n)
}

// Len returns the number of nodes in the graph.
func (g *Graph) Len() int { return len(g.nodes) }

// Op returns a node's operator.
func (g *Graph) Op(n Node) Op { return g.nodes[n].op }

// Args returns a node's arguments, which the caller must not change.
func (g *Graph) Args(n Node) []Node { return g.nodes[n].args[:g.Op(n).Arity()] }

// Value returns a node's value, if it is a constant.
func (g *Graph) Value(n Node) (value float64, constant bool) {
	if g.Op(n) != Const {
		return 0, false
	}
	return math.Float64frombits(g.nodes[n].detail), true
}

// Name returns the name of an input.
func (g *Graph) Name(input Node) string { return g.names[g.nodes[input].detail] }

// Reach returns the roots and every node below them, arguments first.
func (g *Graph) Reach(roots ...Node) []Node { return g.reach(roots, nil) }

// reach is [Graph.Reach] that does not look below a leaf.
func (g *Graph) reach(roots []Node, leaf func(Node) bool) []Node {
	var found []Node
	seen := make([]uint64, len(g.nodes)/64+1)
	for pending := slices.Clone(roots); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if bit := uint64(1) << (n % 64); seen[n/64]&bit == 0 {
			seen[n/64] |= bit
			found = append(found, n)
			if leaf == nil || !leaf(n) {
				pending = append(pending, g.Args(n)...)
			}
		}
	}
	slices.Sort(found)
	return found
}

// Inputs returns the inputs that the roots depend on, oldest first.
func (g *Graph) Inputs(roots ...Node) []Node {
	return slices.DeleteFunc(g.Reach(roots...), func(n Node) bool { return g.Op(n) != Input })
}

// DependsOn reports whether n is, or is computed from, any of the sources.
func (g *Graph) DependsOn(n Node, sources ...Node) bool { return g.Dependants(sources, n)[n] }

// Dependants returns the set of the sources and of those nodes, in or below the
// roots, that are computed from them.
func (g *Graph) Dependants(sources []Node, roots ...Node) map[Node]bool {
	set := map[Node]bool{}
	for _, n := range sources {
		set[n] = true
	}
	for _, n := range g.Reach(roots...) {
		if slices.ContainsFunc(g.Args(n), func(arg Node) bool { return set[arg] }) {
			set[n] = true
		}
	}
	return set
}

// Substitute returns the roots with nodes replaced, all at once.
func (g *Graph) Substitute(replacements map[Node]Node, roots ...Node) []Node {
	replaced := func(n Node) bool { _, ok := replacements[n]; return ok }
	return g.sweep(roots, replaced, func(n Node, args [3]Node) Node {
		if replacement, ok := replacements[n]; ok {
			return replacement
		}
		return g.rebuild(n, args)
	})
}

// Rewrite returns the roots with rule applied to each node, from the leaves
// up: rule sees a node whose arguments it has already rewritten.
func (g *Graph) Rewrite(rule func(Node) Node, roots ...Node) []Node {
	return g.sweep(roots, nil, func(n Node, args [3]Node) Node { return rule(g.rebuild(n, args)) })
}

// rebuild returns n on other arguments.
func (g *Graph) rebuild(n Node, args [3]Node) Node {
	switch old := g.nodes[n]; {
	case args == old.args:
		return n
	case old.op == Lookup:
		return g.Follow(g.Curve(n), args[0])
	case old.op == Opaque:
		return g.intern(node{op: Opaque, detail: old.detail, args: args})
	default:
		return g.Apply(old.op, args[:]...)
	}
}

// sweep maps each node to an image, given the images of its arguments, and
// returns those of the roots. It visits a shared node once, and none that is
// only below a leaf.
func (g *Graph) sweep(roots []Node, leaf func(Node) bool, image func(n Node, args [3]Node) Node) []Node {
	order := g.reach(roots, leaf)
	images := make(map[Node]Node, len(order))
	for _, n := range order {
		var args [3]Node
		for i, arg := range g.Args(n) {
			args[i] = images[arg]
		}
		images[n] = image(n, args)
	}
	result := make([]Node, len(roots))
	for i, root := range roots {
		result[i] = images[root]
	}
	return result
}
