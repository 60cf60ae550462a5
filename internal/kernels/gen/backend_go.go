package main

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strings"
)

// The plain Go forms have vectors of one lane. A pointer is an index into its
// slice, so that an access out of bounds, which assembly would not notice, panics.

// A conversion keeps a product from fusing with a later sum.
var (
	goIntegerText = templates{
		"copy": "{0} = {1}", "add": "{0} = {1} + {2}", "mul": "{0} = {1} * {2}", "and": "{0} = {1} & {2}", "or": "{0} = {1} | {2}",
		"shiftLeft": "{0} = {1} << {2}", "shiftRight": "{0} = {1} >> {2}", "negate": "{0} = -{1}",
		"trailingZeros": "{0} = bits.TrailingZeros(uint({1}))", "maskBits": "if {0} = 0; {1} {\n{0} = 1\n}",
		"address": "{0} = {index}", "label": "{label}:", "jump": "goto {label}", "jumpIf": "if {1} {?} {2} {\ngoto {label}\n}",
		"setIf": "if {1} {?} {2} {\n{0} = {3}\n}", "result": "return {1}", "return": "return",
		"argument": "{0} = {argument}",
	}
	goVectorText = templates{
		"copy": "{0} = {1}", "load": "{0} = {@}", "broadcast": "{0} = {@}", "store": "{@} = {1}",
		"result": "return {1}", "number": "{0} = {argument}", "constant": "{0} = {constant}",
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
			text += "[:len(" + fn.arguments[0].Name() + ")]"
		}
		g.views[a.expression] = fmt.Sprint("s", len(g.views))
		fmt.Fprintf(&g.head, "%s := %s\n", g.views[a.expression], text)
	}
	return g.views[a.expression]
}

func (g *goFunction) statement(in *instruction) string {
	text := either(in.onIntegers(), goIntegerText, goVectorText).lookUp(in.op, "")
	if i := slices.Index(in.operands, in.result); i >= 0 && (in.op == "copy" || in.op == "choose") {
		text = strings.Replace(text, fmt.Sprintf("{0} = {%d}", i+1), "", 1) // go vet objects to x = x
	}
	from, x := "math.Float"+bySize("64", "32")+"frombits", bySize(math.Float64frombits(in.pattern), float64(math.Float32frombits(uint32(in.pattern))))
	words := []string{
		"{?}", in.relation, "{float}", goFloat(), "{fma}", bySize("math.FMA", "fused.MulAdd32"), "{to}", bySize("math.Float64bits", "math.Float32bits"),
		"{from}", from, "{constant}", either(x-x == 0 && in.pattern != signBit(), fmt.Sprint(x), fmt.Sprintf("%s(%#x)", from, in.pattern)),
	}
	if a := in.argument; a != nil { // a pointer starts at index 0, and an int may be read as a float's bits
		_, isNumber := a.Type.(*types.Basic)
		isBits := in.op == "number" && a.String() == "int"
		words = append(words, "{argument}", either(isBits, from+"(uint64("+a.expression+"))", either(isNumber, a.expression, "0")))
	}
	if at := in.at; at.base != nil {
		index := strings.TrimSuffix(g.name(at.base)+"+"+g.name(at.index), "+") + either(at.offset == 0, "", fmt.Sprintf("%+d", at.offset))
		if words = append(words, "{index}", index); in.op != "address" {
			words = append(words, "{@}", g.view(at.base.slice)+"["+index+"]")
		}
	}
	return in.fill(text, g.name, words...)
}
