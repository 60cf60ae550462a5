package equations

import (
	"maps"

	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// trackConditions returns the updates of an ODE's count and first_time summaries.
// Their conditions change only where a step ends.
func (o *solver) trackConditions(end moment, c crossing) (updates []update) {
	g := o.g
	// A level that slides is on its threshold, where >= holds and > does not.
	c.modes = maps.Clone(c.modes)
	for _, th := range o.switches.all {
		if th.sliding != zero {
			c.modes[th.mode] = g.If(c.modes[th.sliding], th.edge(g, one), c.modes[th.mode])
		}
	}
	for _, s := range o.summaries {
		if !s.kind.OfCondition() {
			continue
		}
		condition, early := o.switches.paths[s.of], o.precedes(end.t, s.window)
		held, holds := o.control("held", o.switches.atStart(condition)[0]), o.switches.inModes(c, end, condition)[0]
		if s.kind == summary.Count {
			count := g.Add(o.steer(s.result, zero), g.Less(held, holds))
			updates = append(updates, update{held, holds}, update{s.result, g.If(early, zero, count)})
			continue
		}
		// A crossing at the window's very start may be placed a rounding error before it.
		crossed, from := g.Sub(end.t, g.If(holds, c.late, zero)), g.Const(s.window.From)
		time := g.If(held, o.carry(s.result, zero), g.If(g.Less(crossed, from), from, crossed))
		updates = append(updates, update{held, g.If(early, holds, g.Or(held, holds))}, update{s.result, g.If(early, end.t, time)})
	}
	return updates
}
