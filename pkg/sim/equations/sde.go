package equations

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// heun returns the states of an SDE one step on:
//
//	guess = x + f(x)·h + σ(x)·ΔW
//	next  = guess + (f(guess) − f(x))·h/2
//
// The noise is taken at the start, as Itô's integral has it. The drift is of
// second order, so that weak noise does not leave the error of Euler's method.
func (l *loop) heun() []node {
	g, h := l.g, l.stepSize()
	increments := map[node]node{}
	guess := each(l.states, func(st state) node {
		x := g.AddProduct(st.x, g.Const(h), st.rate)
		for _, term := range st.noise {
			if increments[term.motion] == zero {
				increments[term.motion] = l.newSource(brownian)
				l.perStep = append(l.perStep, increments[term.motion])
			}
			x = g.AddProduct(x, g.Scale(math.Sqrt(h), term.coefficient), increments[term.motion])
		}
		return x
	})
	next := l.at(l.next[l.t], guess, l.rates()...)
	for i, st := range l.states {
		next[i] = g.AddProduct(guess[i], g.Const(h/2), g.Sub(next[i], st.rate))
	}
	return next
}

// checkSteps watches whether the steps resolve an SDE. blownUp holds if a state
// is no longer finite after step k.
func (l *loop) checkSteps(k, blownUp node) {
	l.culprit = l.control("culprit", zero)
	l.next[l.culprit] = l.culprit
	l.checkRelaxation(k, blownUp)
	l.checkForcing()
	l.blankSingularNoise()
}

// checkRelaxation ends a run in which a state keeps relaxing within one step. A
// singular drift may do so now and then without harm.
func (l *loop) checkRelaxation(k, blownUp node) {
	g, tooFast := l.g, zero
	for i, st := range l.states {
		fast := g.Less(g.Derive(st.x, st.rate)[0], g.Const(-l.mostRelaxation(st)/l.stepSize()))
		if tooFast = g.Or(tooFast, fast); len(l.states) > 1 {
			l.next[l.culprit] = g.If(fast, g.Const(float64(i)), l.next[l.culprit])
		}
	}
	unresolved := l.control("unresolved", zero)
	l.next[unresolved] = g.Add(unresolved, tooFast)
	l.report(g.Less(g.Scale(1./20, g.If(blownUp, k, g.Const(float64(l.steps)))), l.next[unresolved]), unstable)
}

// mostRelaxation returns the largest h·λ at which a state that relaxes at the
// rate λ counts as resolved. A noisy state's variance is 2% low at 1/4 and a
// third low at 1, which only steps of the user's own choosing may cause.
func (l *loop) mostRelaxation(st state) float64 {
	if !st.isNoisy() || l.ownSteps {
		return 1
	}
	return 0.25
}

// The share of a forcing's effect that may be lost between steps. With steps of
// the user's own choosing, a run fails only if most of it is.
const forcingTolerance, ownStepsForcingTolerance = 0.005, 0.5

// checkForcing ends a run whose steps are too long for a switch or a pulse in
// time, in a rate, a noise or a summary.
//
// Over half a step, the range of a smooth forcing is half as wide as over all of
// it. That of a jump or a pulse is as wide, or nothing. So the difference bounds
// what the step may have missed, even if neither of its ends shows it.
func (l *loop) checkForcing() {
	g, tolerance := l.g, forcingTolerance
	if l.ownSteps {
		tolerance = ownStepsForcingTolerance
	}
	// A state that moves at a constant rate tells the time as well as t does.
	clocks, moves := map[node]node{l.t: one}, g.Dependence(append(l.xs(), l.t)...)
	for _, st := range l.states {
		if !st.isNoisy() && st.rate != zero && moves(st.rate) == autodiff.Independent {
			clocks[st.x] = st.rate
		}
	}
	width := func(forcing node, time float64) node {
		return g.Width(g.Enclose(func(n node) (interval, bool) {
			if rate, isClock := clocks[n]; isClock {
				return g.Hull(n, g.AddProduct(n, g.Const(time), rate)), true
			}
			return interval{}, false
		}, forcing)[0])
	}
	check := func(culprit int, forcing, size node) {
		whole := width(forcing, l.stepSize())
		if whole == zero {
			return
		}
		finite := func(n node) node { return g.If(g.IsFinite(n), g.Abs(n), zero) }
		missed, effect, largest := l.control("missed", zero), l.control("effect", zero), l.control("largest", zero)
		l.next[missed] = g.Add(missed, finite(g.Sub(g.Scale(0.5, whole), width(forcing, l.stepSize()/2))))
		l.next[effect] = g.Add(effect, finite(g.Sub(forcing, l.withClocksAtStart(clocks, forcing))))
		l.next[largest] = g.Max(largest, g.Abs(size))
		scale := g.Max(effect, g.Scale(1/l.stepSize(), largest))
		fails := g.And(g.Less(g.Const(l.duration*(1-0.5/float64(l.steps))), l.t), g.Less(g.Scale(tolerance, scale), missed))
		l.next[l.culprit] = g.If(fails, g.Const(float64(culprit)), l.next[l.culprit])
		l.report(fails, unresolvedForcing)
	}
	for i, st := range l.states {
		moved := g.Sub(st.x, st.initial)
		check(i, st.rate, moved)
		check(i, st.variance(g), g.Mul(moved, moved))
	}
	for i, su := range l.summaries {
		if su.kind != summary.Total && len(l.sourcesOf(su.of)) == 0 {
			check(len(l.states)+i, su.of, zero)
		}
	}
}

func (l *loop) withClocksAtStart(clocks map[node]node, expression node) node {
	starts := map[node]node{l.t: zero}
	for _, st := range l.states {
		if _, isClock := clocks[st.x]; isClock {
			starts[st.x] = st.initial
		}
	}
	return l.g.Substitute(starts, expression)[0]
}

// blankSingularNoise blanks the derivatives of a state whose noise has a root,
// once one step's noise could take the root's argument to zero. Such steps
// multiply a derivative without bound, and its variance is then infinite.
func (l *loop) blankSingularNoise() {
	g, anywhere := l.g, zero
	if len(l.directions) == 0 {
		return
	}
	for _, st := range l.states {
		near := zero
		for _, n := range g.Reach(st.coefficients()...) {
			if op, args := g.Op(n), g.Args(n); op == autodiff.Sqrt || op == autodiff.Pow {
				kick := g.AddProduct(zero, g.Derive(st.x, args[0])[0], g.Apply(autodiff.Sqrt, g.Scale(l.stepSize(), st.variance(g))))
				if kick == zero {
					continue
				}
				reaches := g.Less(g.Abs(args[0]), g.Abs(kick))
				if op == autodiff.Pow {
					reaches = g.And(reaches, g.Less(args[1], one))
				}
				near = g.Or(near, reaches)
			}
		}
		if near != zero {
			// A derivative that is zero stays so, as the root has nothing to multiply.
			lost := g.If(near, g.Const(math.NaN()), zero)
			marker := g.Add(l.next[st.x], l.control("singular", zero))
			for _, d := range l.directions {
				d[marker] = g.Add(g.Tangents(d, l.next[st.x])[0], g.Apply(autodiff.Chain, lost, d[st.x]))
			}
			l.next[st.x], anywhere = marker, g.Or(anywhere, near)
		}
	}
	if anywhere != zero {
		l.caveat = l.control("caveat", zero)
		l.next[l.caveat] = g.If(anywhere, g.Const(float64(singularNoise)), l.caveat)
	}
}
