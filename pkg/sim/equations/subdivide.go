package equations

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// A scheme sees the rates only at its stages, and a threshold only at the ends
// of a step. The checks here bound what lies between by interval arithmetic, and
// halve a step until it is proved to hide nothing.

// splitIf rejects the trial for one of half its length, where the condition holds.
func (o *solver) splitIf(condition node) { o.split = o.g.Or(o.split, condition) }

// subdivide asks for the split, and returns the longest step to try next.
func (o *solver) subdivide(h, accurate node) node {
	g := o.g
	split := g.And(g.And(o.split, accurate), g.Less(g.Scale(4, o.tiny), h))
	o.askRetry(split, g.Scale(0.5, h))
	return g.If(split, g.Scale(0.5, h), g.Max(o.provable, g.Scale(1.5, h)))
}

// checkThresholds splits a step that may cross a threshold and cross back.
func (s *switches) checkThresholds(d *denseOutput, end moment, h node) {
	g, infinity := s.g, s.g.Const(math.Inf(1))
	for _, th := range s.all {
		region := interval{Lo: th.mode, Hi: g.Add(th.mode, one)}
		if !th.isFloor {
			region = interval{Lo: g.If(g.Less(th.mode, zero), g.Neg(infinity), zero), Hi: g.If(g.Less(zero, th.mode), infinity, zero)}
		}
		hidden := s.mayLeaveAndReturn(d, h, th.level, region)
		hidden = g.And(hidden, g.Not(g.And(th.inNoise(g, 1), s.on(end, th.inNoise(g, 1))[0])))
		if th.sliding != zero {
			// Sliding ends where either side stops pushing back.
			positive := interval{Lo: zero, Hi: infinity}
			ends := g.Or(s.mayLeaveAndReturn(d, h, th.below, positive), s.mayLeaveAndReturn(d, h, g.Neg(th.above), positive))
			hidden = g.If(th.sliding, ends, hidden)
		}
		s.splitIf(hidden)
	}
}

// mayLeaveAndReturn returns whether a level may leave a region in a way that the
// end of the step does not show. It cannot if it is monotone, or if its range is
// within the region, as bounded directly or by the mean value theorem.
func (o *solver) mayLeaveAndReturn(d *denseOutput, h, level node, region interval) node {
	g := o.g
	bounds := d.enclose(level, o.speed(o.slopes(), level)[0])
	direct, speed := bounds[0], bounds[1]
	if speed.Lo == speed.Hi {
		return zero
	}
	from, to := level, d.at(4, level)
	rise, fall := g.Mul(h, speed.Hi), g.Mul(h, speed.Lo)
	slack := o.noiseOf(level)
	least, most := g.Sub(g.Min(region.Lo, from), slack), g.Add(g.Max(region.Hi, from), slack)
	above := g.Or(g.LessEqual(least, direct.Lo), g.LessEqual(least, g.Max(g.Add(from, fall), g.Sub(to, rise))))
	below := g.Or(g.LessEqual(direct.Hi, most), g.LessEqual(g.Min(g.Add(from, rise), g.Sub(to, fall)), most))
	monotone := g.Or(g.LessEqual(zero, speed.Lo), g.LessEqual(speed.Hi, zero))
	// A level in a branch that is not taken may have no value.
	return g.And(g.IsFinite(g.Sub(to, from)), g.Not(g.Or(monotone, g.And(above, below))))
}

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
		if state, ok := o.hillState(x); ok {
			// It is monotone on each side of zero, which spares the enclosure.
			least, most := g.Min(x, end), g.Max(x, end)
			least = g.If(g.Less(g.Mul(state, d.at(4, state)), zero), g.Substitute(map[node]node{state: zero}, x)[0], least)
			return g.And(g.Less(zero, least), g.Less(g.Scale(1+widestSweep, least), g.Min(most, g.Const(negligible))))
		}
		return g.And(g.Less(zero, g.Mul(x, end)), sweeps(d.enclose(x)[0], zero))
	}
	for _, n := range g.Reach(expressions...) {
		if d.dependence(n) != autodiff.Nonlinear {
			continue
		}
		switch args := g.Args(n); g.Op(n) {
		case autodiff.Sin, autodiff.Cos, autodiff.Tan:
			o.splitIf(g.Less(g.Const(widestAngle), g.Width(d.enclose(args[0])[0])))
		case autodiff.Tanh, autodiff.Erf, autodiff.Atan:
			o.splitIf(sweeps(d.enclose(args[0])[0], one))
		case autodiff.Exp, autodiff.Expm1:
			if d.dependence(args[0]) == autodiff.Nonlinear {
				o.splitIf(sweeps(d.enclose(args[0])[0], one))
			}
		case autodiff.Div:
			o.splitIf(dips(args[1]))
		case autodiff.Sqrt, autodiff.Log:
			o.splitIf(dips(args[0]))
		case autodiff.Log1p:
			o.splitIf(dips(g.Add(one, args[0])))
		case autodiff.Atan2:
			o.splitIf(dips(g.Add(g.Mul(args[0], args[0]), g.Mul(args[1], args[1]))))
		case autodiff.Pow:
			if bare := g.Substitute(o.switches.bareRoots, args[0])[0]; max(d.dependence(bare), d.dependence(args[1])) == autodiff.Nonlinear {
				exponent := d.enclose(g.Mul(args[1], g.Apply(autodiff.Log, g.Abs(args[0]))))[0]
				steep := sweeps(g.Clamp(exponent, -math.Log(negligible), math.Log(negligible)), one)
				if d.dependence(args[1]) == autodiff.Independent {
					steep = g.If(g.Less(g.Const(steepPower), g.Abs(args[1])), steep, g.And(g.Less(args[1], one), dips(args[0])))
				}
				o.splitIf(steep)
			}
		}
	}
}

// hillState returns the state x, if an expression is a + b·xⁿ as in a Hill function.
func (o *solver) hillState(n node) (x node, ok bool) {
	g, moves := o.g, func(n node) bool { return o.switches.dependence(n) != autodiff.Independent }
	if g.Op(n) != autodiff.Add || moves(g.Args(n)[0]) == moves(g.Args(n)[1]) {
		return zero, false
	}
	for _, part := range g.Reach(g.Substitute(o.switches.bareRoots, g.Args(n)...)...) {
		_, isState := o.noise[part]
		switch op := g.Op(part); {
		case !moves(part), op == autodiff.Mul, (op == autodiff.Div || op == autodiff.Pow) && !moves(g.Args(part)[1]):
		case isState && x == zero:
			x = part
		default:
			return zero, false
		}
	}
	return x, x != zero
}
