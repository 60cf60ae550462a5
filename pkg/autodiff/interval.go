package autodiff

import (
	"math"
	"slices"
)

// Interval holds expressions for the least and the greatest value of another.
type Interval struct{ Lo, Hi Node }

func exactly(n Node) Interval { return Interval{n, n} }

// Hull returns the narrowest interval that holds all the values.
func (g *Graph) Hull(values ...Node) Interval {
	hull := exactly(values[0])
	for i, v := range values {
		if !slices.Contains(values[:i], v) && i > 0 {
			hull = Interval{g.Min(hull.Lo, v), g.Max(hull.Hi, v)}
		}
	}
	return hull
}

// Width returns Hi − Lo.
func (g *Graph) Width(x Interval) Node {
	if x.Lo == x.Hi {
		return Zero
	}
	return g.Sub(x.Hi, x.Lo)
}

// Magnitudes returns the interval of |x|.
func (g *Graph) Magnitudes(x Interval) Interval {
	return Interval{g.Max(g.Max(x.Lo, g.Neg(x.Hi)), Zero), g.Max(g.Neg(x.Lo), x.Hi)}
}

// Enclose does interval arithmetic: given the ranges of some nodes, it returns
// for each root an interval that holds all its values, up to rounding. Inputs
// without a range stand still. An argument's range is cut to its function's domain.
//
// Each use of a node ranges on its own, so x − x is not zero. That excess
// shrinks in proportion to the ranges. A bound may be infinite or NaN.
func (g *Graph) Enclose(rangeOf func(Node) (Interval, bool), roots ...Node) []Interval {
	known := map[Node]Interval{}
	leaf := func(n Node) bool {
		given, ok := rangeOf(n)
		if ok {
			known[n] = given
		}
		return ok
	}
	for _, n := range g.reach(roots, leaf) {
		if _, given := known[n]; given {
			continue
		}
		var args [3]Interval
		moves := false
		for i, arg := range g.Args(n) {
			args[i] = known[arg]
			moves = moves || args[i] != exactly(arg)
		}
		if known[n] = exactly(n); moves {
			known[n] = g.enclose(n, args[0], args[1], args[2])
		}
	}
	result := make([]Interval, len(roots))
	for i, root := range roots {
		result[i] = known[root]
	}
	return result
}

// enclose returns the range of n, given those of its arguments.
func (g *Graph) enclose(n Node, a, b, c Interval) Interval {
	switch op := g.Op(n); op {
	case Add, Min, Max, And, Or:
		return Interval{g.Apply(op, a.Lo, b.Lo), g.Apply(op, a.Hi, b.Hi)}
	case Sub:
		return Interval{g.Sub(a.Lo, b.Hi), g.Sub(a.Hi, b.Lo)}
	case Mul, MulAdd, Chain:
		product := g.corners(Mul, a, b)
		if args := g.Args(n); args[0] == args[1] {
			size := g.Magnitudes(a)
			product = Interval{g.Mul(size.Lo, size.Lo), g.Mul(size.Hi, size.Hi)}
		} else if op == Chain {
			product = g.corners(Chain, a, b)
		}
		return Interval{g.Add(product.Lo, c.Lo), g.Add(product.Hi, c.Hi)}
	case Div:
		return g.unboundedIf(g.holdsZero(b), g.corners(Div, a, b))
	case Neg, Not:
		return Interval{g.Apply(op, a.Hi), g.Apply(op, a.Lo)}
	case Abs:
		return g.Magnitudes(a)
	case Cosh:
		return g.rising(op, g.Magnitudes(a))
	case Floor, Exp, Expm1, Atan, Sinh, Tanh, Erf:
		return g.rising(op, a)
	case Sqrt, Log:
		return g.rising(op, g.Clamp(a, 0, math.Inf(1)))
	case Log1p:
		return g.rising(op, g.Clamp(a, -1, math.Inf(1)))
	case Asin:
		return g.rising(op, g.Clamp(a, -1, 1))
	case Acos:
		ends := g.rising(op, g.Clamp(a, -1, 1))
		return Interval{ends.Hi, ends.Lo}
	case Less, LessEqual:
		return Interval{g.Apply(op, a.Hi, b.Lo), g.Apply(op, a.Lo, b.Hi)}
	case Equal:
		return g.equality(a, b)
	case NotEqual:
		equal := g.equality(a, b)
		return Interval{g.Not(equal.Hi), g.Not(equal.Lo)}
	case Select:
		return g.selection(a, b, c)
	case Pow:
		return g.powers(a, b)
	case Lookup:
		return g.encloseCurve(g.Curve(n), a)
	case Sin:
		return g.wave(op, a, math.Pi/2)
	case Cos:
		return g.wave(op, a, 0)
	case Tan:
		return g.unboundedIf(g.passes(a, math.Pi/2, math.Pi), g.rising(op, a))
	case Atan2:
		// The angle jumps across the negative x-axis.
		cut, angles := g.And(g.Less(b.Lo, Zero), g.holdsZero(a)), g.corners(op, a, b)
		return Interval{g.If(cut, g.Const(-math.Pi), angles.Lo), g.If(cut, g.Const(math.Pi), angles.Hi)}
	}
	return g.unboundedIf(One, a)
}

// Clamp returns x with both ends kept between two numbers.
func (g *Graph) Clamp(x Interval, least, most float64) Interval {
	clamp := func(n Node) Node {
		if n = g.Max(n, g.Const(least)); math.IsInf(most, 1) {
			return n
		}
		return g.Min(n, g.Const(most))
	}
	return Interval{clamp(x.Lo), clamp(x.Hi)}
}

func (g *Graph) rising(op Op, a Interval) Interval {
	return Interval{g.Apply(op, a.Lo), g.Apply(op, a.Hi)}
}

// corners encloses an operator that is monotone in each argument.
func (g *Graph) corners(op Op, a, b Interval) Interval {
	return g.Hull(g.Apply(op, a.Lo, b.Lo), g.Apply(op, a.Lo, b.Hi), g.Apply(op, a.Hi, b.Lo), g.Apply(op, a.Hi, b.Hi))
}

// holdsZero returns whether an interval that is more than a point includes zero.
func (g *Graph) holdsZero(x Interval) Node {
	if x.Lo == x.Hi {
		return Zero
	}
	return g.And(g.LessEqual(x.Lo, Zero), g.LessEqual(Zero, x.Hi))
}

func (g *Graph) unboundedIf(condition Node, x Interval) Interval {
	return Interval{g.If(condition, g.Const(math.Inf(-1)), x.Lo), g.If(condition, g.Const(math.Inf(1)), x.Hi)}
}

func (g *Graph) equality(a, b Interval) Interval {
	return Interval{g.And(g.LessEqual(a.Hi, b.Lo), g.LessEqual(b.Hi, a.Lo)), g.And(g.LessEqual(a.Lo, b.Hi), g.LessEqual(b.Lo, a.Hi))}
}

func (g *Graph) selection(condition, yes, no Interval) Interval {
	if condition.Lo == condition.Hi {
		return Interval{g.If(condition.Lo, yes.Lo, no.Lo), g.If(condition.Lo, yes.Hi, no.Hi)}
	}
	size := g.Magnitudes(condition)
	pick := func(either, yes, no Node) Node { return g.If(size.Lo, yes, g.If(size.Hi, either, no)) }
	return Interval{pick(g.Min(yes.Lo, no.Lo), yes.Lo, no.Lo), pick(g.Max(yes.Hi, no.Hi), yes.Hi, no.Hi)}
}

// powers encloses a^b. A negative base has only whole powers, of either sign.
func (g *Graph) powers(a, b Interval) Interval {
	sizes := g.corners(Pow, g.Magnitudes(a), b)
	if b.Lo != b.Hi {
		return Interval{g.If(g.Less(a.Lo, Zero), g.Neg(sizes.Hi), sizes.Lo), sizes.Hi}
	}
	odd := g.And(g.Less(a.Lo, Zero), g.Equal(g.mod([]Node{b.Lo, g.Const(2)}), One))
	signed := g.unboundedIf(g.And(g.Less(b.Lo, Zero), g.holdsZero(a)), g.corners(Pow, a, b))
	return Interval{g.If(odd, signed.Lo, sizes.Lo), g.If(odd, signed.Hi, sizes.Hi)}
}

// wave encloses a sine or a cosine, which is highest at crest.
func (g *Graph) wave(op Op, a Interval, crest float64) Interval {
	ends := g.Hull(g.Apply(op, a.Lo), g.Apply(op, a.Hi))
	return Interval{g.If(g.passes(a, crest+math.Pi, 2*math.Pi), g.Const(-1), ends.Lo), g.If(g.passes(a, crest, 2*math.Pi), One, ends.Hi)}
}

// passes returns whether x includes offset + k·period for a whole k.
func (g *Graph) passes(x Interval, offset, period float64) Node {
	turns := func(n Node) Node {
		return g.Apply(Floor, g.AddProduct(g.Const(-offset/period), g.Const(1/period), n))
	}
	return g.Less(turns(x.Lo), turns(x.Hi))
}
