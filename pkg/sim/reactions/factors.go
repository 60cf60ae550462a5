package reactions

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// product is a rate as a constant, which is computed once a run, times factors that vary.
type product struct {
	constant, varying node
	factors           []node
}

// factorise splits an expression, however its products and quotients are nested.
func (p *Process) factorise(n node) product {
	g := p.Graph
	if p.dependence(n) == autodiff.Independent {
		return product{n, one, nil}
	}
	if known, ok := p.products[n]; ok {
		return known
	}
	split := product{one, n, []node{n}}
	switch args := g.Args(n); {
	case g.Op(n) == autodiff.Mul:
		a, b := p.factorise(args[0]), p.factorise(args[1])
		split = product{g.Mul(a.constant, b.constant), g.Mul(a.varying, b.varying), slices.Concat(a.factors, b.factors)}
		slices.Sort(split.factors)
		split.factors = slices.Compact(split.factors)
	case g.Op(n) == autodiff.Div && p.dependence(args[1]) == autodiff.Independent:
		split = p.factorise(args[0])
		split.constant = g.Div(split.constant, args[1])
	}
	p.products[n] = split
	return split
}

// badRate returns whether any of the rates is negative, or their total is not a
// number. A constant times counts needs no test but that of its constant.
func (p *Process) badRate(rates []node, total node) node {
	g, least, leastConstant := p.Graph, total, zero
	for j, r := range p.Reactions {
		split := p.factorise(r.Rate)
		if slices.ContainsFunc(split.factors, func(f node) bool { return !slices.Contains(p.counts, f) }) {
			least = g.Min(least, rates[j])
		} else {
			leastConstant = g.Min(leastConstant, split.constant)
		}
	}
	// No number is at least NaN.
	return g.Not(g.LessEqual(g.If(g.Equal(leastConstant, zero), zero, g.Div(zero, zero)), least))
}

// BadCount returns whether a count is below zero. A reaction that takes one of
// a count at a rate in proportion to it cannot cause that, and needs no test.
func (p *Process) BadCount(setByEvent func(state node) bool) node {
	g, least := p.Graph, zero
	suspect := map[node]bool{}
	for _, r := range p.Reactions {
		for _, c := range r.Changes {
			x := p.States[c.State]
			by, constant := g.Value(c.By)
			suspect[x] = suspect[x] || !constant || by < -1 || by == -1 && !slices.Contains(p.factorise(r.Rate).factors, x)
		}
	}
	for _, x := range p.counts {
		if suspect[x] || setByEvent(x) {
			least = g.Min(least, x)
		}
	}
	return g.Less(least, zero)
}
