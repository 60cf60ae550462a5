package autodiff

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Scope gives meaning to the names and calls in expressions. Names and
// functions do not clash: a parameter may be called exp.
type Scope struct {
	graph     *Graph
	names     map[string]Node
	labels    map[Node][]string
	functions map[string]function
	// lowered keeps the middle of a < b < c from being resolved twice.
	lowered map[*syntax]Node
}

// constants are the names that mean something until they are bound.
var constants = map[string]float64{"pi": math.Pi, "π": math.Pi, "true": 1, "false": 0}

// NewScope returns a scope with the usual functions and no names of its own.
func NewScope(g *Graph) *Scope {
	return &Scope{g, map[string]Node{}, map[Node][]string{}, maps.Clone(builtins), map[*syntax]Node{}}
}

// Bind makes name stand for a node.
func (s *Scope) Bind(name string, n Node) { s.names[name] = n }

// Declare binds name to a new input, and returns that. With labels it is a
// choice whose value is an index, and name == "label" tests for one.
func (s *Scope) Declare(name string, labels ...string) Node {
	n := s.graph.Input(name)
	s.Bind(name, n)
	s.labels[n] = labels
	return n
}

// Lookup returns the node that a name was bound or defined to.
func (s *Scope) Lookup(name string) (n Node, bound bool) {
	n, bound = s.names[name]
	return n, bound
}

// Parse returns the node of an expression, or an [*Error].
func (s *Scope) Parse(text string) (Node, error) {
	tree, err := parse(text)
	if err != nil {
		return Zero, err
	}
	return s.lower(tree)
}

// Condition is [Scope.Parse] for an expression that must be true or false.
func (s *Scope) Condition(text string) (Node, error) {
	n, err := s.Parse(text)
	if err == nil && !s.graph.IsCondition(n) {
		return Zero, &Error{1, "expected a condition, such as a + b <= 1, found a quantity"}
	}
	return n, err
}

// lower turns syntax into a node.
func (s *Scope) lower(e *syntax) (n Node, err error) {
	if n, done := s.lowered[e]; done {
		return n, nil
	}
	switch {
	case e.isCall:
		n, err = s.call(e)
	case e.kind == word:
		n, err = s.name(e)
	case e.kind == symbol:
		n, err = s.operator(e)
	case e.kind == label:
		err = e.errorf("quoted text can only be compared with a choice, by == or !=")
	default:
		value, tooLarge := strconv.ParseFloat(e.text, 64)
		if n = s.graph.Const(value); tooLarge != nil {
			err = e.errorf("the number %s is too large", e.token)
		}
	}
	if err == nil {
		s.lowered[e] = n
	}
	return n, err
}

func (s *Scope) lowerAll(args []*syntax) ([]Node, error) {
	nodes := make([]Node, len(args))
	for i, arg := range args {
		var err error
		if nodes[i], err = s.lower(arg); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (s *Scope) name(e *syntax) (Node, error) {
	if n, bound := s.names[e.text]; bound {
		return n, nil
	}
	if value, known := constants[e.text]; known {
		return s.graph.Const(value), nil
	}
	for _, labels := range s.labels {
		if slices.Contains(labels, e.text) {
			return Zero, e.errorf("unknown name %s; write a choice's label in quotes", e.token)
		}
	}
	hint := fault.Suggest(e.text, slices.Sorted(maps.Keys(s.names)))
	if _, isFunction := s.functions[e.text]; isFunction && hint == "" {
		hint = "; to call the function, write " + e.text + "(...)"
	}
	return Zero, e.errorf("unknown name %s%s", e.token, hint)
}

var binary = map[string]Op{
	"+": Add, "-": Sub, "*": Mul, "/": Div, "^": Pow, "**": Pow,
	"<": Less, ">": Less, "<=": LessEqual, ">=": LessEqual, "==": Equal, "!=": NotEqual,
	"&&": And, "and": And, "||": Or, "or": Or,
}

func (s *Scope) operator(e *syntax) (Node, error) {
	g, op := s.graph, binary[e.text]
	if op == Equal || op == NotEqual {
		for i, arg := range e.args {
			if arg.kind == label {
				return s.compareLabel(op, e.args[1-i], arg)
			}
		}
	}
	args, err := s.lowerAll(e.args)
	switch {
	case err != nil:
		return Zero, err
	case e.text == "?":
		return g.If(args[0], args[1], args[2]), nil
	case e.text == "!" || e.text == "not":
		return g.Apply(Not, g.truth(args[0])), nil
	case len(args) == 1:
		return g.Apply(op, Zero, args[0]), nil
	case e.text == "%":
		return g.mod(args), nil
	case e.text[0] == '>':
		return g.Apply(op, args[1], args[0]), nil
	case op == And || op == Or:
		return g.Apply(op, g.truth(args[0]), g.truth(args[1])), nil
	}
	return g.Apply(op, args...), nil
}

// truth returns 1 where n is not 0.
func (g *Graph) truth(n Node) Node {
	if g.Op(n).isCondition() {
		return n
	}
	return g.Apply(NotEqual, n, Zero)
}

func (s *Scope) compareLabel(op Op, choice, quoted *syntax) (Node, error) {
	n, err := s.lower(choice)
	if err != nil {
		return Zero, err
	}
	labels, text := s.labels[n], quoted.text[1:len(quoted.text)-1]
	if len(labels) == 0 {
		return Zero, quoted.errorf("quoted text can only be compared with a choice that has labels")
	}
	index := slices.Index(labels, text)
	if index < 0 {
		return Zero, quoted.errorf("%.40q is not a choice of %s, which has %.200s", text, s.graph.Name(n), strings.Join(labels, ", "))
	}
	return s.graph.Apply(op, n, s.graph.Const(float64(index))), nil
}
