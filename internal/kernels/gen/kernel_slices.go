package main

import (
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// sliceKernels are package simd's functions of whole slices.
var sliceKernels = []kernel{
	binary("Add", "sets dst = x + y.", add),
	binary("Sub", "sets dst = x − y.", sub),
	binary("Mul", "sets dst = x·y.", mul),
	binary("Div", "sets dst = x/y.", div),
	binary("Min", "sets dst to the lesser of x and y, or NaN if either is.", minimum),
	binary("Max", "sets dst to the greater of x and y, or NaN if either is.", maximum),
	elementwise("MulAdd", "x y z", "sets dst = x·y + z, rounded once.", short, func(in reader) value { return mulAdd(in("x"), in("y"), in("z")) }),
	elementwise("Axpy", "a x", "adds a·x to dst.", short, func(in reader) value { return mulAdd(in("a"), in("x"), in("dst")) }),
	elementwise("Scale", "a x", "sets dst = a·x.", short, func(in reader) value { return mul(in("a"), in("x")) }),
	elementwise("AddConst", "a x", "sets dst = a + x.", short, func(in reader) value { return add(in("a"), in("x")) }),
	elementwise("AddSquaredDiff", "w x c", "adds w·(x − c)² to dst.", short, func(in reader) value {
		d := sub(in("x"), in("c"))
		return mulAdd(mul(in("w"), d), d, in("dst"))
	}),
	elementwise("AddAbsDiff", "w x c", "adds w·|x − c| to dst.", short, func(in reader) value {
		return mulAdd(in("w"), abs(sub(in("x"), in("c"))), in("dst"))
	}),
	elementwise("Abs", "x", "sets dst = |x|.", short, func(in reader) value { return abs(in("x")) }),
	elementwise("Sqrt", "x", "sets dst = √x.", short, func(in reader) value { return sqrt(in("x")) }),

	elementary("Exp", "sets dst = eˣ.", exp),
	elementary("Expm1", "sets dst = eˣ − 1.", expm1),
	elementary("Log", "sets dst = ln x.", ln),
	elementary("Log1p", "sets dst = ln(1 + x).", ln1p),
	elementary("Tanh", "sets dst = tanh x.", tanh),
	elementary("nearSin", "sets dst = sin x, or x where that is huge.", sin),
	elementary("nearCos", "sets dst = cos x, or x where that is huge.", cos),
	elementwise("FractionalPower", "x y", "sets dst = exp(y·ln x), but NaN where y is whole.", long, func(in reader) value {
		return fractionalPower(in("x"), in("y"))
	}),

	reduction("Sum", "x", "returns Σ x.", 0, add, func(in reader, sum value) value { return add(sum, in("x")) }),
	reduction("Dot", "x y", "returns Σ x·y over the length of x.", 0, add, func(in reader, sum value) value { return mulAdd(in("x"), in("y"), sum) }),
	reduction("Greatest", "x", "returns the greatest element that is not NaN, or −Inf.", math.Inf(-1), larger,
		func(in reader, best value) value { return larger(in("x"), best) }),
	reduction("GreatestAbs", "x", "returns the greatest |x| that is not NaN, or 0.", 0, larger,
		func(in reader, best value) value { return larger(abs(in("x")), best) }),
}

// minimum is Go's min. The x86 instruction returns its second operand for a NaN or
// two zeros, so the bits of both orders together give NaN and −0 their due.
func minimum(x, y value) *register {
	if fn.isX86() {
		return or(least(x, y), least(y, x))
	}
	return least(x, y)
}

func maximum(x, y value) *register {
	if fn.isX86() {
		return neg(minimum(neg(x), neg(y)))
	}
	return greatest(x, y)
}

// reader loads a parameter's value for one span.
type reader = func(parameter string) *register

// onSlices returns a kernel whose parameters dst, x, y and z are slices, of which the
// first sets the length n. The others are numbers.
func onSlices(name, parameters, doc string, body func(n *register, starts map[string]address, read func(span) reader)) kernel {
	names := strings.Fields(parameters)
	isSlice := func(name string) bool { return slices.Contains([]string{"dst", "x", "y", "z"}, name) }
	var typed []string
	for _, name := range names {
		typed = append(typed, name+either(isSlice(name), " []float64", " float64"))
	}
	return kernel{name: name, parameters: strings.Join(typed, ", "), doc: doc, sameLengths: true, body: func() {
		starts := map[string]address{}
		for _, name := range names {
			if isSlice(name) {
				starts[name] = pointer(name)
			}
		}
		body(length(names[0]), starts, func(s span) reader {
			return func(name string) *register {
				if isSlice(name) {
					return load(s.of(starts[name]))
				}
				return number(name)
			}
		})
	}}
}

// short and long say how many vectors a loop takes at once, for formulas of a few instructions and of dozens.
func short() int { return either(fn.isX86(), 4, 8) }
func long() int  { return either(fn.level == isa.AVX512, 4, 2) }

// elementwise defines name(dst, parameters...), which sets each element of dst by the formula.
func elementwise(name, parameters, doc string, unroll func() int, formula func(in reader) value) kernel {
	return onSlices(name, "dst "+parameters, doc, func(n *register, starts map[string]address, read func(span) reader) {
		eachVector(n, unroll(), func(spans []span) {
			interleave(len(spans), func(i int) { store(spans[i].of(starts["dst"]), formula(read(spans[i]))) })
		})
	})
}

func elementary(name, doc string, f func(x *register) *register) kernel {
	return elementwise(name, "x", doc, long, func(in reader) value { return f(in("x")) })
}

func binary(name, doc string, f func(x, y value) *register) kernel {
	return elementwise(name, "x y", doc, short, func(in reader) value { return f(in("x"), in("y")) })
}

// partials is how many running results a reduction keeps, whatever the width
// of the registers, so that every processor rounds alike.
const partials = 32

// reduction defines name(parameters...), which takes each element into a
// running result that starts from identity, and joins those results by combine.
func reduction(name, parameters, doc string, identity float64, combine func(a, b value) *register, take func(in reader, running value) value) kernel {
	k := onSlices(name, parameters, doc, func(n *register, _ map[string]address, read func(span) reader) {
		running := variables(partials/fn.lanes, identity)
		index := wholeTurns(n, len(running), func(spans []span) {
			for v, s := range spans {
				set(running[v], take(read(s), running[v]))
			}
		})
		left, done := add(negate(index), n), newLabel()
		for v, partial := range running {
			jumpIf(left, "<=", v*fn.lanes, done)
			s := shortSpan(index, v, add(left, -v*fn.lanes))
			next := take(read(s), partial)
			if s.mask != nil {
				next = choose(s.mask, next, partial)
			}
			set(partial, next)
		}
		mark(done)
		result(fold(running, 1, combine))
	})
	k.result = "float64"
	return k
}
