package equations

import (
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// wait returns a step that should just pass the nearest threshold ahead.
func (s *switches) wait() node {
	g := s.g
	never := g.Const(math.Inf(1))
	shortest := never
	for _, th := range s.all {
		speed := th.slope
		wait := g.Div(g.Sub(th.edge(g, g.Less(zero, speed)), th.level), speed)
		// Rounding can leave the level a hair short of a side that it has entered.
		ahead := g.And(g.Less(zero, wait), g.Not(g.Or(th.sliding, th.inNoise(g, speed, 1))))
		if !th.isFloor {
			ahead = g.And(ahead, g.Less(g.Mul(th.mode, speed), zero))
		}
		wait = g.If(ahead, g.AddProduct(wait, g.Const(0.5), s.tiny), never)
		reached := g.AddProduct(th.level, s.h, speed)
		shortest = g.Min(shortest, g.If(th.staysClear(g, interval{Lo: reached, Hi: reached}), never, wait))
	}
	return shortest
}

// crossing is the end of a step, with at most one threshold crossed.
type crossing struct {
	x, rates []node
	// modes maps the modes, sliding flags and pieces to their new values.
	modes   map[node]node
	updates []update
	// crossed holds if a threshold was crossed, and jumps if a rate or a state jumped.
	crossed, jumps node
	// late is how long ago the threshold was crossed. It is tiny, but its
	// derivative is not: that is how the time of the crossing moves.
	late node
	// conflict holds if no blend keeps still all the levels that slide.
	conflict node
	// troubles are those of the events.
	troubles []trouble
}

func (c crossing) modeUpdates() (updates []update) {
	for _, variable := range slices.Sorted(maps.Keys(c.modes)) {
		updates = append(updates, update{variable, c.modes[variable]})
	}
	return updates
}

// displacement returns time·rate. Where the rate is zero, a time whose derivative
// is unknown leaves no trace.
func displacement(g *autodiff.Graph, time, rate node) node {
	return g.Apply(autodiff.Chain, time, rate)
}

// move holds conditions on what a level did in a step: whether its mode changes,
// whether it went up, and whether it came to rest on the edge.
type move struct{ flips, rises, rests node }

// cross asks for a shorter step if this one overshot a threshold, and otherwise
// changes the modes. end is the trial's end with its roots settled.
func (s *switches) cross(trial, end moment, h node) crossing {
	g, never, c := s.g, s.g.Const(math.Inf(1)), crossing{modes: map[node]node{}}
	for _, u := range s.renewals {
		c.modes[u.variable] = s.on(end, u.value)[0]
	}
	before := s.inModes(c, end, s.rates()...)
	var moves []move
	for _, th := range s.all {
		ends := s.on(end, th.level, th.speed, th.inNoise(g, th.speed, 1), th.inNoise(g, th.speed, noiseSlack))
		level, speed := ends[0], ends[1]
		rise := g.Less(th.level, level)
		past := g.Sub(level, th.edge(g, rise))
		// A tank that has emptied rests exactly on the edge, which is no noise.
		rests := zero
		if s.isRoot(th.level) {
			rests = g.And(g.Equal(past, zero), g.Equal(speed, zero))
		}
		ignored := g.Or(th.sliding, g.And(ends[2], g.Not(rests)))
		crossed := g.And(g.Less(zero, g.Mul(g.Sub(th.modeAt(g, level), th.mode), g.Sign(g.Sub(level, th.level)))), g.Not(ignored))
		share := g.Min(g.Div(past, g.Sub(level, th.level)), one) // of the step that lies past the edge
		placed := g.Or(g.Or(g.LessEqual(g.Mul(share, h), s.tiny), g.LessEqual(g.Abs(past), g.Scale(1e-14, th.size))), ends[3])
		retry := g.If(g.And(crossed, g.Not(placed)), g.Mul(h, g.Max(g.Mul(s.aim(h, one, 0.1), g.Sub(one, share)), g.Const(0.1))), never)

		// Of thresholds that coincide, the others wait for the next step.
		flip := g.And(crossed, g.Not(c.crossed))
		// A level that only grazes its edge does not tell how the crossing's time moves.
		late, grazing := g.Div(past, speed), zero
		if !th.isCorner {
			grazing = s.unknown()
		}
		late = g.If(g.LessEqual(g.Abs(late), g.AddProduct(s.h, g.Const(4), s.tiny)), late, grazing)

		// All the above is skipped while every lane stays clear.
		flip, late, rests = g.If(th.clear, zero, flip), g.If(th.clear, zero, late), g.If(th.clear, zero, rests)
		s.retry, c.late = g.Min(g.If(th.clear, never, retry), s.retry), g.If(flip, late, c.late)
		if c.crossed = g.Or(c.crossed, flip); !th.isCorner {
			c.jumps = g.Or(c.jumps, flip)
		}
		moves = append(moves, move{flip, rise, rests})
	}
	for i, th := range s.all {
		s.settle(th, end, moves[i], &c)
	}
	// The states have followed the old rates for too long. The derivative of this
	// correction is the jump that a discontinuity causes in their derivatives.
	jumps := s.inModes(c, end, s.rates()...)
	for i, after := range jumps {
		jumps[i] = displacement(g, c.late, difference(g, after, before[i]))
	}
	c.x = slices.Clone(end.x)
	for i, jump := range jumps {
		c.x[i] = g.Add(c.x[i], g.If(c.crossed, jump, zero))
	}
	c.rates = s.ratesAfter(c, trial, end)
	return c
}

// ratesAfter returns the rates after a crossing. Most often nothing has changed,
// and they are those at the end of the trial.
func (s *switches) ratesAfter(c crossing, trial, end moment) []node {
	g, changed := s.g, c.crossed
	for _, u := range c.modeUpdates() {
		changed = g.Or(changed, g.Apply(autodiff.NotEqual, u.variable, u.value))
	}
	for i, x := range end.x {
		if x != trial.x[i] {
			changed = g.Or(changed, g.Apply(autodiff.NotEqual, x, trial.x[i]))
		}
	}
	same, rates := s.on(trial, s.rates()...), s.inModes(c, moment{end.t, c.x}, s.rates()...)
	for i := range rates {
		rates[i] = g.If(changed, rates[i], same[i])
	}
	return rates
}

// inModes returns expressions at a moment, in the modes after a crossing.
func (s *switches) inModes(c crossing, m moment, expressions ...node) []node {
	moved := pairs(s.xs(), m.x)
	moved[s.t] = m.t
	maps.Copy(moved, c.modes)
	return s.g.Substitute(moved, expressions...)
}

// settle chooses a threshold's mode after a step, given those within it.
func (s *switches) settle(th *threshold, end moment, m move, c *crossing) {
	g, flip, rise := s.g, m.flips, m.rises
	lower := g.Const(-1)
	if th.isFloor {
		lower = g.If(th.sliding, th.mode, g.Sub(th.edge(g, rise), one))
	}
	upper := th.upper(g, lower)
	mode := g.If(flip, g.If(m.rests, zero, g.If(rise, upper, lower)), th.mode)
	// A threshold within this one may have made its level jump.
	jumped := zero
	if old, level := s.on(end, th.level)[0], s.inModes(*c, end, th.level)[0]; level != old {
		jumped = g.Not(g.Equal(level, old))
		mode = g.If(jumped, th.modeAt(g, level), mode)
	}
	if th.sliding != zero {
		c.modes[th.mode] = lower
		speeds := s.inModes(*c, end, th.below, th.above)
		pushedUp, pushedDown := g.Less(zero, speeds[0]), g.Less(speeds[1], zero)
		sliding := g.And(g.And(g.Or(flip, th.sliding), g.Not(jumped)), g.And(pushedUp, pushedDown))
		mode = g.If(sliding, lower, g.If(g.And(th.sliding, g.Not(jumped)), g.If(pushedUp, upper, lower), mode))
		c.modes[th.sliding] = sliding

		drift := g.Abs(th.slope)
		c.conflict = g.Or(c.conflict, g.And(th.holds(g), g.Less(g.Scale(1e-6, g.Sub(th.below, th.above)), drift)))
	}
	c.modes[th.mode] = mode
}

// reset chooses the modes anew, if the condition holds, for the levels that an
// event has moved.
func (s *switches) reset(condition node, before, after moment, c *crossing) {
	g := s.g
	for _, th := range s.all {
		old, level := s.on(before, th.level)[0], s.inModes(*c, after, th.level)[0]
		if level == old {
			continue
		}
		moved := g.And(condition, g.Not(g.Equal(level, old)))
		if c.modes[th.mode] = g.If(moved, th.modeAt(g, level), c.modes[th.mode]); th.sliding != zero {
			c.modes[th.sliding] = g.And(c.modes[th.sliding], g.Not(moved))
		}
	}
}
