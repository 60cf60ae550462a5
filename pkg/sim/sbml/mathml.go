package sbml

import (
	"math"
	"strconv"
	"strings"
)

// MathML becomes text in the expression language. Each piece of text is a name,
// a call or in brackets, so that it can stand anywhere.

// frame is what the names in a formula mean.
type frame struct {
	when moment
	// locals are the parameters of a kinetic law.
	locals map[string]*symbol
	// arguments are those of a function.
	arguments map[string]argument
}

// argument is a formula that a function was given.
type argument struct {
	formula *element
	frame   frame
	text    string
}

const (
	// longestPiece is the length at which text is given a name. That keeps
	// functions that call each other from doubling it again and again.
	longestPiece = 1000
	// These bound the formulas with all their calls and rules written out.
	mostTerms, mostBytes, deepest = 1_000_000, 2 << 20, 5000
)

const notANumber = "(0/0)"

var constants = map[string]string{
	"true": "1", "false": "0", "pi": number(math.Pi), "exponentiale": number(math.E), "infinity": "(1/0)", "notanumber": notANumber,
}

// templates holds the functions of a fixed number of arguments, # and @.
var templates = map[string]string{
	"abs": "abs(#)", "exp": "exp(#)", "ln": "ln(#)", "floor": "floor(#)", "ceiling": "ceil(#)", "factorial": "factorial(#)", "not": "(!#)",
	"sin": "sin(#)", "cos": "cos(#)", "tan": "tan(#)", "sec": "(1/cos(#))", "csc": "(1/sin(#))", "cot": "(1/tan(#))",
	"sinh": "sinh(#)", "cosh": "cosh(#)", "tanh": "tanh(#)", "sech": "(1/cosh(#))", "csch": "(1/sinh(#))", "coth": "(1/tanh(#))",
	"arcsin": "asin(#)", "arccos": "acos(#)", "arctan": "atan(#)", "arcsec": "acos(1/#)", "arccsc": "asin(1/#)", "arccot": "atan(1/#)",
	"arcsinh": "(# < 0 ? -log1p(#^2/(1 + hypot(1, #)) - #) : log1p(#^2/(1 + hypot(1, #)) + #))",
	"arccosh": "ln(# + sqrt(#^2 - 1))", "arctanh": "((log1p(#) - log1p(-#))/2)",
	"arcsech": "ln((1 + sqrt(1 - #^2))/#)", "arccsch": "(sign(#)*ln((1 + hypot(1, #))/abs(#)))", "arccoth": "(log1p(2/(# - 1))/2)",
	"divide": "(#/@)", "power": "(#^@)", "minus": "(# - @)", "neq": "(# != @)", "implies": "(!# || @)",
	"quotient": "(#/@ < 0 ? ceil(#/@) : floor(#/@))", "rem": "(# - @*(#/@ < 0 ? ceil(#/@) : floor(#/@)))",
}

// folds holds the functions of any number of arguments, and their value for none.
var folds = map[string]struct{ template, empty string }{
	"plus": {"# + @", "0"}, "times": {"#*@", "1"}, "and": {"# && @", "1"}, "or": {"# || @", "0"},
	"xor": {"(!(#) != !@)", "0"}, "min": {"min(#, @)", "(1/0)"}, "max": {"max(#, @)", "(-1/0)"},
}

var relations = map[string]string{"eq": " == ", "lt": " < ", "leq": " <= ", "gt": " > ", "geq": " >= "}

func fill(template string, args ...string) string {
	// A Replacer would take longer to build than to use.
	parts := strings.Split(template, "#")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "@", args[len(args)-1])
	}
	return strings.Join(parts, args[0])
}

func number(value float64) string {
	switch text := strconv.FormatFloat(value, 'g', -1, 64); {
	case math.IsNaN(value):
		return notANumber
	case math.IsInf(value, 0):
		return "(" + text[:1] + "1/0)"
	case math.Signbit(value):
		return "(" + text + ")"
	default:
		return text
	}
}

// csymbol returns which of SBML's own symbols an element is, or "".
func csymbol(e *element) string {
	if e.name != "csymbol" {
		return ""
	}
	return strings.TrimPrefix(e.get("definitionURL"), "http://www.sbml.org/sbml/symbols/")
}

// formula returns the text of a MathML element.
func (l *lowering) formula(e *element, f frame) string {
	l.terms, l.depth = l.terms+1, l.depth+1
	defer func() { l.depth-- }()
	switch {
	case len(l.fileFaults) > 0 && l.terms > mostTerms:
		return notANumber
	case l.depth > deepest:
		l.terms = mostTerms // which ends every open call at once
		return l.fail(e, "a function calls itself, or formulas and the rules that they read are nested more than %d deep", deepest)
	case l.terms > mostTerms || l.bytes > mostBytes:
		l.terms = mostTerms
		return l.fail(l.model, "with their functions written out, the formulas pass the limit of %d terms or %d MiB", mostTerms, mostBytes>>20)
	}
	switch symbol := csymbol(e); {
	case e.name == "apply" && len(e.children) > 0:
		return l.shorten(l.apply(e.children[0], e.children[1:], f))
	case e.name == "piecewise":
		return l.piecewise(e, f)
	case e.name == "semantics" && len(e.children) == 1:
		return l.formula(e.children[0], f)
	case e.name == "cn":
		return l.literal(e)
	case e.name == "ci":
		if a, given := f.arguments[e.content()]; given {
			return a.text
		}
		if s := l.resolve(e, f); s != nil {
			return l.value(s, f.when)
		}
		return notANumber
	case symbol == "time" && f.when == start:
		return "0"
	case symbol == "time":
		return "t"
	case symbol == "avogadro":
		return "6.02214179e23" // as Level 3 fixes it
	case symbol != "":
		return l.fail(e, "the symbol %.80s is not supported", symbol)
	case constants[e.name] != "":
		return constants[e.name]
	}
	return l.fail(e, "<%.40s> is not a formula that SBML allows here", e.name)
}

// resolve returns the symbol that a name stands for, or nil.
func (l *lowering) resolve(e *element, f frame) *symbol {
	if a, given := f.arguments[e.content()]; given {
		return l.resolve(a.formula, a.frame)
	}
	for _, among := range []map[string]*symbol{f.locals, l.ids} {
		if s := among[e.content()]; s != nil && e.name == "ci" {
			return s
		}
	}
	l.fail(e, "%.40q is not an id of the file", e.content())
	return nil
}

func (l *lowering) literal(e *element) string {
	sep := e.child("sep")
	switch kind := e.get("type"); {
	case e.get("base") != "" && e.get("base") != "10":
		return l.fail(e, "numbers in base %.10s are not supported", e.get("base"))
	case kind == "e-notation" && sep != nil:
		return l.number(e, e.content()+"e"+sep.content())
	case kind == "rational" && sep != nil:
		return fill("(#/@)", l.number(e, e.content()), l.number(e, sep.content()))
	case sep != nil:
		return l.fail(e, "numbers of the type %.40q are not supported", kind)
	}
	return l.number(e, e.content())
}

func (l *lowering) number(at *element, text string) string {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return l.fail(at, "%.40q is not a number", text)
	}
	return number(value)
}

func (l *lowering) piecewise(e *element, f frame) string {
	text := notANumber
	for i := range e.children {
		switch c := e.children[len(e.children)-1-i]; {
		case c.name == "otherwise" && len(c.children) == 1 && i == 0:
			text = l.formula(c.children[0], f)
		case c.name == "piece" && len(c.children) == 2:
			text = l.shorten("(" + l.formula(c.children[1], f) + " ? " + l.formula(c.children[0], f) + " : " + text + ")")
		default:
			return l.fail(c, "<piecewise> takes pieces of a value and a condition, and then at most one <otherwise>")
		}
	}
	return text
}

func (l *lowering) apply(operator *element, operands []*element, f frame) string {
	switch symbol := csymbol(operator); {
	case operator.name == "ci":
		return l.call(operator, operands, f)
	case symbol == "rateOf" && len(operands) == 1:
		if s := l.resolve(operands[0], f); s != nil {
			return l.rateOf(s, f.when)
		}
		return notANumber
	case symbol != "":
		return l.fail(operator, "the function %.80s is not supported", symbol)
	}
	name, qualifier := operator.name, map[string]string{"root": "degree", "log": "logbase"}[operator.name]
	var args []string
	for i, operand := range operands {
		if i == 0 && operand.name == qualifier && len(operand.children) == 1 {
			operand = operand.children[0]
		}
		args = append(args, l.formula(operand, f))
	}
	template := templates[name]
	switch fold, isFold := folds[name]; {
	case isFold && len(args) == 0:
		return fold.empty
	case isFold:
		return l.fold(fold.template, args)
	case relations[name] != "" && len(args) >= 2:
		return "(" + strings.Join(args, relations[name]) + ")"
	case name == "power" && len(args) == 2 && args[0] == constants["exponentiale"]:
		return fill("exp(@)", args...)
	case name == "minus" && len(args) == 1:
		template = "(-#)"
	case qualifier != "" && len(args) == 1:
		template = map[string]string{"root": "sqrt(#)", "log": "log10(#)"}[name]
	case qualifier != "":
		template = map[string]string{"root": "(@^(1/#))", "log": "(ln(@)/ln(#))"}[name]
	case template == "" && relations[name] == "":
		return l.fail(operator, "<%.40s> is not a function that SBML allows", name)
	}
	if template == "" || len(args) != 1+min(strings.Count(template, "@"), 1) {
		return l.fail(operator, "<%s> cannot take %d arguments", name, len(args))
	}
	return fill(template, args...)
}

// fold joins one or more arguments from the left.
func (l *lowering) fold(template string, args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	text := args[0]
	for _, arg := range args[1:] {
		text = fill(template, l.shorten(text), arg)
	}
	return "(" + text + ")"
}

// call writes out a function of the file.
func (l *lowering) call(name *element, operands []*element, f frame) string {
	lambda := l.functions[name.content()].math()
	if lambda != nil && lambda.name == "semantics" {
		lambda = lambda.child("lambda")
	}
	switch {
	case lambda == nil || lambda.name != "lambda":
		return l.fail(name, "the file does not define the function %.40q", name.content())
	case len(lambda.children) != len(operands)+1:
		return l.fail(name, "the function %.40s takes %d arguments, not %d", name.content(), len(lambda.children)-1, len(operands))
	}
	inner := frame{when: f.when, arguments: map[string]argument{}}
	for i, operand := range operands {
		variable := lambda.children[i].child("ci")
		if variable == nil {
			return l.fail(lambda, "<lambda> takes a <bvar> for each argument, and then a formula")
		}
		inner.arguments[variable.content()] = argument{operand, f, l.formula(operand, f)}
	}
	return l.formula(lambda.children[len(operands)], inner)
}
