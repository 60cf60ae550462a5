package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// scheme is a way to take one step of an ODE.
type scheme struct {
	// order is the power of the step that the error estimate follows.
	order float64
	// slack is how many times the tolerance the estimate may be, and safety the
	// share of the step that would just reach that, which is tried next.
	slack, safety float64
	// stride is how many times as long its stable steps are as those of order 5.
	stride float64
	// overPeak is the share of a whole step that may pass over a peak.
	overPeak float64
	// sharesJacobian lets it differentiate by the [variational] equations.
	sharesJacobian bool
	// step takes a step of h.
	step func(o *solver, h node) (trial, error)
}

// trial is a step that may yet be rejected.
type trial struct {
	x []node
	// errors estimates the error of each state, as a multiple of errorUnit.
	errors    []node
	errorUnit node
	// undefined is NaN if the step must be rejected whatever its errors, and otherwise 0.
	undefined node
	interpolant
	// isStiff is set if the scheme follows states that are far faster than its steps.
	isStiff bool
}

// solver is the loop of an ODE, in which each step is a trial: it is kept if
// its error is small enough, and if it passes no switch or peak unseen.
type solver struct {
	*loop
	pieces
	scheme   scheme
	switches *switches
	// horizon is the next stop, knot or timed event, which no step passes.
	horizon, knot node
	// h is the step that the error allows, and limit a shorter one that a switch
	// or a peak asked for. tiny is the precision to which those are placed.
	h, limit, tiny node
	// retry is the limit that this trial asks for in its own place, and sequel the
	// one for the step after it. They are infinite if there is none.
	retry, sequel node
	// split holds if this trial may hide something between its ends, and provable
	// is the longest step that is thought to be free of that.
	split, provable node
	// largest is the size of the largest state so far.
	largest node
	// sunken lists the proportional states that have a floor in this attempt.
	sunken []state
	// noise holds for each state how far its errors may move it.
	noise map[node]node
	// stiffStep holds where h·|λ| > 1 for the fastest mode, if the scheme minds that.
	stiffStep node
}

// moment is the solution at one time.
type moment struct {
	t node
	x []node
}

func (o *solver) on(m moment, expressions ...node) []node { return o.at(m.t, m.x, expressions...) }

func (o *solver) slopes() []node { return each(o.states, func(st state) node { return st.slope }) }

// speed returns how fast expressions change when the states move at rates.
func (o *solver) speed(rates []node, expressions ...node) []node {
	moves := pairs(o.xs(), rates)
	moves[o.t] = one
	return o.g.Tangents(moves, expressions...)
}

// askRetry rejects the trial where the condition holds, for a step of h at most.
func (o *solver) askRetry(condition, h node) {
	o.retry = o.g.If(condition, o.g.Min(h, o.retry), o.retry)
}

// aim returns the share of the way to a root that the next trial goes, if a secant
// over h placed it. That is surer for a shorter h, so the steps close in faster and
// faster. After a retry that overshot as well it is the most cautious share.
func (o *solver) aim(h, overshot node, caution float64) node {
	g := o.g
	doubt := g.If(g.And(overshot, g.Equal(h, o.limit)), one, g.Min(g.Div(g.Scale(2, h), o.h), one))
	return g.AddProduct(one, g.Const(-caution), doubt)
}

// timeAt returns the time a fraction of the way through a step. Its end falls
// exactly on the horizon if it reaches that.
func (o *solver) timeAt(fraction float64, h node) node {
	g := o.g
	t := g.AddProduct(o.t, g.Const(fraction), h)
	if fraction < 1 {
		return t
	}
	return g.If(g.Less(h, g.Sub(o.horizon, o.t)), g.Min(t, o.horizon), o.horizon)
}

// newSolver returns a loop's solver with its rates frozen, and the summaries that
// it integrates.
func newSolver(l *loop) (o *solver, averages []update, err error) {
	o = &solver{loop: l, retry: l.g.Const(math.Inf(1)), frozen: map[node]node{}}
	averages = o.addAverages()
	o.declareScales()
	return o, averages, o.freezeSwitches()
}

// adapt is the method that takes adaptive steps with a scheme.
func (s scheme) adapt(l *loop) error {
	g, never := l.g, l.g.Const(math.Inf(1))
	o, averages, err := newSolver(l)
	if err != nil {
		return err
	}
	o.scheme, o.sequel = s, never
	o.declare()
	events := o.newAgenda()
	h := o.chooseStep(events)
	t, err := s.step(o, h)
	if err != nil {
		return err
	}
	end := moment{o.timeAt(1, h), t.x}
	squaredError := g.Add(o.errorNorm(h, t), g.Add(t.undefined, o.switches.nanAt(end)))
	accurate := g.LessEqual(squaredError, one)

	dense := o.newDenseOutput(end, h, t.interpolant)
	unsettled := end
	end.x = o.switches.settleRoots(end)
	o.switches.measureSpeedNoise(t.isStiff)
	o.switches.checkThresholds(dense, end, h)
	o.checkBumps(dense, o.switches.smooth...)
	crossing := o.switches.cross(unsettled, end, h)
	eventWaits := events.apply(end, &crossing)
	peaks := o.trackPeaks(end, h, dense, crossing)
	if o.provable != zero {
		o.next[o.provable] = o.subdivide(h, accurate)
	}
	keep := g.And(accurate, g.Equal(o.retry, never))
	atStop, atKnot := g.And(g.Equal(end.t, o.stop), g.Not(eventWaits)), zero
	if len(o.knots) > 0 {
		atKnot = g.Equal(end.t, o.knot)
	}
	ties := o.watchTies(end, crossing, g.Or(atStop, atKnot))

	commit := func(variable, value node) { o.next[variable] = g.If(keep, value, variable) }
	commit(o.t, end.t)
	for i, st := range o.states {
		commit(st.x, crossing.x[i])
		commit(st.slope, crossing.rates[i])
	}
	for _, u := range slices.Concat(crossing.modeUpdates(), crossing.updates, peaks, o.trackConditions(end, crossing), ties) {
		commit(u.variable, u.value)
	}
	for _, u := range averages {
		o.next[u.variable] = o.on(moment{end.t, crossing.x}, u.value)[0]
	}
	o.next[o.limit] = g.If(keep, o.sequel, g.If(accurate, o.retry, never))
	o.next[o.h] = g.If(g.And(accurate, g.Less(h, o.h)), o.h, o.resize(h, squaredError))
	o.report(g.And(keep, atStop), arrived)
	o.report(g.And(keep, crossing.conflict), twoSlides)
	for _, t := range crossing.troubles {
		o.report(g.And(keep, t.condition), t.status)
	}
	o.watchRegrowth()
	o.watch(accurate, h)
	return nil
}

// chooseStep returns the length of the next trial.
func (o *solver) chooseStep(events *agenda) node {
	g := o.g
	if o.horizon, o.knot = o.stop, o.nextKnot(); len(o.knots) > 0 {
		o.horizon = g.Min(o.stop, o.knot)
	}
	if len(o.events) > 0 {
		o.horizon = g.If(events.waiting, o.t, g.Min(o.horizon, events.earliest))
	}
	h := g.Min(g.Min(o.h, o.limit), g.Sub(o.horizon, o.t))
	if len(o.switches.all) > 0 {
		h = g.Min(h, o.switches.wait())
	}
	if o.switches.mayHide() {
		o.provable = o.control("provable", g.Const(o.duration))
		h = g.Min(h, o.provable)
	}
	for _, d := range o.directions {
		d[h], d[o.horizon] = zero, zero // derivatives are taken at fixed times
	}
	return h
}

// update is a new value for a variable.
type update struct{ variable, value node }

func (o *solver) declare() {
	g := o.g
	o.steer(o.t, zero)
	o.h, o.limit = o.control("h", g.Const(o.duration*1e-3)), o.control("limit", o.retry)
	o.tiny = g.AddProduct(g.Const(o.duration*1e-16), g.Const(1e-10), o.t)
	for i, rate := range o.switches.atStart(o.rates()...) {
		o.carry(o.states[i].x, o.states[i].initial)
		o.carry(o.states[i].slope, rate)
	}
}

// resize returns the step that should just meet the tolerance, after one of h.
func (o *solver) resize(h, squaredError node) node {
	g := o.g
	// The rule is safety/error^(1/order). Square roots come near that without a call,
	// and the tangent at 1 stands in for the power that is left, on the cautious side.
	root, power := squaredError, 0.5/o.scheme.order
	for ; power <= 0.5; power *= 2 {
		root = g.Apply(autodiff.Sqrt, root)
	}
	factor := g.Div(g.Const(o.scheme.safety), g.AddProduct(g.Const(1-power), g.Const(power), root))
	least := g.Const(0.2)
	factor = g.If(g.Less(least, factor), g.Min(factor, g.Const(5)), least) // NaN is the worst error
	longest := o.duration
	if o.switches.curvedPeaks {
		// The error control resolves the states, and not what is computed from them.
		longest /= 100
	}
	return g.Min(g.Mul(h, factor), g.Const(longest))
}

// watch ends the runs that this scheme cannot finish.
func (o *solver) watch(accurate, h node) {
	g := o.g
	underway := g.Less(o.next[o.t], g.Const(o.duration))
	tried := o.control("tried", zero)
	o.next[tried] = g.Add(tried, one)
	o.report(g.And(underway, g.LessEqual(g.Const(float64(o.steps+len(o.knots))), o.next[tried])), outOfSteps)
	o.report(g.Less(o.next[o.h], g.AddProduct(g.Const(o.duration*1e-40), g.Const(1e-15), o.t)), stalled)
	for _, e := range o.events {
		if e.timed {
			o.checkSchedule(e)
		}
	}
	if o.stiffStep != zero {
		o.watchStiffness(accurate, h)
	}
}

// combine returns base + Σ weights[j]·terms[j], element by element.
func combine(g *autodiff.Graph, base []node, weights []node, terms [][]node) []node {
	sum := slices.Clone(base)
	for i := range sum {
		for j, weight := range weights {
			sum[i] = g.AddProduct(sum[i], weight, terms[j][i])
		}
	}
	return sum
}

// scaled returns factor·c for each coefficient c.
func scaled(g *autodiff.Graph, factor node, coefficients []float64) []node {
	return each(coefficients, func(c float64) node { return g.AddProduct(zero, g.Const(c), factor) })
}
