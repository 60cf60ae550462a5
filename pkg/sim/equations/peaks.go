package equations

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// highest is the greatest value of a path so far, and when it was reached.
type highest struct {
	value, time node
	// climbing is set while the path rises on from there.
	climbing node
}

// trackPeaks returns the updates of the summaries of an ODE that rest on turning points.
func (o *solver) trackPeaks(end moment, h node, d *denseOutput, c crossing) (updates []update) {
	type search struct {
		of     node
		window summary.Window
	}
	checked := map[search]bool{}
	for _, s := range o.summaries {
		if !s.kind.OfTurns() {
			continue
		}
		k := climber{solver: o, gathered: s, path: o.switches.paths[s.of], end: end, h: h, crossing: c}
		var best node
		switch s.kind {
		case summary.Peak:
			best = k.trackPeak()
		case summary.PeakTime:
			best = k.trackPeakTime()
		default:
			best = k.trackPeriod()
		}
		if key := (search{k.path, s.window}); !checked[key] {
			checked[key] = true
			o.checkTurns(d, k.path, k.inWindow(best))
		}
		updates = append(updates, k.updates...)
	}
	return updates
}

// climber follows the path of one summary over a step. Each of its track methods
// returns the variable that holds the highest value so far.
type climber struct {
	*solver
	gathered
	path, h  node
	end      moment
	crossing crossing
	updates  []update
}

// set updates a variable, which has its first value until the window opens.
func (k *climber) set(variable, first, value node) {
	k.updates = append(k.updates, update{variable, k.g.If(k.precedes(k.end.t, k.window), first, value)})
}

// inWindow returns the value to beat, which outside the window nothing can.
func (k *climber) inWindow(best node) node {
	return k.g.If(k.within(k.window), best, k.g.Const(math.Inf(1)))
}

// after returns expressions as the step leaves them.
func (k *climber) after(expressions ...node) []node {
	return k.switches.inModes(k.crossing, moment{k.end.t, k.crossing.x}, expressions...)
}

func (k *climber) trackPeak() node {
	old := highest{value: k.carry(k.result, k.switches.atStart(k.path)[0])}
	k.set(k.result, k.after(k.path)[0], k.climb(old, zero).value)
	return k.result
}

func (k *climber) trackPeakTime() node {
	g := k.g
	old, best := k.climbInTime(k.result)
	k.set(old.value, k.after(k.path)[0], best.value)
	k.set(old.time, k.end.t, g.If(g.IsFinite(best.value), best.time, best.value))
	k.set(old.climbing, one, best.climbing)
	return old.value
}

// climbInTime declares a highest point whose time is wanted, and climbs from it.
func (k *climber) climbInTime(time node) (old, best highest) {
	g := k.g
	old = highest{k.control("peak", k.switches.atStart(k.path)[0]), k.carry(time, zero), k.control("climbing", one)}
	// Of the equal peaks of a cycle the first counts, not the one that the
	// errors happen to raise.
	size := k.control("size", zero)
	k.set(size, zero, g.Max(size, g.Abs(k.path)))
	best = k.climb(old, g.Scale(100*k.tolerance, size))
	best.time = g.If(g.Equal(best.time, old.time), best.time, k.blankIfFast(best.time, k.path))
	return old, best
}

// cycleSlack is how many times its noise a path must swing by to have a period.
const cycleSlack = 25

func (k *climber) trackPeriod() node {
	g, cycles, x := k.g, summary.NewCycles(k.g), k.path
	for _, v := range cycles.Variables() {
		k.declareVariable(v.Node, v)
	}
	k.path = g.Mul(cycles.Sign(), x)
	old, best := k.climbInTime(g.Input("turn"))
	now := k.after(k.path)[0]
	turns, period := cycles.Advance(best.value, best.time, now, g.Scale(cycleSlack, k.noiseOf(x)))
	for _, v := range cycles.Variables() {
		k.set(v.Node, v.Start, v.Next)
	}
	k.set(old.value, g.Neg(k.after(x)[0]), g.If(turns, g.Neg(now), best.value))
	k.set(old.time, k.end.t, g.If(turns, g.Sub(k.end.t, k.crossing.late), best.time))
	k.set(old.climbing, one, g.Or(turns, best.climbing))
	k.set(k.carry(k.result, zero), zero, period)
	return old.value
}

// checkTurns splits a step in which a path that is near its best may turn twice.
// A Bézier curve turns no more often than its control points do, and rises no higher.
func (o *solver) checkTurns(d *denseOutput, path, best node) {
	g, p := o.g, d.controlPoints(path)
	// A start from rest counts as a turn, as it shows no rise.
	turns := g.Equal(p[0], p[1])
	for k := 1; k < len(p)-1; k++ {
		turns = g.Add(turns, g.Less(g.Mul(g.Sub(p[k], p[k-1]), g.Sub(p[k+1], p[k])), zero))
	}
	top, best := g.Max(g.Max(p[1], p[2]), p[3]), g.Max(best, path)
	o.splitIf(g.And(g.Less(one, turns), g.Less(g.AddProduct(best, g.Const(10*o.tolerance), g.Abs(best)), top)))
}

// blankIfFast returns time, but with NaN for its derivatives if the path reads a
// state that relaxes many times within a step. The slope of such a state is the
// difference of large terms, too rough to differentiate its root.
func (o *solver) blankIfFast(time, path node) node {
	g, fast := o.g, zero
	for _, st := range o.states {
		if g.DependsOn(path, st.x) {
			fast = g.Or(fast, g.Less(g.Mul(o.h, g.Derive(st.x, st.rate)[0]), g.Const(-4*o.scheme.stride)))
		}
	}
	return g.If(fast, g.Add(time, o.unknown()), time)
}

// climb returns the highest point after a step. A separate rise must beat the
// old one by the margin.
//
// A step over a turning point that could be the highest is retried until it is
// very short. The slope is then as good as straight, and its root is the time.
func (k *climber) climb(best highest, margin node) highest {
	o, g, path, end, h, c := k.solver, k.g, k.path, k.end, k.h, k.crossing
	from, rise := path, o.speed(o.slopes(), path)[0]
	ends := o.on(end, path, o.speed(o.rates(), path)[0])
	to, fall := ends[0], ends[1]

	turns := g.And(g.Less(zero, rise), g.LessEqual(fall, zero))
	ascent := g.Mul(h, g.Div(rise, g.Sub(rise, fall)))
	reach := g.Mul(h, g.Max(rise, g.Neg(fall)))
	whole, height := g.Min(o.h, o.provable), reach
	if best.time != zero {
		// A flat top has its value long before it has its time.
		height = g.Mul(reach, g.Mul(g.Div(whole, h), g.Div(whole, h)))
	}
	matters := g.And(g.Less(g.Scale(10*o.tolerance, g.Abs(from)), height), g.LessEqual(k.inWindow(best.value), g.AddProduct(g.Max(from, to), g.Const(2), reach)))
	fine := g.Max(g.Scale(o.scheme.overPeak, whole), o.tiny)
	// A stiff state's slope magnifies its error, which closing in by stages lets die away.
	aim := o.aim(h, turns, 0.2)
	o.askRetry(g.And(g.And(turns, matters), g.Less(fine, h)), g.Max(g.Max(g.Mul(aim, ascent), g.Scale(0.1, h)), fine))
	// A step that fell short as planned knows how far is left, which spares a whole one that overshoots.
	nears := g.And(g.And(g.Less(zero, fall), g.Less(fall, rise)), g.And(matters, g.Equal(h, o.limit)))
	o.sequel = g.If(nears, g.Min(g.Max(g.Mul(aim, g.Sub(ascent, h)), fine), o.sequel), o.sequel)

	consider := func(possible, value, time, slope node) {
		higher := g.And(possible, g.Not(g.LessEqual(value, g.Add(best.value, g.If(best.climbing, zero, margin)))))
		higher = g.And(higher, g.Equal(best.value, best.value)) // a NaN takes the record and keeps it
		rounding := g.Scale(1e-14, g.Abs(value))
		rising, level := g.Less(rounding, g.Mul(slope, o.h)), g.And(best.climbing, g.LessEqual(best.value, g.Add(value, rounding)))
		if possible == turns {
			// The last step may have ended as high as the turn, to within rounding. Only the turn's time has a derivative.
			higher = g.Or(higher, g.And(turns, level))
		}
		stays := g.Or(higher, level)
		best = highest{g.If(higher, value, best.value), g.If(higher, time, best.time), g.If(possible, g.And(stays, rising), best.climbing)}
	}
	consider(turns, g.AddProduct(from, g.Scale(0.5, rise), ascent), g.Add(o.t, ascent), zero)
	// A step that ends on a threshold is taken back to it, on either side.
	crossed := g.Sub(end.t, c.late)
	consider(one, g.Sub(to, displacement(g, c.late, fall)), crossed, fall)
	if len(c.modes)+len(o.events) > 0 {
		after := k.after(path, o.speed(o.rates(), path)[0])
		value := g.Sub(after[0], displacement(g, c.late, after[1]))
		consider(g.Not(g.And(g.Equal(after[0], to), g.Equal(after[1], fall))), value, crossed, after[1])
	}
	return best
}
