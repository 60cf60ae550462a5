package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// root is the argument of a square root, or of a power that may be fractional,
// in an ODE. A tank that empties takes it to zero, and the solver's error a little
// further. Within slack below zero it is read as zero.
type root struct{ argument, slack node }

// tolerateRoot returns a root with its argument so read, and any other node as it is.
func (s *switches) tolerateRoot(n node) node {
	g, op, args := s.g, s.g.Op(n), s.g.Args(n)
	if op != autodiff.Sqrt && op != autodiff.Pow || s.dependence(args[0]) == autodiff.Independent {
		return n
	}
	r := root{argument: args[0]}
	for _, known := range s.roots {
		if known.argument == r.argument {
			r = known
		}
	}
	if r.slack == zero {
		r.slack = s.control("slack", zero)
		s.roots = append(s.roots, r)
	}
	tolerant := g.If(r.overshoots(g, r.argument), zero, r.argument)
	s.bareRoots[tolerant] = r.argument
	return g.Apply(op, append([]node{tolerant}, args[1:]...)...)
}

func (r root) overshoots(g *autodiff.Graph, value node) node {
	return g.And(g.Less(value, zero), g.LessEqual(g.Neg(r.slack), value))
}

// settleRoots returns the states at the end of a step, with those that have come
// to rest just below zero under a root put at zero.
func (s *switches) settleRoots(end moment) []node {
	g, x := s.g, slices.Clone(end.x)
	for _, r := range s.roots {
		s.next[r.slack] = s.noiseOf(r.argument)
		for i, st := range s.states {
			if st.x == r.argument {
				resting := g.LessEqual(g.Scale(s.duration, g.Abs(s.on(end, st.rate)[0])), r.slack)
				x[i] = g.If(r.overshoots(g, x[i]), g.If(resting, zero, x[i]), x[i])
			}
		}
	}
	return x
}

// stageRates returns the rates for the stages within a step. These may stray
// below zero where the solution does not, so a whole power of a negative base is
// not differentiated by its exponent there. At the ends of a step it still is.
func (o *solver) stageRates() []node {
	g := o.g
	if len(o.directions) == 0 {
		return o.rates()
	}
	return g.Rewrite(func(n node) node {
		if g.Op(n) != autodiff.Pow || g.Op(g.Args(n)[1]) == autodiff.Const || o.switches.dependence(g.Args(n)[0]) == autodiff.Independent {
			return n
		}
		base, exponent := g.Args(n)[0], g.Args(n)[1]
		whole := g.Apply(autodiff.Floor, exponent)
		return g.Apply(autodiff.Pow, base, g.If(g.And(g.Less(base, zero), g.Equal(whole, exponent)), whole, exponent))
	}, o.rates()...)
}

// isRoot reports whether an expression stands under a root.
func (s *switches) isRoot(n node) bool {
	return slices.ContainsFunc(s.roots, func(r root) bool { return r.argument == n })
}
