package equations

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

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
			o.checkTurns(d, h, k.path, k.inWindow(best))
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
	k.set(old.place, zero, best.place)
	return old.value
}

// climbInTime declares a highest point whose time is wanted, and climbs from it.
func (k *climber) climbInTime(time node) (old, best highest) {
	g := k.g
	old = highest{k.control("peak", k.switches.atStart(k.path)[0]), k.carry(time, zero), k.control("climbing", one), k.control("place", zero)}
	// Of the equal peaks of a cycle the first counts, not the one that the
	// errors happen to raise.
	size := k.control("size", zero)
	k.set(size, zero, g.Max(size, g.Abs(k.path)))
	margin := g.Scale(100*k.tolerance, size)
	return old, k.blankIfVague(old, k.climb(old, margin), margin)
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
	// The search for a trough starts where a step ends far enough below the peak. So a step
	// that may dip that far is halved, until one ends there or the dip proves too shallow.
	rise, fall := k.pathSlopes()
	dips := g.And(g.And(g.Less(rise, zero), g.Less(zero, fall)), g.Less(k.finest(), k.h))
	lowest := g.AddProduct(g.Min(k.path, k.on(k.end, k.path)[0]), g.Scale(0.5, k.h), g.Min(rise, g.Neg(fall)))
	noise := g.AddProduct(k.noiseOf(x), g.Const(roundoff), termSize(g, x, nil))
	turns, period := cycles.Advance(best.value, best.time, g.If(dips, g.Min(lowest, now), now), g.Scale(cycleSlack, noise))
	k.askRetry(g.And(turns, dips), g.Scale(0.5, k.h))
	for _, v := range cycles.Variables() {
		k.set(v.Node, v.Start, v.Next)
	}
	k.set(old.value, g.Neg(k.after(x)[0]), g.If(turns, g.Neg(now), best.value))
	k.set(old.time, k.end.t, g.If(turns, g.Sub(k.end.t, k.crossing.late), best.time))
	k.set(old.climbing, one, g.Or(turns, best.climbing))
	k.set(old.place, zero, g.If(turns, zero, best.place))
	k.set(k.carry(k.result, zero), zero, period)
	return old.value
}

// checkTurns splits a step in which a path that is near its best may turn twice.
// A Bézier curve turns no more often than its control points do, and rises no higher.
func (o *solver) checkTurns(d *denseOutput, h, path, best node) {
	g, p := o.g, d.controlPoints(path)
	// A start from rest counts as a turn, as it shows no rise.
	turns := g.Equal(p[0], p[1])
	for k := 1; k < len(p)-1; k++ {
		turns = g.Add(turns, g.Less(g.Mul(g.Sub(p[k], p[k-1]), g.Sub(p[k+1], p[k])), zero))
	}
	top, best := g.Max(g.Max(p[1], p[2]), p[3]), g.Max(best, path)
	mayHide := g.And(g.Less(one, turns), g.Less(g.AddProduct(best, g.Const(10*o.tolerance), g.Abs(best)), top))
	// Where a path is flat to rounding its values disagree with its slopes, however short the step.
	o.splitIf(g.If(mayHide, g.Less(g.Add(best, o.roundingOf(path, h)), top), zero))
}
