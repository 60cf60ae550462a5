package space

import "github.com/gamut-sim/gamut/pkg/autodiff"

// longChain is the length from which a < b < c < ... over one range leaves too
// little of the cube, 1/50!, for a descent to find.
const longChain = 50

// checkChains refuses such a chain at once, where the descent would take seconds
// to give up. inputs are the region's own.
func (r *region) checkChains(g *autodiff.Graph, inputs []autodiff.Node) error {
	axes, below := map[autodiff.Node]*axis{}, map[autodiff.Node][]autodiff.Node{}
	for j, input := range inputs {
		if a := r.axes[j]; !a.whole && a.prior == nil && a.labels == nil && a.numbers == nil {
			axes[input] = a
		}
	}
	var links []clause
	for _, c := range r.clauses {
		if op, sides := g.Op(c.condition), g.Args(c.condition); op == autodiff.Less || op == autodiff.LessEqual {
			if a, b := axes[sides[0]], axes[sides[1]]; a != nil && b != nil && a.from == b.from && a.to == b.to {
				below[sides[1]], links = append(below[sides[1]], sides[0]), append(links, c)
			}
		}
	}
	lengths := map[autodiff.Node]int{}
	var length func(top autodiff.Node) int
	length = func(top autodiff.Node) int {
		if lengths[top] == 0 {
			lengths[top] = 1 // which also ends a cycle
			for _, next := range below[top] {
				lengths[top] = max(lengths[top], length(next)+1)
			}
		}
		return lengths[top]
	}
	for _, link := range links {
		if length(g.Args(link.condition)[1]) >= longChain {
			return r.blame([]clause{link}, "%.200q%s is part of a chain of 50 or more parameters in order, which leaves too little room to draw from; make the gaps between them the parameters")
		}
	}
	return nil
}
