package equations

// agenda is the queue of an ODE. A step ends where an event is due, or where the
// threshold of a condition is crossed.
type agenda struct {
	*queue
	solver *solver
}

func (o *solver) newAgenda() *agenda {
	return &agenda{o.newQueue(o.switches.atStart(o.switches.conditions...)), o}
}

// apply adds to a crossing the event that happens in this step, if any. It
// returns whether one waits after that.
//
// With λ for how late the step is, and f and f⁺ for the rates before and after,
// an event G leaves the states at G(x − λf) + λf⁺. The value of λ is negligible,
// but its derivative is that of the event's time.
func (a *agenda) apply(end moment, c *crossing) (stillWaiting node) {
	if len(a.entries) == 0 {
		return zero
	}
	g, switches := a.g, a.solver.switches
	happens, due, tie := a.choose()
	late := g.Sub(a.t, due)
	before := a.shift(moment{a.t, a.xs()}, a.solver.slopes(), g.Neg(late))
	after := moment{before.t, a.statesAfter(happens, before)}
	switches.reset(a.waiting, before, after, c)
	resumed := a.shift(after, switches.inModes(*c, after, a.rates()...), late)
	for j := range c.x {
		c.x[j] = g.If(a.waiting, resumed.x[j], c.x[j])
	}
	c.rates = switches.inModes(*c, moment{end.t, c.x}, a.rates()...)

	lands := g.And(a.isDue(a.earliest, end.t), g.Not(c.crossed))
	c.late = g.If(a.waiting, late, g.If(lands, g.Sub(end.t, a.earliest), c.late))
	c.jumps = g.Or(c.jumps, a.waiting)

	triggered := a.shift(moment{end.t, c.x}, c.rates, g.Neg(c.late))
	for j, x := range after.x {
		triggered.x[j] = g.If(a.waiting, x, triggered.x[j])
	}
	p := a.advance(happens, switches.inModes(*c, end, switches.conditions...), triggered, end.t)
	c.updates, c.troubles = append(c.updates, p.updates...), append(p.troubles, tie)
	return p.waiting
}

// shift moves a moment along the rates by a negligible time.
func (a *agenda) shift(m moment, rates []node, by node) moment {
	moved := moment{a.g.Add(m.t, by), make([]node, len(m.x))}
	for i, x := range m.x {
		moved.x[i] = a.g.Add(x, displacement(a.g, by, rates[i]))
	}
	return moved
}
