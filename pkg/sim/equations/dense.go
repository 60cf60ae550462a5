package equations

import (
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type interval = autodiff.Interval

// interpolant describes the states within a step, in the share θ of it that has
// passed: the cubic through both ends with the given tangents, plus θ²(1−θ)²·bulge.
type interpolant struct{ leaving, arriving, bulge []node }

// denseOutput bounds expressions over a trial step. It holds the interpolant as
// a Bézier curve, which lies within the hull of its control points.
type denseOutput struct {
	g          *autodiff.Graph
	dependence func(node) autodiff.Dependence
	// points gives the time, the states and their slopes at each control point.
	points [5]map[node]node
	// leaving and arriving give how far the time and each state would move over
	// the step, at the pace of its start and of its end.
	leaving, arriving map[node]node
	// hulls remembers the ranges of affine expressions.
	hulls map[node]interval
}

func (o *solver) newDenseOutput(end moment, h node, in interpolant) *denseOutput {
	g := o.g
	d := &denseOutput{g: g, dependence: g.Dependence(slices.Concat(o.xs(), o.slopes(), []node{o.t})...), hulls: map[node]interval{}}
	for k := range d.points {
		d.points[k] = map[node]node{o.t: g.AddProduct(o.t, g.Const(float64(k)/4), h)}
	}
	d.leaving, d.arriving = pairs(o.xs(), in.leaving), pairs(o.xs(), in.arriving)
	d.leaving[o.t], d.arriving[o.t] = h, h
	mix := func(a node, weight float64, b node) node { return g.AddProduct(a, g.Const(weight), b) }
	between := func(a node, share float64, b node) node { return mix(a, share, g.Sub(b, a)) }
	pace := g.Div(g.Const(4), h)
	for i, st := range o.states {
		middle := mix(between(st.x, 0.5, end.x[i]), 1./6, g.Add(g.Sub(in.leaving[i], in.arriving[i]), in.bulge[i]))
		x := []node{st.x, mix(st.x, 0.25, in.leaving[i]), middle, mix(end.x[i], -0.25, in.arriving[i]), end.x[i]}
		// The slope is a cubic, raised here to the same degree.
		v := []node{g.Div(in.leaving[i], h), g.Mul(pace, g.Sub(x[2], x[1])), g.Mul(pace, g.Sub(x[3], x[2])), g.Div(in.arriving[i], h)}
		for k, slope := range []node{v[0], between(v[0], 0.75, v[1]), between(v[1], 0.5, v[2]), between(v[2], 0.25, v[3]), v[3]} {
			d.points[k][st.x], d.points[k][st.slope] = x[k], slope
		}
	}
	return d
}

// at returns an expression at a control point. The first and the last are the
// ends of the step.
func (d *denseOutput) at(point int, expression node) node {
	return d.g.Substitute(d.points[point], expression)[0]
}

// controlPoints returns those of the quartic that has an expression's values and slopes
// at the ends of the step, and its value in the middle.
func (d *denseOutput) controlPoints(expression node) (p [5]node) {
	g := d.g
	for k := range p {
		p[k] = d.at(k, expression)
	}
	if d.dependence(expression) != autodiff.Nonlinear {
		return p
	}
	weights, middle := [5]float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}, map[node]node{}
	for _, n := range g.Inputs(expression) {
		for k, point := range d.points {
			if x, moves := point[n]; moves {
				middle[n] = g.AddProduct(middle[n], g.Const(weights[k]), x)
			}
		}
	}
	leaving, arriving := d.tangents(expression)
	p[1], p[3] = g.AddProduct(p[0], g.Const(0.25), leaving), g.AddProduct(p[4], g.Const(-0.25), arriving)
	outer := g.AddProduct(g.Scale(weights[0], g.Add(p[0], p[4])), g.Const(weights[1]), g.Add(p[1], p[3]))
	p[2] = g.Scale(1/weights[2], g.Sub(g.Substitute(middle, expression)[0], outer))
	return p
}

// tangents returns how far an expression would move over the step, at the pace of
// its start and at that of its end.
func (d *denseOutput) tangents(expression node) (leaving, arriving node) {
	g, paces := d.g, map[node]node{}
	start, end := map[node]node{}, maps.Clone(d.points[4])
	for _, n := range g.Inputs(expression) {
		if pace, moves := d.leaving[n]; moves {
			paces[n] = g.Input("pace")
			start[paces[n]], end[paces[n]] = pace, d.arriving[n]
		}
	}
	move := g.Tangents(paces, expression)[0]
	return g.Substitute(start, move)[0], g.Substitute(end, move)[0]
}

// hull returns the range of an affine expression. That is a Bézier curve too, so
// x − y stays narrow when both move together.
func (d *denseOutput) hull(n node) (interval, bool) {
	if dependence := d.dependence(n); dependence != autodiff.Affine {
		return interval{Lo: n, Hi: n}, dependence == autodiff.Independent
	}
	if _, known := d.hulls[n]; !known {
		d.hulls[n] = d.g.Hull(d.at(0, n), d.at(1, n), d.at(2, n), d.at(3, n), d.at(4, n))
	}
	return d.hulls[n], true
}

// enclose returns the ranges of expressions of the time, the states and their slopes.
func (d *denseOutput) enclose(expressions ...node) []interval {
	return d.g.Enclose(d.hull, expressions...)
}

// beyondNoise returns a dense output in which each state's range is narrowed by
// its noise, so that one that only jitters stands still.
func (d *denseOutput) beyondNoise(noise map[node]node) *denseOutput {
	g, narrowed := d.g, *d
	narrowed.hulls = maps.Clone(d.hulls)
	for _, x := range slices.Sorted(maps.Keys(noise)) {
		whole, _ := d.hull(x)
		margin := g.Min(noise[x], g.Scale(0.5, g.Width(whole)))
		narrowed.hulls[x] = interval{Lo: g.Add(whole.Lo, margin), Hi: g.Sub(whole.Hi, margin)}
	}
	return &narrowed
}
