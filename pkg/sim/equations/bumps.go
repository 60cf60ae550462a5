package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

const (
	// widestSweep is how far a function's argument may move in a step, as a multiple
	// of its distance from where the function bends. The steps then close in on a
	// bump geometrically, however narrow it is, until the error control sees it.
	widestSweep = 4
	// widestAngle is how far the argument of a sine may move.
	widestAngle = 2
	// negligible is the size at which a denominator has made its term vanish.
	negligible = 1e30
	// steepPower is the exponent above which a power can make a narrow bump.
	steepPower = 8
)

// checkBumps splits a step in which the expressions may have a smooth bump that
// no stage falls on. A polynomial has none, so this looks at the other functions.
func (o *solver) checkBumps(d *denseOutput, expressions ...node) {
	g := o.g
	d = d.beyondNoise(o.noise)
	// sweeps checks an argument of a function that bends within unit of zero.
	sweeps := func(x interval, unit node) node {
		x = g.Clamp(x, -negligible, negligible)
		return g.Less(g.Scale(widestSweep, g.Add(unit, g.Magnitudes(x).Lo)), g.Width(x))
	}
	// dips checks an argument of a function that is singular at zero. One that
	// changes sign has a pole, or a singularity that cancels, and no bump.
	dips := func(x node) node {
		if d.dependence(g.Substitute(o.switches.bareRoots, x)[0]) != autodiff.Nonlinear {
			return zero
		}
		end := d.at(4, x)
		if state, power, ok := o.hillState(x); ok {
			// It is monotone on each side of zero, which spares the enclosure.
			least, most := g.Min(x, end), g.Max(x, end)
			least = g.If(g.Less(g.Mul(state, d.at(4, state)), zero), g.Substitute(map[node]node{state: zero}, x)[0], least)
			steep := g.And(g.Less(zero, least), g.Less(g.Scale(1+widestSweep, least), g.Min(most, g.Const(negligible))))
			// xⁿ changes by less than a factor of 2 while x moves by under x/2n.
			return g.If(g.Less(g.Mul(g.Scale(2, power), g.Abs(g.Sub(d.at(4, state), state))), g.Abs(state)), zero, steep)
		}
		return g.And(g.Less(zero, g.Mul(x, end)), sweeps(d.enclose(x)[0], zero))
	}
	acts := o.whereActive(expressions)
	for _, n := range g.Reach(expressions...) {
		if d.dependence(n) != autodiff.Nonlinear {
			continue
		}
		var hides node
		switch args := g.Args(n); g.Op(n) {
		case autodiff.Sin, autodiff.Cos, autodiff.Tan:
			hides = g.Less(g.Const(widestAngle), g.Width(d.enclose(args[0])[0]))
		case autodiff.Tanh, autodiff.Erf, autodiff.Atan:
			hides = sweeps(d.enclose(args[0])[0], one)
		case autodiff.Exp, autodiff.Expm1:
			if d.dependence(args[0]) == autodiff.Nonlinear {
				hides = sweeps(d.enclose(args[0])[0], one)
			}
		case autodiff.Div:
			hides = dips(args[1])
		case autodiff.Sqrt, autodiff.Log:
			hides = dips(args[0])
		case autodiff.Log1p:
			hides = dips(g.Add(one, args[0]))
		case autodiff.Atan2:
			hides = dips(g.Add(g.Mul(args[0], args[0]), g.Mul(args[1], args[1])))
		case autodiff.Pow:
			if bare := g.Substitute(o.switches.bareRoots, args[0])[0]; max(d.dependence(bare), d.dependence(args[1])) == autodiff.Nonlinear {
				exponent := d.enclose(g.Mul(args[1], g.Apply(autodiff.Log, g.Abs(args[0]))))[0]
				steep := sweeps(g.Clamp(exponent, -math.Log(negligible), math.Log(negligible)), one)
				if d.dependence(args[1]) == autodiff.Independent {
					steep = g.If(g.Less(g.Const(steepPower), g.Abs(args[1])), steep, g.And(g.Less(args[1], one), dips(args[0])))
				}
				hides = steep
			}
		}
		o.splitIf(g.And(hides, acts[n]))
	}
}

// whereActive returns for each part of the expressions whether it acts on them in
// this step. It does not in a branch that is not taken, or beside a factor of zero.
func (o *solver) whereActive(expressions []node) map[node]node {
	g, acts := o.g, map[node]node{}
	fixed := func(n node) bool { return o.switches.dependence(n) == autodiff.Independent }
	for _, n := range expressions {
		acts[n] = one
	}
	for _, n := range slices.Backward(g.Reach(expressions...)) {
		args := g.Args(n)
		for i, arg := range args {
			passes := one
			switch op := g.Op(n); {
			case op == autodiff.Select && i > 0 && fixed(args[0]):
				passes = g.Apply([]autodiff.Op{1: autodiff.NotEqual, 2: autodiff.Equal}[i], args[0], zero)
			case op == autodiff.Mul && fixed(args[1-i]):
				passes = g.Apply(autodiff.NotEqual, args[1-i], zero)
			}
			if passes = g.And(passes, acts[n]); passes != acts[arg] && !fixed(arg) {
				acts[arg] = g.Or(acts[arg], passes)
			}
		}
	}
	return acts
}

// hillState returns the state x and a bound on |n|, if an expression is a + b·xⁿ
// as in a Hill function.
func (o *solver) hillState(n node) (x, power node, ok bool) {
	g, moves := o.g, func(n node) bool { return o.switches.dependence(n) != autodiff.Independent }
	if g.Op(n) != autodiff.Add || moves(g.Args(n)[0]) == moves(g.Args(n)[1]) {
		return zero, zero, false
	}
	terms, powers := g.Substitute(o.switches.bareRoots, g.Args(n)...), map[node]node{}
	for _, part := range g.Reach(terms...) {
		_, isState := o.noise[part]
		switch op, args := g.Op(part), g.Args(part); {
		case !moves(part):
		case op == autodiff.Mul, op == autodiff.Div && !moves(args[1]):
			powers[part] = g.Add(powers[args[0]], powers[args[1]])
		case op == autodiff.Pow && !moves(args[1]):
			powers[part] = g.Mul(powers[args[0]], g.Abs(args[1]))
		case isState && x == zero:
			x, powers[part] = part, one
		default:
			return zero, zero, false
		}
	}
	return x, g.Max(g.Add(powers[terms[0]], powers[terms[1]]), one), x != zero
}
