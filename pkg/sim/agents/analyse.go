package agents

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// findReads notes what the chances depend on.
func (c *compiler) findReads(chances []autodiff.Node) {
	m, in := c.model, c.model.inputs
	r := reads{local: make([]bool, in.states), global: make([]bool, in.states)}
	for k, chance := range chances {
		from := m.transitions[k].from
		for _, node := range c.graph.Inputs(chance) {
			switch input := c.position[node]; {
			case input >= in.neighbours(0):
				r.neighbours, r.local[from] = append(r.neighbours, input-in.neighbours(0)), true
			case input >= in.share(0):
				r.shares, r.global[from] = append(r.shares, input-in.share(0)), true
			case input >= in.attribute(0):
				r.attributes, r.local[from] = append(r.attributes, input-in.attribute(0)), true
			case input == in.degree():
				r.degree, r.local[from] = true, true
			case input == in.time():
				r.time, r.global[from] = true, true
			}
		}
	}
	r.neighbours, r.shares, r.attributes = lists.Distinct(r.neighbours), lists.Distinct(r.shares), lists.Distinct(r.attributes)
	m.reads = r
}

// findThresholds returns the moving parameters in which any of the roots jumps.
func (c *compiler) findThresholds(roots ...autodiff.Node) []int {
	var jumps []autodiff.Node
	for _, n := range c.graph.Reach(roots...) {
		if op := c.graph.Op(n); op.Jumps() {
			jumps = append(jumps, n)
		} else if op == autodiff.Select {
			jumps = append(jumps, c.graph.Args(n)[0])
		}
	}
	var thresholds []int
	for _, node := range c.graph.Inputs(jumps...) {
		if j := c.position[node]; j < c.model.inputs.moving {
			thresholds = append(thresholds, j)
		}
	}
	return thresholds
}

// findContagion returns the transition that lets [arrivals] draw the model's
// paths, or -1. It must be the only way out of a state that nothing enters,
// and its chance 1 − q·Π r_X^neighbours(X), as when each neighbour tries on
// its own. Every other chance must be constant, and no state may recur.
func (c *compiler) findContagion(chances []autodiff.Node) int32 {
	m := c.model
	contagion := int32(-1)
	forms := c.findForms(chances)
	for k, chance := range chances {
		switch {
		case forms[chance] == complement && contagion < 0:
			contagion = int32(k)
		case forms[chance] != constant:
			return -1
		}
	}
	if contagion < 0 || m.hasCycle() || len(m.reads.neighbours) >= autodiff.Lanes {
		return -1
	}
	from := m.transitions[contagion].from
	entered := slices.ContainsFunc(m.transitions, func(t transition) bool { return t.to == from })
	if entered || len(m.exits[from]) > 1 || slices.Contains(m.reads.neighbours, int(from)) {
		return -1
	}
	return contagion
}

// hasCycle reports whether an agent can return to a state that it has left.
func (m *model) hasCycle() bool {
	// Without a cycle, no chain of transitions is as long as the list of states.
	longest := make([]int, len(m.states))
	for range m.states {
		for _, t := range m.transitions {
			longest[t.to] = max(longest[t.to], longest[t.from]+1)
		}
	}
	return slices.Max(longest) >= len(m.states)
}

// form says how an expression depends on the neighbour counts n.
type form int

const (
	other      form = iota
	constant        // a, which may read parameters
	affine          // a + Σ b·n
	geometric       // a·Π b^n
	complement      // 1 − a·Π b^n
)

// formRules gives an operator's form from those of its arguments.
var formRules = map[formRule]form{
	{autodiff.Add, affine, affine}:       affine,
	{autodiff.Add, affine, constant}:     affine,
	{autodiff.Add, constant, affine}:     affine,
	{autodiff.Sub, affine, affine}:       affine,
	{autodiff.Sub, affine, constant}:     affine,
	{autodiff.Sub, constant, affine}:     affine,
	{autodiff.Neg, affine, constant}:     affine,
	{autodiff.Mul, affine, constant}:     affine,
	{autodiff.Mul, constant, affine}:     affine,
	{autodiff.Div, affine, constant}:     affine,
	{autodiff.Exp, affine, constant}:     geometric,
	{autodiff.Pow, constant, affine}:     geometric,
	{autodiff.Mul, geometric, geometric}: geometric,
	{autodiff.Mul, geometric, constant}:  geometric,
	{autodiff.Mul, constant, geometric}:  geometric,
}

// formRule is an operator with the forms of its two arguments. One that it
// lacks counts as constant.
type formRule struct {
	op   autodiff.Op
	a, b form
}

func (c *compiler) findForms(roots []autodiff.Node) map[autodiff.Node]form {
	g, in := c.graph, c.model.inputs
	varying := g.Dependants(c.inputs[in.time():], roots...)
	forms := map[autodiff.Node]form{}
	for _, n := range g.Reach(roots...) {
		op, args := g.Op(n), g.Args(n)
		switch {
		case !varying[n]:
			forms[n] = constant
		case op == autodiff.Input:
			if c.position[n] >= in.neighbours(0) {
				forms[n] = affine
			}
		case op == autodiff.Sub && args[0] == autodiff.One && forms[args[1]] == geometric,
			op == autodiff.Neg && g.Op(args[0]) == autodiff.Expm1 && forms[g.Args(args[0])[0]] == affine:
			forms[n] = complement
		case len(args) == 1:
			forms[n] = formRules[formRule{op, forms[args[0]], constant}]
		default:
			forms[n] = formRules[formRule{op, forms[args[0]], forms[args[1]]}]
		}
	}
	return forms
}
