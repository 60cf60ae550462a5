package main

import (
	"fmt"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

func levelName(level isa.Level) string { return [...]string{"Go", "NEON", "AVX2", "AVX512"}[level] }

// form returns the name of the kernel's function for a level.
func (k kernel) form(level isa.Level) string {
	return strings.ToLower(k.name[:1]) + k.name[1:] + levelName(level)
}

func (k kernel) signature() string { return "(" + k.parameters + ") " + k.result }

// dispatch declares the assembly of some levels, widest first. For each kernel it
// writes the function that checks what the assembly takes on trust, and picks a form.
func (l library) dispatch(scope *types.Package, levels ...isa.Level) string {
	var text strings.Builder
	for _, k := range l.kernels {
		var names, checks, stubs []string
		first := ""
		for p := range k.parse(scope).Params().Variables() {
			names = append(names, p.Name())
			if _, isSlice := p.Type().(*types.Slice); isSlice && first == "" {
				first = p.Name()
			} else if isSlice && k.sameLengths {
				checks = append(checks, fmt.Sprintf("_ = %s[len(%s):]\n", p.Name(), first))
			}
		}
		call := func(level isa.Level) string {
			call := k.form(level) + "(" + strings.Join(names, ", ") + ")\n"
			return either(k.result == "", call, "return "+call)
		}
		choice := "{\n" + call(isa.Go) + "}"
		for _, level := range slices.Backward(levels) {
			if !slices.Contains(k.lacks, level) {
				choice = fmt.Sprintf("if isa.Best >= isa.%s {\n%s} else %s", levelName(level), call(level), choice)
				stubs = append(stubs, fmt.Sprintf("\n//go:noescape\nfunc %s%s\n", k.form(level), k.signature()))
			}
		}
		fmt.Fprintf(&text, "\n// %s %s\nfunc %[1]s%[3]s {\n%s%s\n}\n%s", k.name, strings.ReplaceAll(k.doc, "\n", "\n// "),
			k.signature(), strings.Join(checks, ""), either(stubs == nil, call(isa.Go), choice), strings.Join(stubs, ""))
	}
	return text.String()
}

// imports declares the packages that generated Go text uses.
func imports(text string) (declared string) {
	const kernels = "github.com/gamut-sim/gamut/internal/kernels/"
	for _, p := range []string{"math", "math/bits", "unsafe", kernels + "fused", kernels + "isa"} {
		if regexp.MustCompile(`(?m)^([^/\n].*)?\b` + path.Base(p) + `\.`).MatchString(text) { // not in a comment
			declared += fmt.Sprintf("import %q\n", p)
		}
	}
	return declared
}
