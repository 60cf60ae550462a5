package equations

import (
	"math"
	"slices"
)

// fixedSteps is the method of maps and SDEs. Step k looks at the states after k
// moves, and then moves them; the move after the last look is not used.
func fixedSteps(l *loop) error {
	g := l.g
	k := l.control("step", zero)
	l.next[k] = g.Add(k, one)
	l.next[l.steer(l.t, zero)] = g.Scale(l.stride(), l.next[k])
	l.report(g.Equal(k, l.stop), arrived)

	next := each(l.states, func(st state) node { return st.next })
	if l.form == sde {
		next = l.heun()
	}
	// x − x is 0 if x is finite, and otherwise NaN.
	spoilt := zero
	for i, st := range l.states {
		l.next[l.carry(st.x, st.initial)] = next[i]
		spoilt = g.Add(spoilt, g.Sub(next[i], next[i]))
	}
	l.report(g.And(g.Not(g.Equal(spoilt, zero)), g.Less(k, g.Const(l.lastStop()))), notFinite)

	for _, s := range l.summaries {
		l.gather(s, l.next[k])
	}
	for _, p := range l.probes {
		_, held := l.held[p.of]
		if !held && !slices.ContainsFunc(l.summaries, func(s summary) bool { return s.result == p.of }) {
			l.held[p.of] = l.variable("seen", zero)
			l.next[l.held[p.of]] = p.of
		}
	}
	return nil
}

// gather updates a summary with the count-th value of its path.
func (l *loop) gather(s summary, count node) {
	g, lowest := l.g, l.g.Const(math.Inf(-1))
	runningMean := func(m node) node { return g.AddProduct(m, g.Sub(s.of, m), g.Div(one, count)) }
	switch s.kind {
	case peak:
		l.next[l.carry(s.result, lowest)] = g.Max(s.of, s.result)
	case peakTime:
		best := l.control("peak", lowest)
		l.next[best] = g.Max(s.of, best)
		known := g.Equal(l.next[best], l.next[best])
		l.next[l.steer(s.result, zero)] = g.If(known, g.If(g.Less(best, s.of), l.t, s.result), g.Const(math.NaN()))
	case mean:
		l.next[l.carry(s.result, zero)] = runningMean(s.result)
	case variance:
		// Welford's update.
		m := l.variable("mean", zero)
		l.next[m] = runningMean(m)
		square := g.Mul(g.Sub(s.of, m), g.Sub(s.of, l.next[m]))
		l.next[l.carry(s.result, zero)] = g.AddProduct(s.result, g.Sub(square, s.result), g.Div(one, count))
	case total:
		l.next[l.carry(s.result, zero)] = g.Add(s.result, s.of)
	}
}

// heun returns the states of an SDE one step on:
//
//	guess = x + f(x)·h + σ(x)·ΔW
//	next  = guess + (f(guess) − f(x))·h/2
//
// The noise is taken at the start, as Itô's integral has it. The drift is of
// second order, so that weak noise does not leave the error of Euler's method.
func (l *loop) heun() []node {
	g, h := l.g, l.stride()
	guess := each(l.states, func(st state) node {
		drifted := g.AddProduct(st.x, g.Const(h), st.rate)
		if st.noise == zero {
			return drifted
		}
		l.perStep = append(l.perStep, l.newSource(normal))
		return g.AddProduct(drifted, g.Scale(math.Sqrt(h), st.noise), l.perStep[len(l.perStep)-1])
	})
	next := l.at(l.next[l.t], guess, l.rates()...)
	tooFast := zero
	for i, st := range l.states {
		next[i] = g.AddProduct(guess[i], g.Const(h/2), g.Sub(next[i], st.rate))
		tooFast = g.Or(tooFast, g.Less(g.Derive(st.x, st.rate)[0], g.Const(-l.mostRelaxation(st)/h)))
	}
	// A state that relaxes within one step is not resolved. A singular drift
	// may do so now and then without harm.
	unresolved := l.control("unresolved", zero)
	l.next[unresolved] = g.Add(unresolved, tooFast)
	l.report(g.Less(g.Const(float64(l.steps)/20), l.next[unresolved]), unstable)
	return next
}

// mostRelaxation returns the largest h·λ at which a state that relaxes at the
// rate λ counts as resolved. A noisy state's variance is 2% low at 1/4 and a
// third low at 1, which only steps of the user's own choosing may cause.
func (l *loop) mostRelaxation(st state) float64 {
	if st.noise == zero || l.ownSteps {
		return 1
	}
	return 0.25
}
