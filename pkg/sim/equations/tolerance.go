package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// A state's error is relative to its size plus a floor, without which one that
// starts at zero could never meet the tolerance. The floor should be a small
// share of the state's own greatest size, which is known only afterwards. So a
// run first takes its floors from the largest state, and is made again with lower
// ones if some state stayed beneath its own.
const (
	floorShare = 1e-6
	// derivativeSlack is how many times the tolerance a derivative may err by.
	derivativeSlack = 10.0
	// In the leap of a stiff state a derivative is huge for a moment, and its error
	// outlasts that. So beyond steepest times the state's size, only steepShare of it counts.
	steepest, steepShare = 100, 1e-3
	// The derivatives of a pulse have up to sharpestPulse times its rounding noise: its time over its width.
	sharpestPulse = 1e3
	// noiseSlack is how many times the tolerance a state may jitter by.
	noiseSlack = 4.0
	// A proportional state that is read, or grows back, has no floor. Beneath where that would be, its error
	// stays relative, at deepSlack times the tolerance, down to deepest.
	deepSlack, deepest = 1e3, 1e-100
)

// scale holds the variables from which a run's floors are judged afterwards.
type scale struct{ floor, greatest node }

// declareScales gives each state its floor, and its noise.
func (o *solver) declareScales() {
	g, largest, initial, shared := o.g, zero, zero, zero
	if !o.rescaled {
		shared = o.control("floor", zero)
	}
	o.noise = map[node]node{}
	for _, st := range o.states {
		var s scale
		proportional := st.rate != zero && isMultiple(g, st.rate, st.x)
		isRead := slices.ContainsFunc(o.probes, func(p probe) bool { return p.of == st.x })
		if proportional && !isRead && !o.rescaled {
			o.sunken = append(o.sunken, st)
		}
		if !proportional || !isRead && !o.rescaled {
			s = scale{shared, o.control("greatest", zero)}
			o.next[s.greatest] = g.Max(s.greatest, g.Abs(st.x))
			largest = g.Max(largest, o.next[s.greatest])
		}
		initial = g.Max(initial, g.Abs(st.initial))
		if o.rescaled {
			o.givenFloors = append(o.givenFloors, g.Input("given floor"))
			s.floor = o.control("floor", o.givenFloors[len(o.givenFloors)-1])
			o.next[s.floor] = s.floor
		}
		o.scales = append(o.scales, s)
	}
	if o.largest = largest; !o.rescaled {
		// States that all start at zero are tiny at first, whatever their units.
		o.next[shared] = o.floorFor(g.Max(largest, g.If(g.Equal(initial, zero), one, initial)))
	}
	for i, st := range o.states {
		o.noise[st.x] = g.Scale(noiseSlack*o.tolerance, o.withFloor(i, g.Abs(st.x)))
	}
}

// floorFor returns the floor of states up to a size.
func (o *solver) floorFor(size node) node {
	g := o.g
	return g.Scale(floorShare, g.If(g.Equal(size, zero), one, g.Max(g.Min(size, one), g.Const(deepest))))
}

// withFloor returns what the error of state i is relative to, at a size.
func (o *solver) withFloor(i int, size node) node {
	g := o.g
	if s := o.scales[i]; s.greatest != zero {
		return g.Add(size, o.next[s.floor])
	}
	floor := o.floorFor(g.Abs(o.states[i].initial))
	return g.Min(g.Add(size, floor), g.AddProduct(g.Scale(deepest, floor), g.Const(deepSlack), size))
}

// watchRegrowth ends a run in which a proportional state grows from beneath its
// floor, where its value was lost. The run is made again without that floor.
func (o *solver) watchRegrowth() {
	g := o.g
	for _, st := range o.sunken {
		floor := o.scales[slices.IndexFunc(o.states, func(other state) bool { return other.x == st.x })].floor
		o.report(g.And(g.Less(g.Scale(deepSlack, g.Abs(st.x)), floor), g.Less(zero, g.Mul(st.x, st.slope))), regrows)
	}
}

// isMultiple reports whether each term of an expression has one of the factors. A
// state whose rate is a multiple of itself never reaches zero and has no rounding
// noise, so it needs no floor.
func isMultiple(g *autodiff.Graph, expression node, factors ...node) bool {
	known := map[node]bool{zero: true}
	for _, factor := range factors {
		known[factor] = true
	}
	for _, n := range g.Reach(expression) {
		switch args := g.Args(n); g.Op(n) {
		case autodiff.Mul:
			known[n] = known[args[0]] || known[args[1]]
		case autodiff.Add, autodiff.Sub:
			known[n] = known[args[0]] && known[args[1]]
		case autodiff.Neg:
			known[n] = known[args[0]]
		case autodiff.Div:
			known[n] = known[args[0]] && !g.DependsOn(args[1], factors...)
		case autodiff.Select:
			known[n] = known[args[1]] && known[args[2]]
		}
	}
	return known[expression]
}

// noiseOf returns how far the errors that the states are allowed can move an
// expression, at the start of the step.
func (o *solver) noiseOf(expression node) node {
	g := o.g
	return g.Width(g.Enclose(func(n node) (interval, bool) {
		noise, isState := o.noise[n]
		if !isState {
			return interval{}, false
		}
		return interval{Lo: g.Sub(n, noise), Hi: g.Add(n, noise)}, true
	}, expression)[0])
}

// errorNorm returns the sum of the squared errors of the states and of their
// derivatives, each over what the tolerance allows it.
func (o *solver) errorNorm(h node, t trial) node {
	g := o.g
	rounding := func(size node) node { return g.If(g.IsFinite(size), g.Scale(roundoff/o.tolerance, size), zero) }
	sizes, forDerivatives, forced := make([]node, len(t.x)), make([]node, len(t.x)), o.forcedRates()
	for i, st := range o.states {
		sizes[i] = o.withFloor(i, g.Max(g.Abs(st.x), g.Abs(t.x[i])))
		if o.rescaled {
			// A state may be small because it is the rounding noise of its rate.
			sizes[i] = g.Add(sizes[i], rounding(g.Mul(h, termSize(g, st.rate, nil))))
		}
		if forDerivatives[i] = sizes[i]; forced[st.rate] {
			noise := rounding(o.gatheredSize(st, h))
			sizes[i], forDerivatives[i] = g.Add(sizes[i], noise), g.AddProduct(sizes[i], g.Const(sharpestPulse), noise)
		}
	}
	sumOfSquares := func(sum node, errors []node, size func(i int) node) node {
		for i, term := range errors {
			if term != zero {
				ratio := g.Div(term, size(i))
				sum = g.AddProduct(sum, ratio, ratio)
			}
		}
		return sum
	}
	// An infinite state would allow any error.
	norm := sumOfSquares(g.Sub(o.largest, o.largest), t.errors, func(i int) node { return sizes[i] })
	for _, d := range o.directions {
		moved, perUnit := g.Tangents(d, slices.Concat(t.x, t.errors)...), g.Div(one, o.span(d))
		sum := sumOfSquares(zero, moved[len(t.x):], func(i int) node {
			own := g.Abs(moved[i])
			if t.isStiff {
				usual := g.Mul(g.Max(sizes[i], o.scales[i].greatest), g.Scale(steepest, perUnit))
				own = g.Min(own, g.AddProduct(usual, g.Const(min(max(steepShare, 1e-13/o.tolerance), 1)), own))
			}
			return g.AddProduct(own, forDerivatives[i], perUnit)
		})
		// A derivative that is lost does not hold up the run.
		norm = g.AddProduct(norm, g.Const(1/(derivativeSlack*derivativeSlack)), g.If(g.IsFinite(sum), sum, zero))
	}
	unit := g.Scale(1/o.tolerance, t.errorUnit)
	return g.Mul(g.Mul(norm, unit), unit)
}

// span returns the size of a large move of the parameter that a direction
// stands for. A derivative times that compares with its state.
func (o *solver) span(direction map[node]node) node {
	g, sum := o.g, zero
	for i, p := range o.parameters {
		sum = g.AddProduct(sum, g.Add(g.Abs(p), g.Const(o.linearRange(i))), direction[p])
	}
	return g.If(g.Equal(sum, zero), one, sum)
}

// linearRange returns the width of a parameter's range, unless its scale is logarithmic.
func (s *system) linearRange(parameter int) float64 {
	if s.space.Parameters()[parameter].Choices == nil && !s.space.Log(parameter) {
		return s.space.Value(parameter, 1) - s.space.Value(parameter, 0)
	}
	return 0
}

// floors returns those of the run in a lane. A state without one gets any number.
func (k *stepper) floors(lane int) (floors []float64) {
	for _, s := range k.scales {
		floors = append(floors, k.machine.Input(max(s.floor, 0))[lane])
	}
	return floors
}

// lowerFloors returns the floors for making again the run that has ended in a
// lane, or nil if every state rose well above its own.
func (k *stepper) lowerFloors(lane int) (floors []float64) {
	value := func(input int) float64 { return k.machine.Input(input)[lane] }
	// beneath returns the greatest size of a state, if that is below a multiple of its floor.
	beneath := func(i int, multiple float64) (greatest float64, ok bool) {
		if s := k.scales[i]; s.greatest >= 0 {
			greatest = max(value(s.greatest), math.Abs(value(k.states[i])))
			ok = deepest < greatest && greatest < multiple*value(s.floor)
		}
		return greatest, ok
	}
	for i := 0; i < len(k.scales) && floors == nil; i++ {
		if _, lost := beneath(i, 0.1); lost {
			floors = k.floors(lane)
		}
	}
	for i := range floors {
		// One that only just passed might not next time.
		if greatest, near := beneath(i, 100); near {
			floors[i] = floorShare * greatest
		}
	}
	return floors
}
