package autodiff

import (
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Call is one use of a function that was added with [Scope.Func].
type Call struct {
	scope  *Scope
	syntax *syntax
}

// Values returns the arguments as expressions.
func (c Call) Values() ([]Node, error) { return c.scope.lowerAll(c.syntax.args) }

// Word returns argument i if it is a bare or quoted name, bound or not.
func (c Call) Word(i int) (name string, ok bool) {
	arg := c.syntax.args[i]
	if arg.kind == label {
		return arg.text[1 : len(arg.text)-1], true
	}
	return arg.text, arg.kind == word && !arg.isCall
}

// Errorf returns an [*Error] at the position of the call.
func (c Call) Errorf(format string, args ...any) error { return c.syntax.errorf(format, args...) }

// Func adds a function of arity arguments. resolve is called once for each
// place where the function is written.
func (s *Scope) Func(name string, arity int, resolve func(Call) (Node, error)) {
	s.functions[name] = function{arity, resolve}
}

type function struct {
	arity   int
	resolve func(Call) (Node, error)
}

// several is the arity of a function of two arguments or more.
const several = -1

func (s *Scope) call(e *syntax) (Node, error) {
	f, known := s.functions[e.text]
	_, bound := s.names[e.text]
	switch {
	case !known && bound:
		return Zero, e.errorf("%s is not a function; to multiply, write %s*(...)", e.text, e.text)
	case !known:
		return Zero, e.errorf("unknown function %s%s", e.token, fault.Suggest(e.text, slices.Sorted(maps.Keys(s.functions))))
	case f.arity == several && len(e.args) < 2:
		return Zero, e.errorf("%s takes two arguments or more", e.text)
	case f.arity == 1 && len(e.args) != 1:
		return Zero, e.errorf("%s takes 1 argument, not %d", e.text, len(e.args))
	case f.arity != several && f.arity != len(e.args):
		return Zero, e.errorf("%s takes %d arguments, not %d", e.text, f.arity, len(e.args))
	}
	return f.resolve(Call{s, e})
}

var builtins = map[string]function{
	"abs": primitive(Abs), "sqrt": primitive(Sqrt), "pow": primitive(Pow), "floor": primitive(Floor),
	"exp": primitive(Exp), "expm1": primitive(Expm1), "erf": primitive(Erf),
	"log": primitive(Log), "ln": primitive(Log), "log1p": primitive(Log1p),
	"sin": primitive(Sin), "cos": primitive(Cos), "tan": primitive(Tan),
	"asin": primitive(Asin), "acos": primitive(Acos), "atan": primitive(Atan), "atan2": primitive(Atan2),
	"sinh": primitive(Sinh), "cosh": primitive(Cosh), "tanh": primitive(Tanh),
	"if":        primitive(Select),
	"min":       extreme(Min),
	"max":       extreme(Max),
	"mod":       composite(2, (*Graph).mod),
	"factorial": composite(1, (*Graph).factorial),
	"log2":      logarithm(math.Ln2),
	"log10":     logarithm(math.Ln10),
	"sign":      composite(1, func(g *Graph, x []Node) Node { return g.Sign(x[0]) }),
	"ceil":      composite(1, func(g *Graph, x []Node) Node { return g.Apply(Neg, g.Apply(Floor, g.Apply(Neg, x[0]))) }),
	"round":     composite(1, func(g *Graph, x []Node) Node { return g.Round(x[0]) }),
	"clamp":     composite(3, func(g *Graph, x []Node) Node { return g.Apply(Min, g.Apply(Max, x[0], x[1]), x[2]) }),
	"hypot": composite(2, func(g *Graph, x []Node) Node {
		return g.Apply(Sqrt, g.Add(g.Mul(x[0], x[0]), g.Mul(x[1], x[1])))
	}),
	"logistic": composite(1, func(g *Graph, x []Node) Node {
		return g.Div(One, g.Add(One, g.Apply(Exp, g.Apply(Neg, x[0]))))
	}),
}

func composite(arity int, build func(g *Graph, args []Node) Node) function {
	return function{arity, func(c Call) (Node, error) {
		args, err := c.Values()
		if err != nil {
			return Zero, err
		}
		return build(c.scope.graph, args), nil
	}}
}

func primitive(op Op) function {
	return composite(op.Arity(), func(g *Graph, args []Node) Node { return g.Apply(op, args...) })
}

func extreme(op Op) function {
	return composite(several, func(g *Graph, args []Node) Node {
		best := args[0]
		for _, arg := range args[1:] {
			best = g.Apply(op, best, arg)
		}
		return best
	})
}

func logarithm(lnBase float64) function {
	return composite(1, func(g *Graph, x []Node) Node { return g.Div(g.Apply(Log, x[0]), g.Const(lnBase)) })
}

// mod returns the remainder of x[0]/x[1], which has the sign of x[1].
func (g *Graph) mod(x []Node) Node {
	return g.Sub(x[0], g.Mul(x[1], g.Apply(Floor, g.Div(x[0], x[1]))))
}

// factorial returns Γ(x + 1), by Stirling's series for Γ(x + 1 + shift).
func (g *Graph) factorial(x []Node) Node {
	if value, constant := g.Value(x[0]); constant {
		return g.Const(math.Gamma(value + 1))
	}
	const shift = 12
	z, rising := g.Add(x[0], One), One
	for range shift {
		z, rising = g.Add(z, One), g.Mul(rising, z)
	}
	series, inverseSquare := Zero, g.Div(One, g.Mul(z, z))
	for _, c := range []float64{1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12} {
		series = g.AddProduct(g.Const(c), series, inverseSquare)
	}
	logGamma := g.AddProduct(g.Sub(g.Div(series, z), z), g.Sub(z, g.Const(0.5)), g.Apply(Log, z))
	return g.Scale(math.Sqrt(2*math.Pi), g.Div(g.Apply(Exp, logGamma), rising))
}
