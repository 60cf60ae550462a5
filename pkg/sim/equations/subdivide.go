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

// whole returns the longest step that both the error and these checks allow.
func (o *solver) whole() node {
	if o.provable == zero {
		return o.h
	}
	return o.g.Min(o.h, o.provable)
}

// checkThresholds splits a step that may cross a threshold and cross back.
func (s *switches) checkThresholds(d *denseOutput, end moment, h node) {
	g, infinity := s.g, s.g.Const(math.Inf(1))
	for _, th := range s.all {
		region := interval{Lo: th.mode, Hi: g.Add(th.mode, one)}
		if !th.isFloor {
			region = interval{Lo: g.If(g.Less(th.mode, zero), g.Neg(infinity), zero), Hi: g.If(g.Less(zero, th.mode), infinity, zero)}
		}
		th.clear = th.staysClear(g, d.enclose(th.level)[0])
		if settled := s.on(end, th.level)[0]; settled != d.at(4, th.level) {
			th.clear = g.And(th.clear, th.staysClear(g, interval{Lo: settled, Hi: settled}))
		}
		hidden := s.mayLeaveAndReturn(d, h, th.level, region)
		hidden = g.And(hidden, g.Not(g.And(th.inNoise(g, th.slope, 1), s.on(end, th.inNoise(g, th.speed, 1))[0])))
		if hidden = g.If(th.clear, zero, hidden); th.sliding != zero {
			// Sliding ends where either side stops pushing back.
			positive, pushes := interval{Lo: zero, Hi: infinity}, d.enclose(th.below, th.above)
			ends := g.Or(s.mayLeaveAndReturn(d, h, th.below, positive), s.mayLeaveAndReturn(d, h, g.Neg(th.above), positive))
			hidden = g.If(th.sliding, g.If(g.And(g.Less(zero, pushes[0].Lo), g.Less(pushes[1].Hi, zero)), zero, ends), hidden)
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

// staysClear returns whether all of a level's range calls for the mode that it has.
// That is so in most steps, and spares them the finer checks.
func (th *threshold) staysClear(g *autodiff.Graph, levels interval) node {
	if th.isFloor {
		return g.And(g.Less(th.mode, levels.Lo), g.Less(levels.Hi, g.Add(th.mode, one)))
	}
	return g.Less(zero, g.Min(g.Mul(th.mode, levels.Lo), g.Mul(th.mode, levels.Hi)))
}
