package equations

import (
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// roundoff is the rounding error of an expression, as a share of its [termSize].
const roundoff = 1e-15

// termSize returns the size that an expression would have if none of its terms
// cancelled. Its rounding error is in proportion to that. Some inputs may be given
// sizes above their values.
func termSize(g *autodiff.Graph, expression node, given map[node]node) node {
	sizes := map[node]node{}
	for _, n := range g.Reach(expression) {
		if sizes[n] = given[n]; sizes[n] != zero {
			continue
		}
		switch args := g.Args(n); g.Op(n) {
		case autodiff.Add, autodiff.Sub:
			sizes[n] = g.Add(sizes[args[0]], sizes[args[1]])
		case autodiff.Mul:
			sizes[n] = g.AddProduct(g.Mul(sizes[args[0]], g.Abs(args[1])), g.Abs(args[0]), sizes[args[1]])
		case autodiff.MulAdd:
			sizes[n] = g.AddProduct(sizes[args[2]], sizes[args[0]], sizes[args[1]])
		case autodiff.Div:
			sizes[n] = g.Div(sizes[args[0]], g.Abs(args[1]))
		case autodiff.Neg, autodiff.Abs:
			sizes[n] = sizes[args[0]]
		case autodiff.Select:
			sizes[n] = g.If(args[0], sizes[args[1]], sizes[args[2]])
		default:
			// A function passes on what has cancelled in its argument.
			if sizes[n] = g.Abs(n); len(args) > 0 && sizes[args[0]] != g.Abs(args[0]) {
				sizes[n] = g.Add(sizes[n], g.Abs(g.Tangents(map[node]node{args[0]: sizes[args[0]]}, n)[0]))
			}
		}
	}
	return sizes[expression]
}

// gatheredSize returns the [termSize] of what a state gathers from its rate in a
// step of h, or until it relaxes.
func (o *solver) gatheredSize(st state, h node) node {
	g := o.g
	memory := g.Div(h, g.AddProduct(one, h, g.Abs(g.Derive(st.x, st.rate)[0])))
	return g.Mul(memory, termSize(g, st.rate, nil))
}

// roundingOf returns the rounding error of an expression over a step of h, with
// that of the states.
func (o *solver) roundingOf(expression, h node) node {
	g, sizes := o.g, map[node]node{}
	for _, st := range o.statesIn(expression) {
		sizes[st.x] = g.Add(g.Abs(st.x), o.gatheredSize(st, h))
	}
	return g.AddProduct(g.Const(deepest), g.Const(roundoff), termSize(g, expression, sizes))
}

// statesIn returns the states that an expression reads.
func (o *solver) statesIn(expression node) []state {
	inputs := o.g.Inputs(expression)
	return slices.DeleteFunc(slices.Clone(o.states), func(st state) bool {
		_, found := slices.BinarySearch(inputs, st.x)
		return !found
	})
}

// forcedRates returns a set that holds the rates that call a function of the time. The
// tail of such a pulse can be rounding noise that is far above its state's floor.
func (o *solver) forcedRates() map[node]bool {
	g, timed := o.g, o.g.Dependants([]node{o.t}, o.rates()...)
	calls := slices.DeleteFunc(slices.Collect(maps.Keys(timed)), func(n node) bool {
		op := g.Op(n)
		return op < autodiff.Pow || op == autodiff.Sin || op == autodiff.Cos // a wave has no tail
	})
	return g.Dependants(calls, o.rates()...)
}
