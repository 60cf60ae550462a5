package autodiff

import "slices"

// schedule returns sorted nodes in the order to compute them. It keeps theirs,
// but moves a node's only reader up behind it where it can, so that the value
// passes from one to the other without going to memory.
func (g *Graph) schedule(nodes []Node) []Node {
	const several = forever
	reader, pending := make([]Node, g.Len()), make([]bool, g.Len())
	order := make([]Node, 0, len(nodes))
	for _, n := range nodes {
		if pending[n] = g.Op(n) != Const; !pending[n] {
			order = append(order, n)
		}
		for _, arg := range g.Args(n) {
			if reader[arg] == Zero || reader[arg] == n {
				reader[arg] = n
			} else {
				reader[arg] = several
			}
		}
	}
	ready := func(n Node) bool {
		return n != several && pending[n] && !slices.ContainsFunc(g.Args(n), func(arg Node) bool { return pending[arg] })
	}
	for _, n := range nodes {
		for ; ready(n); n = reader[n] {
			order, pending[n] = append(order, n), false
		}
	}
	return order
}
