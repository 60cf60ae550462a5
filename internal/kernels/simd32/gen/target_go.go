package main

import (
	"fmt"
	"strings"
)

// goTarget writes a formula as plain Go.
type goTarget struct {
	signature
	code   *strings.Builder
	values int
}

// goName is a variable of the generated code.
type goName string

var goOperators = map[string]string{
	"add": "%s + %s", "sub": "%s - %s", "mul": "%s * %s", "div": "%s / %s",
	"mulAdd": "%s*%s + %s", "copy": "%s",
}

func writeGo(code *strings.Builder, f formula) {
	out = &goTarget{signature: parse(f.parameters), code: code}
	fmt.Fprintf(code, "\nfunc %sGo(%s) {\nfor lane := range Lanes {\n", private(f.name), f.parameters)
	f.body()
	code.WriteString("}\n}\n")
}

func (t *goTarget) text(v value) string {
	switch v := v.(type) {
	case goName:
		return string(v)
	case place:
		row := fmt.Sprint(v.row)
		if v.moving {
			row = strings.TrimSuffix("row+"+row, "+0")
		}
		switch t.types[v.argument] {
		case "float32":
			return v.argument
		case "[]float32":
			return v.argument + "[" + row + "]"
		case "*Row":
			return v.argument + "[lane]"
		}
		return v.argument + "[" + row + "][lane]"
	}
	return fmt.Sprintf("float32(%v)", v)
}

func (t *goTarget) apply(operation string, operands ...value) value {
	texts := make([]any, len(operands))
	for i, operand := range operands {
		texts[i] = t.text(operand)
	}
	format, ok := goOperators[operation]
	if !ok {
		format = operation + "(%s" + strings.Repeat(", %s", len(operands)-1) + ")"
	}
	t.values++
	result := goName(fmt.Sprint("v", t.values))
	fmt.Fprintf(t.code, "%s := %s\n", result, fmt.Sprintf(format, texts...))
	return result
}

func (t *goTarget) store(to place, v value) { t.assign(to, v) }

func (t *goTarget) assign(variable, v value) {
	fmt.Fprintf(t.code, "%s = %s\n", t.text(variable), t.text(v))
}

func (t *goTarget) loop(stride int, body func()) {
	fmt.Fprintf(t.code, "for row := 0; row+%d <= len(%s); row += %[1]d {\n", stride, t.slices[0])
	body()
	t.code.WriteString("}\n")
}
