package autodiff

import "math"

// longestPower is the highest whole exponent that becomes multiplications.
const longestPower = 32

// simplify returns a node equal to n, if it knows a simpler one. Otherwise it
// may put n's arguments in order, so that a·b and b·a are stored once. It does
// not take x·0 for 0, which would hide a NaN.
func (g *Graph) simplify(n *node) (Node, bool) {
	if folded, ok := g.fold(n); ok {
		return folded, true
	}
	if n.op.commutes() {
		n.args[0], n.args[1] = min(n.args[0], n.args[1]), max(n.args[0], n.args[1])
	}
	a, b, c := n.args[0], n.args[1], n.args[2]
	switch op := n.op; {
	case op == Add && a == Zero, op == Mul && a == One, op == And && a == One, op == Or && a == Zero:
		return b, true
	case op == Sub && b == Zero, (op == Div || op == Chain) && b == One, op == And && a == Zero, op == Or && a == One:
		return a, true
	case op == Sub && a == Zero:
		return g.Apply(Neg, b), true
	case op == Add && g.Op(a) == Neg:
		return g.Sub(b, g.Args(a)[0]), true
	case op == Add && g.Op(b) == Neg:
		return g.Sub(a, g.Args(b)[0]), true
	case op == Neg && g.Op(a) == Neg:
		return g.Args(a)[0], true
	case op == MulAdd && a == One:
		return g.Add(b, c), true
	case op == MulAdd && c == Zero:
		return g.Mul(a, b), true
	case op == Chain && (a == Zero || b == Zero):
		return Zero, true
	case op == Select && g.Op(a) == Const:
		if value, _ := g.Value(a); value == 0 {
			return c, true
		}
		return b, true
	case op == Select && b == c:
		return b, true
	case op == Pow:
		return g.power(a, b)
	}
	return 0, false
}

// fold computes an operator whose arguments are all constants.
func (g *Graph) fold(n *node) (Node, bool) {
	var values [3]float64
	for i, arg := range n.args[:n.op.Arity()] {
		value, constant := g.Value(arg)
		if !constant {
			return 0, false
		}
		values[i] = value
	}
	// Adding zero turns −0 into the one Zero.
	return g.Const(n.op.apply(values[0], values[1], values[2]) + 0), true
}

// power rewrites square roots and small whole powers, which the vector
// instructions compute many times faster than a general power.
func (g *Graph) power(base, exponent Node) (Node, bool) {
	e, constant := g.Value(exponent)
	if e == 0.5 {
		return g.Apply(Sqrt, base), true
	}
	if !constant || e != math.Trunc(e) || math.Abs(e) > longestPower {
		return 0, false
	}
	product := One
	for bits := int(math.Abs(e)); bits > 0; bits /= 2 {
		if bits%2 == 1 {
			product = g.Mul(product, base)
		}
		base = g.Mul(base, base)
	}
	if e < 0 {
		return g.Div(One, product), true
	}
	return product, true
}
