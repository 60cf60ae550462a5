// Package reactions holds what is particular to a network of reactions: their
// equations as text, the ODE that they give, and the steps of their stochastic
// process. All are expressions in a model's [autodiff.Graph], which package
// equations makes into a simulator with the outputs of any other.
package reactions

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type node = autodiff.Node

const (
	zero = autodiff.Zero
	one  = autodiff.One
)

// Network is a set of reactions among states.
type Network struct {
	Graph     *autodiff.Graph
	Time      node
	States    []node
	Reactions []Reaction
}

// Reaction changes some states at a rate.
type Reaction struct {
	Rate    node
	Changes []Change
}

// Change is what one firing of a reaction adds to a state.
type Change struct {
	State int
	By    node
}

// Add adds to the reaction's change of a state. A catalyst's changes cancel.
func (r *Reaction) Add(g *autodiff.Graph, state int, by node) {
	if i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.State == state }); i >= 0 {
		by = g.Add(by, r.Changes[i].By)
		r.Changes = slices.Delete(r.Changes, i, i+1)
	}
	if by != zero {
		r.Changes = append(r.Changes, Change{state, by})
	}
}

// Rates returns the rate of each reaction.
func (n Network) Rates() []node {
	rates := make([]node, len(n.Reactions))
	for j, r := range n.Reactions {
		rates[j] = r.Rate
	}
	return rates
}

// Fire returns x after each reaction has happened a number of times. Given the
// rates for those numbers, it adds the right side of the network's ODE to x.
func (n Network) Fire(x, times []node) []node {
	g, after := n.Graph, slices.Clone(x)
	for j, r := range n.Reactions {
		for _, c := range r.Changes {
			if c.By == g.Const(-1) {
				after[c.State] = g.Sub(after[c.State], times[j])
			} else {
				after[c.State] = g.Add(after[c.State], g.Mul(c.By, times[j]))
			}
		}
	}
	return after
}
