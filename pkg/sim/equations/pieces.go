package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// pieces cuts an ODE's time at knots that are known beforehand: the rows of its
// inputs, and the ends of its windows. No step passes one. Whatever changes there
// is a variable, so the scheme sees smooth rates.
type pieces struct {
	// renewals gives the value of each variable in terms of the end of a step.
	renewals []update
	// frozen remembers the variables, by the expressions that they stand for.
	frozen map[node]node
	knots  []float64
}

// hold returns a variable for an expression of the time that changes only at knots.
func (o *solver) hold(expression node, knots ...float64) node {
	if _, known := o.frozen[expression]; !known {
		o.frozen[expression] = o.control("piece", o.atStart(expression)[0])
		o.renewals, o.knots = append(o.renewals, update{o.frozen[expression], expression}), append(o.knots, knots...)
	}
	return o.frozen[expression]
}

// within returns whether the step lies in a window.
func (o *solver) within(w summary.Window) node {
	g := o.g
	if w.From == 0 && w.To == o.duration {
		return one
	}
	return o.hold(g.And(g.LessEqual(g.Const(w.From), o.t), g.Less(o.t, g.Const(w.To))), w.From, w.To)
}

// precedes returns whether a step that ends at a time comes before a window.
func (o *solver) precedes(end node, w summary.Window) node {
	if w.From == 0 {
		return zero
	}
	return o.g.LessEqual(end, o.g.Const(w.From))
}

// holdInput returns an input as the piece that the step is on, and any other
// node as it is.
func (o *solver) holdInput(n node) node {
	g := o.g
	if g.Op(n) != autodiff.Lookup {
		return n
	}
	c := g.Curve(n)
	if c.Slopes == nil {
		return o.hold(n, c.Knots...)
	}
	if _, known := o.frozen[n]; !known {
		steps := func(values []float64) node { return o.hold(g.Follow(c.Steps(values), o.t)) }
		o.frozen[n], o.knots = g.AddProduct(steps(c.Values), steps(c.Slopes), g.Sub(o.t, steps(c.Knots))), append(o.knots, c.Knots...)
	}
	return o.frozen[n]
}

// nextKnot returns the time at which the piece ends.
func (o *solver) nextKnot() node {
	g, next := o.g, o.g.Const(math.Inf(1))
	knots := slices.DeleteFunc(o.knots, func(t float64) bool { return t <= 0 || t >= o.duration })
	slices.Sort(knots)
	// A few comparisons are quicker than a table.
	const few = 8
	if o.knots = slices.Compact(knots); len(o.knots) > few {
		return g.Follow(&autodiff.Curve{Knots: append([]float64{0}, o.knots...), Values: append(o.knots, math.Inf(1))}, o.t)
	}
	for _, knot := range slices.Backward(o.knots) {
		next = g.If(g.Less(o.t, g.Const(knot)), g.Const(knot), next)
	}
	return next
}
