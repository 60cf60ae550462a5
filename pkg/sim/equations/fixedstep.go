package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/sim/summary"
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
		l.gather(s, k)
	}
	for _, p := range l.probes {
		_, held := l.held[p.of]
		if !held && !slices.ContainsFunc(l.summaries, func(s gathered) bool { return s.result == p.of }) {
			l.held[p.of] = l.variable("seen")
			l.next[l.held[p.of]] = p.of
		}
	}
	return nil
}

// gather updates a summary with what step k sees of its path.
func (l *loop) gather(s gathered, k node) {
	g, h := l.g, l.stepSize()
	first, last := g.Round(g.Const(s.window.From/h)), g.Round(g.Const(s.window.To/h))
	sample := summary.Sample{Time: l.t, Share: g.Div(one, l.next[k]), Length: g.Less(first, k)}
	if first != zero {
		sample.Fresh, sample.Share = g.LessEqual(k, first), g.Div(one, g.Max(g.Sub(l.next[k], first), one))
	}
	if l.form == sde {
		// The trapezoid rule.
		sample.Length = g.Scale(h/2, g.Add(sample.Length, g.Less(k, last)))
	}
	l.gatherSample(s, sample)
}

func (l *loop) gatherSample(s gathered, sample summary.Sample) {
	g := l.g
	variables := summary.Gather(g, s.kind, s.of, sample)
	named := map[node]node{variables[0].Node: s.result}
	for _, v := range variables {
		l.next[l.declareVariable(g.Substitute(named, v.Node)[0], v)] = g.Substitute(named, v.Next)[0]
	}
}
