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
	// step returns the states after a step of h, and an estimate of their error.
	step func(o *solver, h node) (x []node, e estimate, err error)
}

// estimate holds the error of each state, as a multiple of one unit.
type estimate struct {
	errors []node
	unit   node
}

// odeMethods starts every run with the explicit scheme, which hands on those
// that it finds stiff.
var odeMethods = []method{scheme{5, dormandPrince}.adapt, scheme{4, rodas}.adapt}

// solver is the loop of an ODE, in which each step is a trial: it is kept if
// its error is small enough, and if it passes no switch or peak unseen.
type solver struct {
	*loop
	switches *switches
	// h is the step that the error allows, and limit a shorter one that a switch
	// or a peak asked for. tiny is the precision to which those are placed.
	h, limit, tiny node
	// retry is the limit that this trial asks for, and infinite if none.
	retry node
	// largest is the size of the largest state so far, and reached that after this trial.
	largest, reached node
	// strained holds where h·|λ| > 1 for the fastest mode, if the scheme minds that.
	strained node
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

func (s scheme) adapt(l *loop) error {
	g, never := l.g, l.g.Const(math.Inf(1))
	o := &solver{loop: l, retry: never}
	averages := o.addIntegrals()
	o.switches = o.freezeSwitches()
	if g.Len() > o.switches.mostNodes {
		return errTooManySwitches
	}
	o.declare()

	h := g.Min(g.Min(o.h, o.limit), g.Min(g.Sub(o.stop, o.t), o.switches.wait()))
	for _, d := range o.directions {
		d[h] = zero // derivatives are taken at fixed times
	}
	x, e, err := s.step(o, h)
	if err != nil {
		return err
	}
	end := moment{o.timeAt(1, h), x}
	crossing := o.switches.cross(end, h)
	peaks := o.trackPeaks(end, h, crossing)
	squaredError := o.errorNorm(x, e)
	accurate := g.LessEqual(squaredError, one)
	keep := g.And(accurate, g.Equal(o.retry, never))

	commit := func(variable, value node) { o.next[variable] = g.If(keep, value, variable) }
	commit(o.t, end.t)
	commit(o.largest, o.reached)
	for i, st := range o.states {
		commit(st.x, crossing.x[i])
		commit(st.slope, crossing.rates[i])
	}
	for _, u := range slices.Concat(crossing.updates, peaks) {
		commit(u.variable, u.value)
	}
	for _, u := range averages {
		o.next[u.variable] = o.on(moment{end.t, crossing.x}, u.value)[0]
	}
	o.next[o.limit] = g.If(accurate, o.retry, never)
	o.next[o.h] = g.If(g.And(accurate, g.Less(h, o.h)), o.h, o.resize(h, squaredError, s.order))
	o.report(g.And(keep, g.Equal(end.t, o.stop)), arrived)
	o.report(g.And(keep, crossing.conflict), twoSlides)
	o.watch(keep)
	return nil
}

// update is a new value for a variable.
type update struct{ variable, value node }

// addIntegrals adds states that integrate what mean and sd need, and returns
// those summaries as expressions of the states.
func (o *solver) addIntegrals() (averages []update) {
	g := o.g
	average := func(of node) node {
		st := state{x: g.Input("integral"), slope: g.Input("slope"), rate: g.Scale(1/o.duration, of)}
		o.states = append(o.states, st)
		return st.x
	}
	for _, s := range o.summaries {
		switch s.kind {
		case mean:
			averages = append(averages, update{o.carry(s.result, zero), average(s.of)})
		case variance:
			// Measured from the first value, a large level cancels no digits.
			shifted := g.Sub(s.of, o.atStart(s.of)[0])
			m := average(shifted)
			averages = append(averages, update{o.carry(s.result, zero), g.Sub(average(g.Mul(shifted, shifted)), g.Mul(m, m))})
		}
	}
	return averages
}

func (o *solver) declare() {
	g := o.g
	o.steer(o.t, zero)
	o.largest = o.control("largest", zero)
	o.h, o.limit = o.control("h", g.Const(o.duration*1e-3)), o.control("limit", o.retry)
	o.tiny = g.AddProduct(g.Const(o.duration*1e-16), g.Const(1e-10), o.t)
	for i, rate := range o.switches.atStart(o.rates()...) {
		o.carry(o.states[i].x, o.states[i].initial)
		o.carry(o.states[i].slope, rate)
	}
}

// derivativeSlack is how many times the tolerance a derivative may err by.
const derivativeSlack = 10.0

// errorNorm returns the sum of the squared errors of the states and of their
// derivatives, each over what the tolerance allows it.
func (o *solver) errorNorm(x []node, e estimate) node {
	g := o.g
	sizes, largest := make([]node, len(x)), o.largest
	for i, st := range o.states {
		sizes[i] = g.Max(g.Abs(st.x), g.Abs(x[i]))
		largest = g.Max(largest, sizes[i])
	}
	o.reached = largest
	// Below this size a state's error is absolute, or one that starts at zero
	// could never meet the tolerance. It follows the units if they are small.
	floor := g.Scale(1e-6, g.If(g.Equal(largest, zero), one, g.Max(g.Min(largest, one), g.Const(1e-30))))
	sumOfSquares := func(sum node, errors []node, size func(i int) node) node {
		for i, term := range errors {
			if term != zero {
				ratio := g.Div(term, size(i))
				sum = g.AddProduct(sum, ratio, ratio)
			}
		}
		return sum
	}
	size := func(i int) node { return g.Add(floor, sizes[i]) }
	// An infinite state would allow any error.
	norm := sumOfSquares(g.Sub(largest, largest), e.errors, size)
	for _, d := range o.directions {
		moved, perUnit := g.Tangents(d, slices.Concat(x, e.errors)...), g.Div(one, o.span(d))
		sum := sumOfSquares(zero, moved[len(x):], func(i int) node {
			return g.AddProduct(g.Abs(moved[i]), size(i), perUnit)
		})
		// A derivative that is lost does not hold up the run.
		norm = g.AddProduct(norm, g.Const(1/(derivativeSlack*derivativeSlack)), g.If(g.IsFinite(sum), sum, zero))
	}
	unit := g.Scale(1/o.tolerance, e.unit)
	return g.Mul(g.Mul(norm, unit), unit)
}

// span returns the size of a large move of the parameter that a direction
// stands for. A derivative times that compares with its state.
func (o *solver) span(direction map[node]node) node {
	g, sum := o.g, zero
	for i, p := range o.space.Parameters() {
		size := g.Abs(o.parameters[i])
		if p.Choices == nil && !o.space.Log(i) {
			size = g.Add(size, g.Const(o.space.Value(i, 1)-o.space.Value(i, 0)))
		}
		sum = g.AddProduct(sum, size, direction[o.parameters[i]])
	}
	return g.If(g.Equal(sum, zero), one, sum)
}

// resize returns the step that should just meet the tolerance, after one of h.
func (o *solver) resize(h, squaredError node, order float64) node {
	g := o.g
	// The rule is 0.9/error^(1/order). Square roots give error^(1/4) without a
	// call, and the tangent at 1 stands in for its power, on the cautious side.
	root, power := squaredError, 4/order
	for range 3 {
		root = g.Apply(autodiff.Sqrt, root)
	}
	factor := g.Div(g.Const(0.9), g.AddProduct(g.Const(1-power), g.Const(power), root))
	least := g.Const(0.2)
	factor = g.If(g.Less(least, factor), g.Min(factor, g.Const(5)), least) // NaN is the worst error
	longest := o.duration
	if o.switches.forced {
		// A system at rest gives no warning of a pulse ahead.
		longest /= 100
	}
	return g.Min(g.Mul(h, factor), g.Const(longest))
}

// watch ends the runs that this scheme cannot finish.
func (o *solver) watch(keep node) {
	g := o.g
	underway := g.Less(o.next[o.t], g.Const(o.duration))
	tried := o.control("tried", zero)
	o.next[tried] = g.Add(tried, one)
	o.report(g.And(underway, g.LessEqual(g.Const(float64(o.steps)), o.next[tried])), outOfSteps)
	o.report(g.Less(o.next[o.h], g.AddProduct(g.Const(o.duration*1e-40), g.Const(1e-15), o.t)), stalled)
	if o.strained == zero {
		return
	}
	// Stability, and not accuracy, holds these steps back. Starting again with
	// the dearer scheme pays once many more of them are ahead.
	const evidence = 50
	worthIt := min(max(500, len(o.states)*len(o.states)), o.steps/2)
	held := o.control("held back", zero)
	o.next[held] = g.If(keep, g.If(o.strained, g.Add(held, one), g.Scale(0.9, held)), held)
	farToGo := g.Less(g.Scale(float64(worthIt), o.h), g.Sub(g.Const(o.duration), o.t))
	o.report(g.And(g.Less(g.Const(evidence), held), farToGo), stiff)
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
