package autodiff

import (
	"math"
	"slices"
	"sort"
)

// Curve is a function given by a table. From Knots[i] until the next knot it is
// Values[i] + Slopes[i]·(x − Knots[i]). The first piece also reaches back, and the
// last has no end.
type Curve struct {
	// Knots ascend, and there is at least one. Slopes is nil for a step function.
	Knots, Values, Slopes []float64
}

// Steps returns the step function with the same knots and other values.
func (c *Curve) Steps(values []float64) *Curve { return &Curve{Knots: c.Knots, Values: values} }

// piece returns the piece that x lies on.
func (c *Curve) piece(x float64) int {
	// Most tables have even steps, which spares the search.
	last := len(c.Knots) - 1
	if guess := (x - c.Knots[0]) / (c.Knots[last] - c.Knots[0]) * float64(last); 0 <= guess && guess < float64(last) {
		if i := int(guess); c.Knots[i] <= x && x < c.Knots[i+1] {
			return i
		}
	}
	return sort.Search(last, func(i int) bool { return x < c.Knots[i+1] })
}

// At returns the curve's value.
func (c *Curve) At(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	i := c.piece(x)
	if c.Slopes == nil {
		return c.Values[i]
	}
	return math.FMA(c.Slopes[i], x-c.Knots[i], c.Values[i])
}

// Follow returns the node of a curve's value at x.
func (g *Graph) Follow(c *Curve, x Node) Node {
	detail := slices.IndexFunc(g.functions, func(f foreign) bool { return f.curve == c })
	if detail < 0 {
		detail = len(g.functions)
		g.functions = append(g.functions, foreign{func(x, _, _ float64) float64 { return c.At(x) }, c})
	}
	if value, constant := g.Value(x); constant {
		return g.Const(c.At(value) + 0)
	}
	return g.intern(node{op: Lookup, detail: uint64(detail), args: [3]Node{x}})
}

// Curve returns the curve that a node with the operator [Lookup] follows.
func (g *Graph) Curve(n Node) *Curve { return g.functions[g.nodes[n].detail].curve }

// encloseCurve bounds a curve that is continuous or a step function, and so is
// extreme at an end or at a knot.
func (g *Graph) encloseCurve(c *Curve, x Interval) Interval {
	bound := func(extreme func(a, b float64) float64) Node {
		return g.Opaque(func(lo, hi, _ float64) float64 {
			y := extreme(c.At(lo), c.At(hi))
			for i := c.piece(lo) + 1; i < len(c.Knots) && c.Knots[i] < hi; i++ {
				y = extreme(y, c.Values[i])
			}
			return y
		}, x.Lo, x.Hi, Zero)
	}
	return Interval{bound(math.Min), bound(math.Max)}
}
