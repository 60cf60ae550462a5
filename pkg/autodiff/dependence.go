package autodiff

// Dependence says how an expression depends on some variables.
type Dependence int8

// The kinds of dependence, from the simplest.
const (
	Independent Dependence = iota
	Affine                 // a constant, plus a multiple of each variable
	Nonlinear
)

// Dependence returns a function that tells how any node of the graph, now or
// later, depends on the variables. It remembers its answers.
func (g *Graph) Dependence(variables ...Node) func(Node) Dependence {
	known := map[Node]Dependence{}
	for _, v := range variables {
		known[v] = Affine
	}
	var of func(Node) Dependence
	of = func(n Node) Dependence {
		if _, ok := known[n]; !ok {
			var args [3]Dependence
			for i, arg := range g.Args(n) {
				args[i] = of(arg)
			}
			known[n] = g.Op(n).dependence(args[0], args[1], args[2])
		}
		return known[n]
	}
	return of
}

func (op Op) dependence(a, b, c Dependence) Dependence {
	switch most := max(a, b, c); {
	case most == Independent, op == Add, op == Sub, op == Neg, op == Select && a == Independent, op == Div && b == Independent,
		(op == Mul || op == MulAdd || op == Chain) && min(a, b) == Independent:
		return most
	}
	return Nonlinear
}
