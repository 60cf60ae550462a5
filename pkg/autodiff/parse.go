package autodiff

import "slices"

// The limits on one expression.
const (
	MaxLength = 20_000 // bytes
	MaxDepth  = 200    // brackets, calls and operators within one another
)

// syntax is a parsed expression, whose names have no meaning yet.
type syntax struct {
	token
	args   []*syntax
	isCall bool
}

// The operators' binding strengths.
const (
	conditional = iota + 1
	disjunction
	conjunction
	comparison
	sum
	product
	prefix
	exponent
)

var strengths = map[string]int{
	"?": conditional, "||": disjunction, "or": disjunction, "&&": conjunction, "and": conjunction,
	"<": comparison, "<=": comparison, ">": comparison, ">=": comparison, "==": comparison, "!=": comparison,
	"+": sum, "-": sum, "*": product, "/": product, "%": product, "^": exponent, "**": exponent,
}

// parser climbs precedences. After its first fault it sees only the end.
type parser struct {
	tokens []token
	depth  int
	err    error
}

func parse(text string) (*syntax, error) {
	if len(text) > MaxLength {
		return nil, token{position: 1}.errorf("the expression is longer than %d bytes; move parts of it to define", MaxLength)
	}
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	tree := p.expression(conditional)
	if p.peek().kind != end {
		p.expected("an operator")
	}
	return tree, p.err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != end {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek().text == text
	if found {
		p.take()
	}
	return found
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = p.peek().errorf(format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) expected(what string) { p.fail("expected %s, found %s", what, p.peek()) }

func operation(t token, args ...*syntax) *syntax {
	t.kind = symbol
	return &syntax{token: t, args: args}
}

// expression reads operands joined by operators at least as strong as weakest.
func (p *parser) expression(weakest int) *syntax {
	if p.depth++; p.depth > MaxDepth {
		p.fail("the expression is nested more than %d deep", MaxDepth)
	}
	defer func() { p.depth-- }()
	left := p.operand()
	for strengths[p.peek().text] >= weakest {
		op := p.take()
		switch strength := strengths[op.text]; strength {
		case conditional:
			yes := p.expression(conditional)
			if !p.accept(":") {
				p.expected(`":"`)
			}
			left = operation(op, left, yes, p.expression(conditional))
		case comparison:
			left = p.comparisons(op, left)
		case exponent:
			left = operation(op, left, p.expression(exponent))
		default:
			left = operation(op, left, p.expression(strength+1))
		}
	}
	return left
}

// comparisons reads a < b < c as a < b && b < c.
func (p *parser) comparisons(op token, left *syntax) *syntax {
	right := p.expression(sum)
	all := operation(op, left, right)
	for strengths[p.peek().text] == comparison {
		op = p.take()
		left, right = right, p.expression(sum)
		all = operation(token{text: "&&", position: op.position}, all, operation(op, left, right))
	}
	return all
}

func (p *parser) operand() *syntax {
	switch t := p.peek(); {
	case slices.Contains([]string{"-", "+", "!"}, t.text):
		return operation(p.take(), p.expression(prefix))
	case t.text == "not":
		return operation(p.take(), p.expression(comparison))
	case p.accept("("):
		inner := p.expression(conditional)
		if !p.accept(")") {
			p.expected(`an operator or ")"`)
		}
		return inner
	case t.kind == word:
		name := &syntax{token: p.take()}
		if name.isCall = p.accept("("); name.isCall {
			name.args = p.arguments()
		}
		return name
	case t.kind == number || t.kind == label:
		return &syntax{token: p.take()}
	}
	p.expected(`a number, a name or "("`)
	return &syntax{}
}

func (p *parser) arguments() []*syntax {
	if p.accept(")") {
		return nil
	}
	args := []*syntax{p.expression(conditional)}
	for p.accept(",") {
		args = append(args, p.expression(conditional))
	}
	if !p.accept(")") {
		p.expected(`an operator, "," or ")"`)
	}
	return args
}
