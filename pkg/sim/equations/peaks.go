package equations

// highest is the greatest value of a path so far, and when it was reached.
type highest struct {
	value, time node
	// climbing is set while the path rises on from there.
	climbing node
}

// trackPeaks returns the updates of an ODE's peak and peak_time summaries.
func (o *solver) trackPeaks(end moment, h node, d *denseOutput, c crossing) (updates []update) {
	g, checked := o.g, map[node]bool{}
	checkTurns := func(path, best node) {
		if !checked[path] {
			o.checkTurns(d, path, best)
		}
		checked[path] = true
	}
	for _, s := range o.summaries {
		if s.kind != peak && s.kind != peakTime {
			continue
		}
		path := o.switches.peaked[s.of]
		first := o.switches.atStart(path)[0]
		if s.kind == peak {
			checkTurns(path, s.result)
			best := o.climb(highest{value: o.carry(s.result, first)}, zero, path, end, h, c)
			updates = append(updates, update{s.result, best.value})
			continue
		}
		// Of the equal peaks of a cycle the first counts, not the one that the
		// errors happen to raise.
		old := highest{o.control("peak", first), o.carry(s.result, zero), o.control("climbing", one)}
		size := o.control("size", zero)
		checkTurns(path, old.value)
		best := o.climb(old, g.Scale(100*o.tolerance, size), path, end, h, c)
		best.time = g.If(g.Equal(best.time, old.time), best.time, o.blankIfFast(best.time, path))
		updates = append(updates,
			update{size, g.Max(size, g.Abs(path))}, update{old.value, best.value}, update{old.climbing, best.climbing},
			update{old.time, g.If(g.IsFinite(best.value), best.time, best.value)})
	}
	return updates
}

// checkTurns splits a step in which a path that is near its best may turn twice.
// It judges by the cubic with the path's values and slopes at the ends.
func (o *solver) checkTurns(d *denseOutput, path, best node) {
	g := o.g
	// The cubic's slope is a Bézier curve with these control points.
	first, last := d.tangents(path)
	middle := g.AddProduct(g.Neg(g.Add(first, last)), g.Const(3), g.Sub(d.at(4, path), path))
	both := g.Mul(first, last)
	// It changes sign twice if the middle one opposes both, and outweighs them.
	turnsTwice := g.And(g.Less(g.Mul(middle, g.Add(first, last)), zero), g.And(g.LessEqual(zero, both), g.Less(both, g.Mul(middle, middle))))
	reach := g.Abs(g.Sub(first, middle))
	o.splitIf(g.And(turnsTwice, g.Less(g.AddProduct(best, g.Const(10*o.tolerance), g.Abs(best)), g.Add(path, reach))))
}

// blankIfFast returns time, but with NaN for its derivatives if the path reads a
// state that relaxes many times within a step. The slope of such a state is the
// difference of large terms, too rough to differentiate its root.
func (o *solver) blankIfFast(time, path node) node {
	g, fast := o.g, zero
	for _, st := range o.states {
		if g.DependsOn(path, st.x) {
			fast = g.Or(fast, g.Less(g.Mul(o.h, g.Derive(st.x, st.rate)[0]), g.Const(-4)))
		}
	}
	return g.If(fast, g.Add(time, o.unknown()), time)
}

// climb returns the highest point after a step. A separate rise must beat the
// old one by the margin.
//
// A step over a turning point that could be the highest is retried until it is
// very short. The slope is then as good as straight, and its root is the time.
func (o *solver) climb(best highest, margin, path node, end moment, h node, c crossing) highest {
	g := o.g
	from, rise := path, o.speed(o.slopes(), path)[0]
	ends := o.on(end, path, o.speed(o.rates(), path)[0])
	to, fall := ends[0], ends[1]

	turns := g.And(g.Less(zero, rise), g.LessEqual(fall, zero))
	ascent := g.Mul(h, g.Div(rise, g.Sub(rise, fall)))
	reach := g.Mul(h, g.Max(rise, g.Neg(fall)))
	matters := g.And(g.Less(g.Scale(10*o.tolerance, g.Abs(from)), reach), g.LessEqual(best.value, g.Add(from, g.Scale(2, reach))))
	fine := g.Max(g.Scale(2e-4, g.Min(o.h, o.provable)), o.tiny)
	// A stiff state's slope magnifies its error, which closing in by stages lets die away.
	o.askRetry(g.And(g.And(turns, matters), g.Less(fine, h)), g.Max(g.Scale(0.8, ascent), fine))

	consider := func(possible, value, time, slope node) {
		higher := g.And(possible, g.Not(g.LessEqual(value, g.Add(best.value, g.If(best.climbing, zero, margin)))))
		higher = g.And(higher, g.Equal(best.value, best.value)) // a NaN takes the record and keeps it
		rising := g.Less(g.Scale(1e-14, g.Abs(value)), g.Mul(slope, o.h))
		stays := g.Or(higher, g.And(best.climbing, g.Equal(value, best.value)))
		best = highest{g.If(higher, value, best.value), g.If(higher, time, best.time), g.If(possible, g.And(stays, rising), best.climbing)}
	}
	consider(turns, g.AddProduct(from, g.Scale(0.5, rise), ascent), g.Add(o.t, ascent), zero)
	// A step that ends on a threshold is taken back to it, on either side.
	crossed := g.Sub(end.t, c.late)
	consider(one, g.Sub(to, displacement(g, c.late, fall)), crossed, fall)
	if len(c.modes)+len(o.events) > 0 {
		after := o.switches.inModes(c, moment{end.t, c.x}, path, o.speed(o.rates(), path)[0])
		value := g.Sub(after[0], displacement(g, c.late, after[1]))
		consider(g.Not(g.And(g.Equal(after[0], to), g.Equal(after[1], fall))), value, crossed, after[1])
	}
	return best
}
