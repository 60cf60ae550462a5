package autodiff

// IsCondition reports whether a node is true or false, and not a quantity.
func (g *Graph) IsCondition(n Node) bool {
	return One == g.sweep([]Node{n}, nil, func(n Node, args [3]Node) Node {
		if n <= One || g.Op(n).isCondition() || g.Op(n) == Select && args[1] == One && args[2] == One {
			return One
		}
		return Zero
	})[0]
}

// Margin returns how far a condition is from changing: positive where it holds
// with room to spare, and negative where it fails. For a <= b that is b − a.
// At a margin of zero, ask the condition itself.
func (g *Graph) Margin(condition Node) Node {
	return g.sweep([]Node{condition}, nil, func(n Node, margins [3]Node) Node {
		args := g.nodes[n].args
		switch g.Op(n) {
		case Less, LessEqual:
			return g.Sub(args[1], args[0])
		case Equal:
			return g.Apply(Neg, g.Apply(Abs, g.Sub(args[0], args[1])))
		case NotEqual:
			return g.Apply(Abs, g.Sub(args[0], args[1]))
		case And:
			return g.Apply(Min, margins[0], margins[1])
		case Or:
			return g.Apply(Max, margins[0], margins[1])
		case Not:
			return g.Apply(Neg, margins[0])
		case Select:
			return g.If(args[0], margins[1], margins[2])
		}
		return g.Sub(n, g.Const(0.5))
	})[0]
}
