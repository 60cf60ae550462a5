package equations

import (
	"math"
	"slices"
)

// agenda holds the events of an ODE. A step ends where one is due, or where its
// condition's threshold is crossed. Each event then takes a step of length zero,
// so one event may set off another. Of those that wait, the first listed goes first.
type agenda struct {
	*solver
	entries []agendaEntry
	// waiting holds if an event happens now, and earliest is the time of the next
	// timed one.
	waiting, earliest node
	// late is that of the last crossing, for the events that it sets off.
	late node
}

type agendaEntry struct {
	*event
	// waits holds if the event should happen now.
	waits node
	// A timed event has happened count times, and is next due at time.
	count, time node
	// Any other has a condition in terms of modes, which held after the last step
	// if wasTrue is set. It last happened at previous.
	condition, wasTrue, previous node
}

// simultaneous is the share of the time so far within which an event that
// repeats is taken to accumulate, as the bounces of a ball do.
const simultaneous = 1e-6

func (o *solver) newAgenda() *agenda {
	g := o.g
	a := &agenda{solver: o, earliest: g.Const(math.Inf(1))}
	for i, e := range o.events {
		entry := agendaEntry{event: e}
		if e.timed {
			entry.count = o.control("count", zero)
			entry.time = e.due(g, entry.count)
			entry.waits, a.earliest = a.isDue(entry.time, o.t), g.Min(a.earliest, entry.time)
		} else {
			entry.condition = o.switches.conditions[i]
			entry.wasTrue = o.control("was true", o.switches.atStart(entry.condition)[0])
			entry.waits, entry.previous = o.control("triggered", zero), o.control("previous", g.Const(math.Inf(-1)))
		}
		a.entries, a.waiting = append(a.entries, entry), g.Or(a.waiting, entry.waits)
	}
	if slices.ContainsFunc(o.events, func(e *event) bool { return !e.timed }) {
		a.late = o.variable("late")
	}
	return a
}

// isDue allows for rounding, so that an event at the time of a reading is seen by it.
func (a *agenda) isDue(time, now node) node { return a.g.LessEqual(time, a.g.Scale(1+1e-13, now)) }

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
	g, taken, late := a.g, zero, a.late
	happens := make([]node, len(a.entries))
	for i, e := range a.entries {
		happens[i], taken = g.And(e.waits, g.Not(taken)), g.Or(taken, e.waits)
		if e.timed {
			late = g.If(happens[i], g.Sub(a.t, e.time), late)
		}
	}
	before := a.shift(moment{a.t, a.xs()}, a.slopes(), g.Neg(late))
	after := slices.Clone(before.x)
	for i, e := range a.entries {
		for j, value := range a.on(before, e.values(a.xs())...) {
			if value != before.x[j] {
				after[j] = g.If(happens[i], value, after[j])
			}
		}
	}
	a.switches.reset(a.waiting, before, moment{before.t, after}, c)
	resumed := a.shift(moment{a.t, after}, a.switches.inModes(*c, moment{before.t, after}, a.rates()...), late)
	for j := range c.x {
		c.x[j] = g.If(a.waiting, resumed.x[j], c.x[j])
	}
	c.rates = a.switches.inModes(*c, moment{end.t, c.x}, a.rates()...)

	lands := g.And(a.isDue(a.earliest, end.t), g.Not(c.crossed))
	c.late = g.If(a.waiting, late, g.If(lands, g.Sub(end.t, a.earliest), c.late))
	c.jumps = g.Or(c.jumps, a.waiting)
	if a.late != zero {
		c.updates = append(c.updates, update{a.late, c.late})
	}
	for i, e := range a.entries {
		stillWaiting = g.Or(stillWaiting, a.advance(e, happens[i], end, c))
	}
	return stillWaiting
}

// advance updates an event's variables, and returns whether it waits after the step.
func (a *agenda) advance(e agendaEntry, happens node, end moment, c *crossing) node {
	g := a.g
	if e.timed {
		count := g.Add(e.count, happens)
		c.updates = append(c.updates, update{e.count, count})
		return a.isDue(e.due(g, count), end.t)
	}
	isTrue := a.switches.inModes(*c, end, e.condition)[0]
	waits := g.Or(g.And(e.waits, g.Not(happens)), g.Less(e.wasTrue, isTrue))
	c.updates = append(c.updates, update{e.wasTrue, isTrue}, update{e.waits, waits}, update{e.previous, g.If(happens, a.t, e.previous)})
	c.accumulates = g.Or(c.accumulates, g.And(happens, g.LessEqual(g.Sub(a.t, e.previous), g.Scale(simultaneous, a.t))))
	return waits
}

// shift moves a moment along the rates by a negligible time.
func (a *agenda) shift(m moment, rates []node, by node) moment {
	moved := moment{a.g.Add(m.t, by), make([]node, len(m.x))}
	for i, x := range m.x {
		moved.x[i] = a.g.Add(x, displacement(a.g, by, rates[i]))
	}
	return moved
}
