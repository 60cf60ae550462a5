package main

import (
	"fmt"
	"go/types"
	"math"
	"strings"
)

// The plain Go forms have vectors of one lane. A pointer is an index into its
// slice, so that an access out of bounds, which assembly would not notice, panics.

// In a statement, 0 stands for the result, 1 to 4 for the operands, @ for the
// memory and ? for the relation. A conversion keeps a product from fusing with a later sum.
var (
	goIntegerStatements = map[string]string{
		"copy": "{0} = {1}", "add": "{0} = {1} + {2}", "mul": "{0} = {1} * {2}", "and": "{0} = {1} & {2}", "or": "{0} = {1} | {2}",
		"shiftLeft": "{0} = {1} << {2}", "shiftRight": "{0} = {1} >> {2}", "negate": "{0} = -{1}",
		"trailingZeros": "{0} = bits.TrailingZeros(uint({1}))", "maskBits": "if {0} = 0; {1} {\n{0} = 1\n}",
		"address": "{0} = {index}", "label": "{label}:", "jump": "goto {label}", "jumpIf": "if {1} {?} {2} {\ngoto {label}\n}",
		"setIf": "if {1} {?} {2} {\n{0} = {3}\n}", "return": "return {1}",
	}
	goStatements = map[string]string{
		"copy": "{0} = {1}", "load": "{0} = {@}", "broadcast": "{0} = {@}", "store": "{@} = {1}", "return": "return {1}",
		"add": "{0} = {1} + {2}", "sub": "{0} = {1} - {2}", "mul": "{0} = {float}({1} * {2})", "div": "{0} = {1} / {2}",
		"mulAdd": "{0} = {fma}({1}, {2}, {3})", "mulSub": "{0} = {fma}(-{1}, {2}, {3})",
		"sqrt": "{0} = {float}(math.Sqrt(float64({1})))", "min": "{0} = min({1}, {2})", "max": "{0} = max({1}, {2})",
		"compare": "{0} = {1} {?} {2}", "choose": "if {1} {\n{0} = {2}\n} else {\n{0} = {3}\n}",
		"and": "{0} = {from}({to}({1}) & {to}({2}))", "or": "{0} = {from}({to}({1}) | {to}({2}))", "xor": "{0} = {from}({to}({1}) ^ {to}({2}))",
		"addBits": "{0} = {from}({to}({1}) + {to}({2}))", "subBits": "{0} = {from}({to}({1}) - {to}({2}))",
		"shiftLeft": "{0} = {from}({to}({1}) << {2})", "shiftRight": "{0} = {from}({to}({1}) >> {2})",
	}
)

// goFunction is a function being written in Go.
type goFunction struct {
	names        map[*register]string
	declarations [3][]string // by class
	views        map[string]string
	head, body   strings.Builder
}

func printGo(functions []*function) string {
	var text strings.Builder
	for _, fn = range functions {
		g := &goFunction{names: map[*register]string{}, views: map[string]string{}}
		for _, in := range fn.code {
			g.body.WriteString(g.statement(in) + "\n")
		}
		for c, names := range g.declarations {
			if names != nil {
				fmt.Fprintf(&g.head, "var %s %s\n", strings.Join(names, ", "), [...]string{"int", goFloat(), "bool"}[c])
			}
		}
		fmt.Fprintf(&text, "\nfunc %s%s {\n%s%s}\n", fn.form(fn.level), fn.signature(), &g.head, &g.body)
	}
	return text.String()
}

func goFloat() string { return bySize("float64", "float32") }

func (g *goFunction) name(r *register) string {
	switch {
	case r == nil:
		return ""
	case r.class == immediates:
		return fmt.Sprint(r.n)
	case g.names[r] == "":
		g.names[r] = fmt.Sprintf("%c%d", "ivm"[r.class], len(g.declarations[r.class]))
		g.declarations[r.class] = append(g.declarations[r.class], g.names[r])
	}
	return g.names[r]
}

// view returns a variable that holds an argument as a slice of elements.
func (g *goFunction) view(a *argument) string {
	if g.views[a.expression] == "" {
		text, part := a.expression, a.Type.(interface{ Elem() types.Type }).Elem()
		if part.String() != goFloat() {
			start, count := either(a.isSlice(), "unsafe.SliceData("+text+")", text), either(a.isSlice(), "len("+text+")*", "")
			text = fmt.Sprintf("unsafe.Slice((*%s)(unsafe.Pointer(%s)), %s%d)", goFloat(), start, count, int(sizes.Sizeof(part))/fn.size)
		} else if fn.sameLengths && fn.size == 8 { // which spares all but one of the bounds checks
			text += "[:len(" + fn.parameterList()[0].Name() + ")]"
		}
		g.views[a.expression] = fmt.Sprint("s", len(g.views))
		fmt.Fprintf(&g.head, "%s := %s\n", g.views[a.expression], text)
	}
	return g.views[a.expression]
}

func (g *goFunction) statement(in *instruction) string {
	template := either(in.onIntegers(), goIntegerStatements, goStatements)[in.op]
	switch in.op {
	case "argument":
		_, isInteger := in.argument.Type.(*types.Basic)
		template = "{0} = " + either(isInteger, in.argument.expression, "0")
	case "number":
		template = "{0} = " + fmt.Sprintf(either(in.argument.String() == "int", "{from}(uint64(%s))", "%s"), in.argument.expression)
	case "copy", "choose":
		for i, r := range in.operands { // go vet objects to assigning a variable to itself
			if r == in.result {
				template = strings.Replace(template, fmt.Sprintf("{0} = {%d}", i+1), "", 1)
			}
		}
	case "constant":
		x := bySize(math.Float64frombits(in.pattern), float64(math.Float32frombits(uint32(in.pattern))))
		template = "{0} = " + either(x-x == 0 && in.pattern != signBit(), fmt.Sprint(x), fmt.Sprintf("{from}(%#x)", in.pattern))
	}
	index := strings.TrimSuffix(g.name(in.at.base)+"+"+g.name(in.at.index), "+") + either(in.at.offset == 0, "", fmt.Sprintf("%+d", in.at.offset))
	words := []string{
		"{0}", g.name(in.result), "{?}", in.relation, "{label}", in.label.String(), "{index}", index, "{float}", goFloat(),
		"{fma}", bySize("math.FMA", "fused.MulAdd32"), "{to}", bySize("math.Float64bits", "math.Float32bits"),
		"{from}", bySize("math.Float64frombits", "math.Float32frombits"),
	}
	if strings.Contains(template, "{@}") {
		words = append(words, "{@}", g.view(in.at.base.slice)+"["+index+"]")
	}
	for i, r := range append(in.operands, nil) {
		words = append(words, fmt.Sprintf("{%d}", i+1), g.name(r))
	}
	return strings.NewReplacer(words...).Replace(template)
}
