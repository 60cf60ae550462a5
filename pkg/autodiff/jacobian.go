package autodiff

import (
	"math/big"
	"slices"
)

// Entry is a term of a sparse row.
type Entry struct {
	Column int
	Value  Node
}

// Jacobian returns the derivatives of each root by the variables, as a sparse
// row in the order of its columns. Its work follows the number of entries.
func (g *Graph) Jacobian(roots, variables []Node) [][]Entry {
	gradients := make(map[Node][]Entry)
	for column, v := range variables {
		gradients[v] = []Entry{{column, One}}
	}
	for _, n := range g.Reach(roots...) {
		if g.Op(n).Arity() == 0 || g.Op(n).Jumps() {
			continue
		}
		var rest [3][]Entry
		for i, arg := range g.Args(n) {
			rest[i] = gradients[arg]
		}
		var gradient []Entry
		for len(rest[0])+len(rest[1])+len(rest[2]) > 0 {
			column := len(variables)
			for _, entries := range rest {
				if len(entries) > 0 {
					column = min(column, entries[0].Column)
				}
			}
			var moves [3]Node
			for i, entries := range rest {
				if len(entries) > 0 && entries[0].Column == column {
					moves[i], rest[i] = entries[0].Value, entries[1:]
				}
			}
			if d := g.tangent(n, moves[0], moves[1], moves[2]); d != Zero {
				gradient = append(gradient, Entry{column, d})
			}
		}
		gradients[n] = gradient
	}
	jacobian := make([][]Entry, len(roots))
	for i, root := range roots {
		jacobian[i] = slices.Clone(gradients[root])
	}
	return jacobian
}

// Sparsity returns for each root a set of bits that covers the columns of its row
// of the [Graph.Jacobian]. It adds no nodes, and is quick even if the rows are full.
func (g *Graph) Sparsity(roots, variables []Node) []*big.Int {
	sets := map[Node]*big.Int{}
	for column, v := range variables {
		sets[v] = new(big.Int).SetBit(new(big.Int), column, 1)
	}
	for _, n := range g.Reach(roots...) {
		if sets[n] != nil {
			continue
		}
		sets[n] = new(big.Int)
		for _, arg := range g.Args(n) {
			if !g.Op(n).Jumps() {
				sets[n].Or(sets[n], sets[arg])
			}
		}
	}
	rows := make([]*big.Int, len(roots))
	for i, root := range roots {
		rows[i] = new(big.Int).Set(sets[root])
	}
	return rows
}
