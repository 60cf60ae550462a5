package main

import (
	"math"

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
	elementwise("MulAdd", "dst, x, y, z []float64", "sets dst = x·y + z, rounded once.", short,
		func(in reader) value { return mulAdd(in("x"), in("y"), in("z")) }),
	elementwise("Axpy", "dst []float64, a float64, x []float64", "adds a·x to dst.", short,
		func(in reader) value { return mulAdd(in("a"), in("x"), in("dst")) }),
	elementwise("Scale", "dst []float64, a float64, x []float64", "sets dst = a·x.", short, func(in reader) value { return mul(in("a"), in("x")) }),
	elementwise("AddConst", "dst []float64, a float64, x []float64", "sets dst = a + x.", short, func(in reader) value { return add(in("a"), in("x")) }),
	elementwise("AddSquaredDiff", "dst []float64, w float64, x []float64, c float64", "adds w·(x − c)² to dst.", short, func(in reader) value {
		d := sub(in("x"), in("c"))
		return mulAdd(mul(in("w"), d), d, in("dst"))
	}),
	elementwise("AddAbsDiff", "dst []float64, w float64, x []float64, c float64", "adds w·|x − c| to dst.", short, func(in reader) value {
		return mulAdd(in("w"), abs(sub(in("x"), in("c"))), in("dst"))
	}),
	elementwise("Sqrt", "dst, x []float64", "sets dst = √x.", short, func(in reader) value { return sqrt(in("x")) }),

	elementary("Exp", "sets dst = eˣ.", exp),
	elementary("Expm1", "sets dst = eˣ − 1.", expm1),
	elementary("Log", "sets dst = ln x.", ln),
	elementary("Log1p", "sets dst = ln(1 + x).", ln1p),
	elementary("Tanh", "sets dst = tanh x.", tanh),
	elementary("nearSin", "sets dst = sin x, or x where that is huge.", sin),
	elementary("nearCos", "sets dst = cos x, or x where that is huge.", cos),
	elementwise("FractionalPower", "dst, x, y []float64", "sets dst = exp(y·ln x), but NaN where y is whole.", long, func(in reader) value {
		x, y := in("x"), in("y")
		return ifEqual(roundProduct(1, y), y, math.NaN(), exp(mul(y, ln(x))))
	}),

	reduction("Sum", "x []float64", "returns Σ x.", 0, add, func(in reader, sum value) value { return add(sum, in("x")) }),
	reduction("Dot", "x, y []float64", "returns Σ x·y over the length of x.", 0, add, func(in reader, sum value) value { return mulAdd(in("x"), in("y"), sum) }),
	reduction("Greatest", "x []float64", "returns the greatest element that is not NaN, or −Inf.", math.Inf(-1), larger,
		func(in reader, best value) value { return larger(in("x"), best) }),
	reduction("GreatestAbs", "x []float64", "returns the greatest |x| that is not NaN, or 0.", 0, larger,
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

func (starts pointers) reader(s span) reader {
	return func(name string) *register {
		if start, isSlice := starts[name]; isSlice {
			return load(s.of(start))
		}
		return number(name)
	}
}

// short and long say how many vectors a loop takes at once, for formulas of a few instructions and of dozens.
func short() int { return either(fn.isX86(), 4, 8) }
func long() int  { return either(fn.level == isa.AVX512, 4, 2) }

// elementwise defines a kernel that sets each element of its parameter dst by the formula.
func elementwise(name, parameters, doc string, unroll func() int, formula func(in reader) value) kernel {
	return kernel{name: name, parameters: parameters, doc: doc, sameLengths: true, body: func() {
		starts := allPointers()
		eachVector(length("dst"), unroll(), func(spans []span) {
			interleave(len(spans), func(i int) { store(spans[i].of(starts["dst"]), formula(starts.reader(spans[i]))) })
		})
	}}
}

func elementary(name, doc string, f func(x *register) *register) kernel {
	return elementwise(name, "dst, x []float64", doc, long, func(in reader) value { return f(in("x")) })
}

func binary(name, doc string, f func(x, y value) *register) kernel {
	return elementwise(name, "dst, x, y []float64", doc, short, func(in reader) value { return f(in("x"), in("y")) })
}

// partials is how many running results a reduction keeps, whatever the width
// of the registers, so that every processor rounds alike.
const partials = 32

// reduction defines a kernel that takes each element of its parameter x into a
// running result that starts from identity, and joins those results by combine.
func reduction(name, parameters, doc string, identity float64, combine func(a, b value) *register, take func(in reader, running value) value) kernel {
	return kernel{name: name, parameters: parameters, result: "float64", doc: doc, sameLengths: true, body: func() {
		starts, n, running := allPointers(), length("x"), variables(partials/fn.lanes, identity)
		index := wholeTurns(n, len(running), func(spans []span) {
			for v, s := range spans {
				set(running[v], take(starts.reader(s), running[v]))
			}
		})
		left, done := add(negate(index), n), newLabel()
		for v, partial := range running {
			jumpIf(left, "<=", v*fn.lanes, done)
			s := shortSpan(index, v, add(left, -v*fn.lanes))
			next := take(starts.reader(s), partial)
			if s.mask != nil {
				next = choose(s.mask, next, partial)
			}
			set(partial, next)
		}
		mark(done)
		result(fold(running, 1, combine))
	}}
}
