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
	l.next[l.steer(l.t, zero)] = g.Scale(l.stepSize(), l.next[k])
	l.report(g.Equal(k, l.stop), arrived)

	next := each(l.states, func(st state) node { return st.next })
	if l.form == sde {
		next = l.heun()
	}
	starts, next := l.addStepEvents(l.next[l.t], next)
	// x − x is 0 if x is finite, and otherwise NaN.
	invalid := zero
	for i, st := range l.states {
		l.next[l.carry(st.x, starts[i])] = next[i]
		invalid = g.Add(invalid, g.Sub(next[i], next[i]))
	}
	blownUp := g.And(g.Not(g.Equal(invalid, zero)), g.Less(k, g.Const(l.lastStop())))
	if l.report(blownUp, notFinite); l.form == sde {
		l.checkSteps(k, blownUp)
	}

	for _, s := range l.summaries {
		l.gather(s, l.next[k])
	}
	for _, p := range l.probes {
		_, held := l.held[p.of]
		if !held && !slices.ContainsFunc(l.summaries, func(s summary) bool { return s.result == p.of }) {
			l.held[p.of] = l.variable("seen")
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
		m := l.variable("mean")
		l.next[m] = runningMean(m)
		square := g.Mul(g.Sub(s.of, m), g.Sub(s.of, l.next[m]))
		l.next[l.carry(s.result, zero)] = g.AddProduct(s.result, g.Sub(square, s.result), g.Div(one, count))
	case total:
		l.next[l.carry(s.result, zero)] = g.Add(s.result, s.of)
	}
}
