package autodiff

import (
	"math"
	"slices"
)

// Derive returns the derivative of each root with respect to one input.
func (g *Graph) Derive(input Node, roots ...Node) []Node {
	return g.Tangents(map[Node]Node{input: One}, roots...)
}

// Tangents differentiates in forward mode: given how fast some nodes move, it
// returns how fast each root does. Inputs that seeds lacks stand still, and a
// root that cannot move gets [Zero]. The graph grows by a few nodes for each
// one below the roots.
//
// At a kink or a jump, the derivative is that of the branch taken. Where an
// argument stands still it adds nothing, even if the function is infinitely
// steep there, as sqrt is at 0.
func (g *Graph) Tangents(seeds map[Node]Node, roots ...Node) []Node {
	leaf := func(n Node) bool { _, seeded := seeds[n]; return seeded || g.Op(n).Jumps() }
	return g.sweep(roots, leaf, func(n Node, moves [3]Node) Node {
		if seed, ok := seeds[n]; ok {
			return seed
		}
		if moves == [3]Node{} || g.Op(n).Jumps() {
			return Zero
		}
		return g.tangent(n, moves[0], moves[1], moves[2])
	})
}

// tangent returns how fast y moves when its arguments move at da, db and dc.
func (g *Graph) tangent(y, da, db, dc Node) Node {
	a, b := g.nodes[y].args[0], g.nodes[y].args[1]
	chain := func(slope, move Node) Node { return g.Apply(Chain, slope, move) }
	switch g.Op(y) {
	case Add:
		return g.Add(da, db)
	case Sub:
		return g.Sub(da, db)
	case Neg:
		return g.Apply(Neg, da)
	case Mul, MulAdd:
		if da == One {
			// The term without a product starts the sum, which saves an addition.
			a, b, da, db = b, a, db, da
		}
		return g.addMove(g.addMove(dc, a, db), b, da)
	case Chain:
		return g.Add(chain(da, b), chain(a, db))
	case Div:
		if db == Zero {
			return g.Div(da, b)
		}
		// 1/(1 + exp(x)) is flat where exp(x) overflows, and where only its derivative does.
		if g.exponential(b, 3) {
			y = g.If(g.Less(g.Abs(y), g.Const(vanished)), Zero, y)
		}
		return g.Div(g.Sub(da, chain(db, y)), b)
	case Min:
		return g.If(g.Apply(Less, a, b), da, db)
	case Max:
		return g.If(g.Apply(Less, b, a), da, db)
	case Select:
		return g.If(a, db, dc)
	case Pow:
		// a^0 is flat in a, and 0^b is flat in b.
		byBase := chain(g.Apply(Pow, a, g.Sub(b, One)), b)
		byExponent := chain(g.Apply(Log, a), y)
		return g.Add(chain(byBase, da), chain(byExponent, db))
	case Atan2:
		turn := g.AddProduct(g.AddProduct(Zero, b, da), g.Apply(Neg, a), db)
		return chain(g.Div(One, g.AddProduct(g.Mul(a, a), b, b)), turn)
	}
	return chain(g.slope(y, a), da)
}

// vanished is the size below which a quotient's exponential denominator no longer moves it.
const vanished = 1e-250

// exponential reports whether n is an exponential function, or has one at most
// depth operators below it.
func (g *Graph) exponential(n Node, depth int) bool {
	if op := g.Op(n); op == Exp || op == Expm1 || op == Sinh || op == Cosh || op == Pow && g.Op(g.Args(n)[0]) == Const {
		return true
	}
	return depth > 0 && slices.ContainsFunc(g.Args(n), func(arg Node) bool { return g.exponential(arg, depth-1) })
}

// addMove returns sum + factor·move. A minus sign goes on the factor, where every
// direction of differentiation shares it.
func (g *Graph) addMove(sum, factor, move Node) Node {
	if g.Op(move) == Neg {
		factor, move = g.Neg(factor), g.Args(move)[0]
	}
	return g.AddProduct(sum, factor, move)
}

// slope returns dy/dx for a function y of the one argument x.
func (g *Graph) slope(y, x Node) Node {
	switch g.Op(y) {
	case Abs:
		return g.Sign(x)
	case Sqrt:
		return g.Div(g.Const(0.5), y)
	case Exp:
		return y
	case Expm1:
		return g.Apply(Exp, x)
	case Log:
		return g.Div(One, x)
	case Log1p:
		return g.Div(One, g.Add(One, x))
	case Sin:
		return g.Apply(Cos, x)
	case Cos:
		return g.Apply(Neg, g.Apply(Sin, x))
	case Tan:
		return g.Add(One, g.Mul(y, y))
	case Asin:
		return g.Div(One, g.Apply(Sqrt, g.Sub(One, g.Mul(x, x))))
	case Acos:
		return g.Div(g.Const(-1), g.Apply(Sqrt, g.Sub(One, g.Mul(x, x))))
	case Atan:
		return g.Div(One, g.Add(One, g.Mul(x, x)))
	case Sinh:
		return g.Apply(Cosh, x)
	case Cosh:
		return g.Apply(Sinh, x)
	case Tanh:
		return g.Sub(One, g.Mul(y, y))
	case Lookup:
		if c := g.Curve(y); c.Slopes != nil {
			return g.Follow(c.Steps(c.Slopes), x)
		}
		return Zero
	case Erf:
		return g.Mul(g.Const(2/math.SqrtPi), g.Apply(Exp, g.Apply(Neg, g.Mul(x, x))))
	}
	panic("autodiff: an operator has no derivative")
}
