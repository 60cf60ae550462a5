package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// function describes a kernel's Go face. Its parameters dst, x, y and z are
// slices, of which the first sets the length; the others are numbers.
type function struct {
	name, doc  string
	parameters []string
	result     string
}

func isSlice(name string) bool { return slices.Contains([]string{"dst", "x", "y", "z"}, name) }

// kernel returns the name that the function's implementations start with.
func (f function) kernel() string { return strings.ToLower(f.name[:1]) + f.name[1:] }

func (f function) signature() string {
	var typed []string
	for _, p := range f.parameters {
		if isSlice(p) {
			typed = append(typed, p+" []float64")
		} else {
			typed = append(typed, p+" float64")
		}
	}
	return "(" + strings.Join(typed, ", ") + ") " + f.result
}

// declare writes the function, which checks lengths and picks an implementation.
func (f function) declare() {
	head := new(strings.Builder)
	fmt.Fprintf(head, "\n// %s %s\nfunc %[1]s%[3]s {\n", f.name, f.doc, f.signature())
	for _, p := range f.parameters[1:] {
		if isSlice(p) {
			fmt.Fprintf(head, "_ = %s[len(%s):]\n", p, f.parameters[0])
		}
	}
	call := func(level string) string {
		text := fmt.Sprintf("%s%s(%s)\n", f.kernel(), level, strings.Join(f.parameters, ", "))
		if f.result != "" {
			return "return " + text
		}
		return text
	}
	fmt.Fprintf(&amd64, "%sswitch isa.Best {\ncase isa.AVX512:\n%scase isa.AVX2:\n%sdefault:\n%s}\n}\n",
		head, call("AVX512"), call("AVX2"), call("Go"))
	fmt.Fprintf(&other, "%s%s}\n", head, call("Go"))
}

// start begins the assembly. It returns the length, the address of each slice,
// and a function that reads a parameter's value for a span.
func (f function) start(t asmgen.Target) (reg.Register, map[string]reg.Register, func(asmgen.Span) reader) {
	t.Function(f.kernel(), "func"+f.signature())
	pointers, numbers := map[string]reg.Register{}, map[string]value{}
	for _, p := range f.parameters {
		if isSlice(p) {
			pointers[p] = asmgen.Pointer(p)
		} else {
			numbers[p] = t.Broadcast(asmgen.Argument(p))
		}
	}
	return asmgen.Length(f.parameters[0]), pointers, func(s asmgen.Span) reader {
		return func(name string) value {
			if isSlice(name) {
				return s.Load(pointers[name])
			}
			return numbers[name]
		}
	}
}

// element is the scalar target's reader.
func element(name string) value {
	if isSlice(name) {
		name += "[i]"
	}
	return asmgen.Expression(name)
}

type (
	target = asmgen.Target
	value  = asmgen.Value
	reader = func(parameter string) value
)

// elementwise defines name(dst, parameters...), which sets each element of
// dst by the formula.
func elementwise(name, parameters, doc string, unroll int, formula func(t target, in reader) value) {
	f := function{name, doc, strings.Fields("dst " + parameters), ""}
	f.declare()
	statements, result := asmgen.Scalar(func(t target) value { return formula(t, element) })
	fmt.Fprintf(&portable, "\nfunc %sGo%s {\nfor i := range dst {\n%sdst[i] = %s\n}\n}\n",
		f.kernel(), f.signature(), statements, result)
	kernels = append(kernels, func(t target) {
		n, pointers, read := f.start(t)
		t.Each(n, unroll, func(s asmgen.Span, _ int) { s.Store(pointers["dst"], formula(t, read(s))) })
		asmgen.Return()
	})
}

// partials is how many running results a reduction keeps, whatever the width
// of the registers, so that every processor rounds alike.
const partials = 32

// reduction defines name(parameters...), which takes each element into a
// running result by step, from identity, and joins those results by combine.
func reduction(name, parameters, doc string, identity float64,
	step func(t target, in reader, running value) value, combine func(t target, a, b value) value,
) {
	f := function{name, doc, strings.Fields(parameters), "float64"}
	f.declare()
	begin, first := asmgen.Scalar(func(t target) value { return t.Const(identity) })
	take, taken := asmgen.Scalar(func(t target) value {
		return step(t, element, asmgen.Expression("partial[i%len(partial)]"))
	})
	join, joined := asmgen.Scalar(func(t target) value {
		return combine(t, asmgen.Expression("partial[i]"), asmgen.Expression("partial[half+i]"))
	})
	fmt.Fprintf(&portable, `
		func %sGo%s {
			var partial [%d]float64
			for i := range partial {
				%spartial[i] = %s
			}
			for i := range x {
				%spartial[i%%len(partial)] = %s
			}
			for half := len(partial) / 2; half > 0; half /= 2 {
				for i := range half {
					%spartial[i] = %s
				}
			}
			return partial[0]
		}
		`, f.kernel(), f.signature(), partials, begin, first, take, taken, join, joined)

	kernels = append(kernels, func(t target) {
		n, _, read := f.start(t)
		running := t.Fill(partials/t.Lanes(), identity)
		t.Each(n, len(running), func(s asmgen.Span, slot int) {
			next := step(t, read(s), running[slot])
			if s.Mask != nil {
				next = t.Select(s.Mask, next, running[slot])
			}
			t.Assign(running[slot], next)
		})
		build.Store(t.Fold(running, func(a, b value) value { return combine(t, a, b) }), build.ReturnIndex(0))
		asmgen.Return()
	})
}
