package autodiff

import "slices"

// task is a node to compute, or else a guard: an operator that skips the next
// tasks, by what its condition is in all lanes.
type task struct {
	node  Node
	guard Op
	skips int
}

// branch holds the nodes that only one side of a condition needs.
type branch struct {
	parent *branch
	depth  int
	// waiting lists its tasks that have not been placed yet.
	waiting []task
}

// guardWorth is how many instructions a guard must skip to pay for itself.
const guardWorth = 10

// schedule returns the tasks that compute sorted nodes. It keeps their order, but
// holds back those of a branch until it is read, so that they can be skipped
// together when no lane takes it.
func (g *Graph) schedule(nodes, results []Node) []task {
	top := &branch{}
	owner := g.findBranches(nodes, results, top)
	for _, n := range nodes {
		if g.Op(n) == Const {
			top.waiting = append(top.waiting, task{node: n})
		}
	}
	for _, n := range nodes {
		b := owner[n]
		if g.Op(n) == Const {
			continue
		}
		for side, guard := range []Op{1: SkipIfNone, 2: SkipIfAll} {
			if g.Op(n) != Select || side == 0 {
				continue
			}
			if inner := owner[g.Args(n)[side]]; inner != nil && inner.parent == b {
				if g.worthGuarding(inner.waiting) {
					b.waiting = append(b.waiting, task{g.Args(n)[0], guard, len(inner.waiting)})
				}
				b.waiting, inner.waiting = append(b.waiting, inner.waiting...), nil
			}
		}
		b.waiting = append(b.waiting, task{node: n})
	}
	g.chain(top.waiting)
	return top.waiting
}

func (g *Graph) worthGuarding(tasks []task) bool {
	return len(tasks) >= guardWorth || slices.ContainsFunc(tasks, func(t task) bool { return g.Op(t.node) >= Pow })
}

// findBranches returns for each node the innermost branch that holds all its readers.
func (g *Graph) findBranches(nodes, results []Node, top *branch) []*branch {
	type key struct {
		parent    *branch
		condition Node
		side      int
	}
	owner, branches := make([]*branch, g.Len()), map[key]*branch{}
	for _, n := range results {
		owner[n] = top
	}
	for _, n := range slices.Backward(nodes) {
		for side, arg := range g.Args(n) {
			b := owner[n]
			if side > 0 && g.Op(n) == Select && (!g.isCase(n) || !g.isCase(arg)) {
				k := key{b, g.Args(n)[0], side}
				if branches[k] == nil {
					branches[k] = &branch{parent: b, depth: b.depth + 1}
				}
				b = branches[k]
			}
			for other := owner[arg]; other != nil && other != b; {
				if other.depth > b.depth {
					other = other.parent
				} else {
					b = b.parent
				}
			}
			// Long chains of conditions would nest without end.
			const deepest = 8
			if b.depth > deepest {
				b = b.parent
			}
			owner[arg] = b
		}
	}
	return owner
}

// isCase reports whether a node picks a constant under some condition. A list of
// such cases is nearly always read to its end, so it makes no branches.
func (g *Graph) isCase(n Node) bool { return g.Op(n) == Select && g.Op(g.Args(n)[1]) == Const }

// chain moves a node's only reader up behind it where it can, so that the value
// passes from one to the other without going to memory. Nothing moves across a
// guard, or across the end of what that skips.
func (g *Graph) chain(tasks []task) {
	const several = forever
	reader, pending, ends := make([]Node, g.Len()), make([]bool, g.Len()), make([]bool, len(tasks)+1)
	for i, t := range tasks {
		if t.guard != Const {
			ends[i], ends[i+1], ends[i+1+t.skips] = true, true, true
			continue
		}
		for _, arg := range g.Args(t.node) {
			if reader[arg] == Zero || reader[arg] == t.node {
				reader[arg] = t.node
			} else {
				reader[arg] = several
			}
		}
	}
	ready := func(n Node) bool {
		return n != several && pending[n] && !slices.ContainsFunc(g.Args(n), func(arg Node) bool { return pending[arg] })
	}
	for lo, hi := 0, 1; lo < len(tasks); hi++ {
		if !ends[hi] && hi < len(tasks) {
			continue
		}
		stretch := slices.Clone(tasks[lo:hi])
		for _, t := range stretch {
			pending[t.node] = t.guard == Const && g.Op(t.node) != Const
		}
		for _, t := range stretch {
			if t.guard != Const || g.Op(t.node) == Const {
				tasks[lo], lo = t, lo+1
			}
			for n := t.node; ready(n); n = reader[n] {
				tasks[lo], lo, pending[n] = task{node: n}, lo+1, false
			}
		}
	}
}
