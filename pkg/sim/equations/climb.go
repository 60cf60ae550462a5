package equations

// highest is the greatest value of a path so far, and when it was reached.
type highest struct {
	value, time node
	// climbing is set while the path rises on from there.
	climbing node
	// place is atStepEnd, atTurn, or zero for a point that is certain: a corner, an
	// end of the window, or a turn that the path has clearly fallen from.
	place node
}

const (
	atStepEnd = 1 + iota
	atTurn
)

// pathSlopes returns those at the start and at the end of the step.
func (k *climber) pathSlopes() (rise, fall node) {
	return k.speed(k.slopes(), k.path)[0], k.on(k.end, k.speed(k.rates(), k.path)[0])[0]
}

// finest returns the length of a step that may pass over any peak.
func (k *climber) finest() node { return k.g.Max(k.g.Scale(k.scheme.overPeak, k.whole()), k.tiny) }

// closeIn retries a step over a turning point that could be the highest, until it
// is very short. The slope is then as good as straight, and its root is the time.
// It returns whether the step has a turn, and how far in.
func (k *climber) closeIn(best highest) (turns, ascent node) {
	g, h, from, to := k.g, k.h, k.path, k.on(k.end, k.path)[0]
	rise, fall := k.pathSlopes()
	turns = g.And(g.Less(zero, rise), g.LessEqual(fall, zero))
	ascent = g.Mul(h, g.Div(rise, g.Sub(rise, fall)))
	reach := g.Mul(h, g.Max(rise, g.Neg(fall)))

	// A flat top has its value long before it has its time or its derivatives. For those,
	// a turn is told from jitter by the whole rise that led to it, and not by this step's.
	height, jitter := reach, g.Scale(10*k.tolerance, g.Abs(from))
	if best.time != zero || len(k.directions) > 0 {
		gain := k.control("gain", zero)
		// On a plateau a turn can vanish whenever it is neared, so each such step uses up some of the rise.
		const patience = 0.7
		left := g.If(g.And(g.Equal(h, k.limit), g.Less(reach, jitter)), g.Scale(patience, gain), gain)
		k.updates = append(k.updates, update{gain, g.If(g.Less(zero, fall), g.Add(left, g.Sub(to, from)), zero)})
		if best.time == zero {
			const shortEnough = 0.01
			gain = g.If(g.Less(g.Scale(shortEnough, k.whole()), h), gain, zero)
		}
		height = g.Max(reach, gain)
	}
	matters := g.And(g.Less(jitter, height), g.LessEqual(k.inWindow(best.value), g.AddProduct(g.Max(from, to), g.Const(2), reach)))
	// A stiff state's slope magnifies its error, which closing in by stages lets die away.
	aim, fine := k.aim(h, turns, 0.2), k.finest()
	k.askRetry(g.And(g.And(turns, matters), g.Less(fine, h)), g.Max(g.Max(g.Mul(aim, ascent), g.Scale(0.1, h)), fine))
	// A step that fell short as planned knows how far is left, which spares a whole one that overshoots.
	nears := g.And(g.And(g.Less(zero, fall), g.Less(fall, rise)), g.And(matters, g.Equal(h, k.limit)))
	k.sequel = g.If(nears, g.Min(g.Max(g.Mul(aim, g.Sub(ascent, h)), fine), k.sequel), k.sequel)
	return turns, ascent
}

// climb returns the highest point after a step. A separate rise must beat the
// old one by the margin.
func (k *climber) climb(best highest, margin node) highest {
	g, c, to := k.g, k.crossing, k.on(k.end, k.path)[0]
	rise, fall := k.pathSlopes()
	turns, ascent := k.closeIn(best)

	consider := func(possible, value, time, slope, place node) {
		higher := g.And(possible, g.Not(g.LessEqual(value, g.Add(best.value, g.If(best.climbing, zero, margin)))))
		higher = g.And(higher, g.Equal(best.value, best.value)) // a NaN takes the record and keeps it
		rounding := g.Scale(1e-14, g.Abs(value))
		rising, level := g.Less(rounding, g.Mul(slope, k.solver.h)), g.And(best.climbing, g.LessEqual(best.value, g.Add(value, rounding)))
		if possible == turns && best.time != zero {
			// A step that closed in may have ended as high as the turn, to within its error. Only the turn's time has a derivative.
			recent := g.And(g.Equal(best.place, g.Const(atStepEnd)), g.Less(g.Sub(k.t, best.time), k.whole()))
			higher = g.Or(higher, g.And(turns, g.Or(level, g.And(recent, g.LessEqual(best.value, g.Add(value, margin))))))
		}
		best = highest{
			g.If(higher, value, best.value), g.If(higher, time, best.time),
			g.If(possible, g.And(g.Or(higher, level), rising), best.climbing), g.If(higher, place, best.place),
		}
	}
	consider(turns, g.AddProduct(k.path, g.Scale(0.5, rise), ascent), g.Add(k.t, ascent), zero, g.Const(atTurn))
	// A step that ends on a threshold is taken back to it, on either side.
	crossed := g.Sub(k.end.t, c.late)
	consider(one, g.Sub(to, displacement(g, c.late, fall)), crossed, fall, g.If(k.endsOnCorner(), zero, g.Const(atStepEnd)))
	if len(c.modes)+len(k.events) > 0 {
		after := k.after(k.path, k.speed(k.rates(), k.path)[0])
		value := g.Sub(after[0], displacement(g, c.late, after[1]))
		consider(g.Not(g.And(g.Equal(after[0], to), g.Equal(after[1], fall))), value, crossed, after[1], zero)
	}
	return best
}

// endsOnCorner returns whether the model, and not the solver, set the end of the step.
func (k *climber) endsOnCorner() node {
	g, c := k.g, k.crossing
	corner := g.Or(g.Or(c.crossed, c.jumps), k.closesWindow())
	if len(k.knots) > 0 {
		corner = g.Or(corner, g.Equal(k.end.t, k.knot))
	}
	if len(k.events) > 0 {
		corner = g.Or(corner, g.And(g.Equal(k.end.t, k.horizon), g.Less(k.horizon, k.stop)))
	}
	return corner
}

func (k *climber) closesWindow() node { return k.g.Equal(k.end.t, k.g.Const(k.window.To)) }

// blankIfVague returns best, but with NaN for the derivatives of its time if the
// solver's steps and errors decide that. They do on a plateau, where the highest
// point is the end of some step, or a turn that the path never clearly falls from.
func (k *climber) blankIfVague(old, best highest, margin node) highest {
	if len(k.directions) == 0 {
		return best
	}
	g, to := k.g, k.on(k.end, k.path)[0]
	isNew := g.Not(g.Equal(best.time, old.time))
	coarse := g.And(g.Equal(best.place, g.Const(atTurn)), g.Less(k.finest(), k.h))
	vague := g.Or(g.Equal(best.place, g.Const(atStepEnd)), g.And(isNew, g.Or(coarse, k.readsFastState())))

	best.place = g.If(g.Less(g.Add(to, margin), best.value), zero, best.place)
	_, fall := k.pathSlopes()
	after := k.after(k.path, k.speed(k.rates(), k.path)[0])
	breaks := g.Less(margin, g.AddProduct(g.Abs(g.Sub(after[0], to)), k.whole(), g.Abs(g.Sub(after[1], fall))))
	vague = g.Or(vague, g.And(g.Equal(best.place, g.Const(atTurn)), g.Or(breaks, k.closesWindow())))
	best.time = g.Add(best.time, g.If(vague, k.unknown(), zero))
	return best
}

// readsFastState returns whether the path reads a state that relaxes many times
// within a step. The slope of such a state is the difference of large terms, too
// rough to differentiate its root.
func (k *climber) readsFastState() (fast node) {
	g := k.g
	for _, st := range k.statesIn(k.path) {
		fast = g.Or(fast, g.Less(g.Mul(k.solver.h, g.Derive(st.x, st.rate)[0]), g.Const(-4*k.scheme.stride)))
	}
	return fast
}
