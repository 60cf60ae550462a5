package equations

// highest is the greatest value of a path so far, and when it was reached.
type highest struct {
	value, time node
	// climbing is set while the path rises on from there.
	climbing node
}

// trackPeaks returns the updates of an ODE's peak and peak_time summaries.
func (o *solver) trackPeaks(end moment, h node, c crossing) (updates []update) {
	for _, s := range o.summaries {
		if s.kind != peak && s.kind != peakTime {
			continue
		}
		path := o.switches.peaked[s.of]
		first := o.switches.atStart(path)[0]
		if s.kind == peak {
			best := o.climb(highest{value: o.carry(s.result, first)}, zero, path, end, h, c)
			updates = append(updates, update{s.result, best.value})
			continue
		}
		// Of the equal peaks of a cycle the first counts, not the one that the
		// errors happen to raise.
		old := highest{o.control("peak", first), o.carry(s.result, zero), o.control("climbing", one)}
		best := o.climb(old, o.g.Scale(100*o.tolerance, o.g.Abs(old.value)), path, end, h, c)
		updates = append(updates, update{old.value, best.value}, update{old.time, o.g.Add(best.time, o.g.If(o.g.IsFinite(best.value), zero, best.value))}, update{old.climbing, best.climbing})
	}
	return updates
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
	fine := g.Max(g.Scale(2e-4, o.h), o.tiny)
	o.askRetry(g.And(g.And(turns, matters), g.Less(fine, h)), g.Max(g.Sub(ascent, g.Scale(0.5, fine)), fine))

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
	consider(one, g.AddProduct(to, g.Neg(fall), c.late), crossed, fall)
	if len(c.modes) > 0 {
		after := o.switches.inModes(c, moment{end.t, c.x}, path, o.speed(o.rates(), path)[0])
		value := g.AddProduct(after[0], g.Neg(after[1]), c.late)
		consider(g.Not(g.And(g.Equal(after[0], to), g.Equal(after[1], fall))), value, crossed, after[1])
	}
	return best
}
