package main

import "math"

// How many vectors a loop takes at a time, by the length of its formula.
const short, long = 4, 1

func init() {
	binary("Add", "sets dst = x + y.", target.Add)
	binary("Sub", "sets dst = x − y.", target.Sub)
	binary("Mul", "sets dst = x·y.", target.Mul)
	binary("Div", "sets dst = x/y.", target.Div)
	binary("Min", "sets dst to the lesser of x and y, or NaN if either is.", lesser)
	binary("Max", "sets dst to the greater of x and y, or NaN if either is.", func(t target, x, y value) value {
		return t.Neg(lesser(t, t.Neg(x), t.Neg(y)))
	})
	elementwise("MulAdd", "x y z", "sets dst = x·y + z, rounded once.", short, func(t target, in reader) value {
		return t.MulAdd(in("x"), in("y"), in("z"))
	})
	elementwise("Axpy", "a x", "adds a·x to dst.", short, func(t target, in reader) value {
		return t.MulAdd(in("a"), in("x"), in("dst"))
	})
	elementwise("Scale", "a x", "sets dst = a·x.", short, func(t target, in reader) value {
		return t.Mul(in("a"), in("x"))
	})
	elementwise("AddConst", "a x", "sets dst = a + x.", short, func(t target, in reader) value {
		return t.Add(in("a"), in("x"))
	})
	elementwise("AddSquaredDiff", "w x c", "adds w·(x − c)² to dst.", short, func(t target, in reader) value {
		d := t.Sub(in("x"), in("c"))
		return t.MulAdd(t.Mul(in("w"), d), d, in("dst"))
	})
	elementwise("AddAbsDiff", "w x c", "adds w·|x − c| to dst.", short, func(t target, in reader) value {
		return t.MulAdd(in("w"), t.Abs(t.Sub(in("x"), in("c"))), in("dst"))
	})

	unary("Abs", "sets dst = |x|.", target.Abs)
	unary("Sqrt", "sets dst = √x.", target.Sqrt)
	unary("Exp", "sets dst = eˣ.", target.Exp)
	unary("Expm1", "sets dst = eˣ − 1.", target.Expm1)
	unary("Log", "sets dst = ln x.", target.Log)
	unary("Log1p", "sets dst = ln(1 + x).", target.Log1p)
	elementwise("FractionalPower", "x y", "sets dst = exp(y·ln x), but NaN where y is whole.", 1, func(t target, in reader) value {
		return t.FractionalPower(in("x"), in("y"))
	})
	unary("Tanh", "sets dst = tanh x.", target.Tanh)
	unary("nearSin", "sets dst = sin x, or x where that is huge.", target.Sin)
	unary("nearCos", "sets dst = cos x, or x where that is huge.", target.Cos)

	reduction("Sum", "x", "returns Σ x.", 0, func(t target, in reader, sum value) value {
		return t.Add(sum, in("x"))
	}, target.Add)
	reduction("Dot", "x y", "returns Σ x·y over the length of x.", 0, func(t target, in reader, sum value) value {
		return t.MulAdd(in("x"), in("y"), sum)
	}, target.Add)
	reduction("Greatest", "x", "returns the greatest element that is not NaN, or −Inf.", math.Inf(-1),
		func(t target, in reader, best value) value { return t.Max(in("x"), best) }, target.Max)
	reduction("GreatestAbs", "x", "returns the greatest |x| that is not NaN, or 0.", 0,
		func(t target, in reader, best value) value { return t.Max(t.Abs(in("x")), best) }, target.Max)
}

func unary(name, doc string, f func(t target, x value) value) {
	elementwise(name, "x", doc, long, func(t target, in reader) value { return f(t, in("x")) })
}

func binary(name, doc string, f func(t target, x, y value) value) {
	elementwise(name, "x y", doc, short, func(t target, in reader) value { return f(t, in("x"), in("y")) })
}

// lesser is Go's min. The instruction returns its second operand for a NaN or
// two zeros, so the bits of both orders together give NaN and −0 their due.
func lesser(t target, x, y value) value { return t.Or(t.Min(x, y), t.Min(y, x)) }
