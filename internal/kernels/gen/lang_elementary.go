package main

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// The elementary functions have no branches. Each reduces its argument to a
// short interval, on which a Taylor series is cut where the next term falls
// below the last bit.

func fractionBits() int     { return bySize(52, 23) }
func exponentBias() float64 { return bySize(1023.0, 127) }

// rounder is so large that adding it rounds a number to an integer, which is
// left in the low bits of the sum.
func rounder() float64 { return math.Ldexp(1.5, fractionBits()) }

// biasedRounder is a [rounder] that also adds the bias with which exponents are stored.
func biasedRounder() float64 { return rounder() + exponentBias() }

// ln2 returns the element nearest to ln 2, and what that leaves out.
func ln2() (high, low float64) {
	const double, single = float64(math.Ln2), float64(float32(math.Ln2))
	return bySize(double, single), bySize(2.3190468138462996e-17, math.Ln2-single)
}

// series returns Σ coefficient(i)·xⁱ for i below 2·pairs. The even and odd
// powers go separately, which halves the chain of dependent operations.
func series(x *register, pairs int, coefficient func(i int) float64) *register {
	x2, odd, even := square(x), value(coefficient(2*pairs-1)), value(coefficient(2*pairs-2))
	for i := pairs - 2; i >= 0; i-- {
		odd, even = mulAdd(odd, x2, coefficient(2*i+1)), mulAdd(even, x2, coefficient(2*i))
	}
	return mulAdd(odd, x, even)
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }

// powerOfTwo returns 2ᵏ for an integer k in the range of normal numbers.
func powerOfTwo(k value) *register {
	return shiftLeft(add(k, biasedRounder()), fractionBits())
}

// roundProduct returns the integer nearest to a·x.
func roundProduct(a float64, x value) *register { return sub(mulAdd(x, a, rounder()), rounder()) }

// reduceExp returns k and q with eˣ = 2ᵏ·(1 + q), after raising x to at least
// lowest and lowering it to just past overflow.
func reduceExp(x *register, lowest float64) (k, q *register) {
	x = clamp(lowest, bySize(710, 89), x)
	high, low := ln2()
	k = roundProduct(math.Log2E, x)
	r := mulAdd(k, -low, mulAdd(k, -high, x))
	tail := series(r, bySize(6, 3), func(i int) float64 { return 1 / factorial(i+2) })
	return k, mulAdd(square(r), tail, r)
}

func exp(x *register) *register {
	k, q := reduceExp(x, bySize(-746.0, -104))
	y := add(q, 1)
	if fn.level == isa.AVX512 {
		return apply("scaleByPower", y, k)
	}
	// 2ᵏ may be out of range where its halves are not.
	half := roundProduct(0.5, k)
	return mul(mul(y, powerOfTwo(half)), powerOfTwo(sub(k, half)))
}

func expm1(x *register) *register {
	k, q := reduceExp(x, -40)
	// Half the result is formed first, because 2ᵏ may overflow when it does not.
	scale := powerOfTwo(sub(k, 1))
	half := mulAdd(scale, q, sub(scale, 0.5))
	return keepTiny(x, add(half, half))
}

// keepTiny returns y = x + O(x²), but x itself where they cannot differ. That
// keeps the sign of zero and the last bit of a subnormal number.
func keepTiny(x, y *register) *register { return ifLess(abs(x), 0x1p-60, x, y) }

// tanh returns (e²ˣ − 1)/(e²ˣ + 1).
func tanh(x *register) *register {
	size := smaller(20, abs(x))
	e := expm1(add(size, size))
	return or(div(e, add(e, 2)), sign(x))
}

func ln(x *register) *register { return lnPlus(x, 0) }

// ln1p returns ln(1 + x), as ln u + (1 + x − u)/u with u the rounded sum.
func ln1p(x *register) *register {
	u := add(x, 1)
	return keepTiny(x, lnPlus(u, div(sub(x, sub(u, 1)), u)))
}

// lnPlus returns ln x + small.
func lnPlus(x *register, small value) *register {
	width, subnormal := fractionBits(), compare(x, "<", math.Exp2(1-exponentBias()))
	normal, bias := choose(subnormal, mul(x, math.Ldexp(1, width)), x), choose(subnormal, biasedRounder()+float64(width), biasedRounder())
	y := ifLess(x, math.Inf(1), lnOfNormal(normal, bias, small), x)
	return ifLess(x, 0, math.NaN(), ifEqual(x, 0, math.Inf(-1), y))
}

// lnOfNormal returns ln x + small, for an x above 0 that is neither subnormal nor
// infinite. bias is [biasedRounder], plus the power of two by which x was scaled up.
// With x = 2ᵏ·m, √½ ≤ m < √2, f = m − 1 and s = f/(2 + f),
//
//	ln m = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …).
func lnOfNormal(x, bias, small value) *register {
	// The sum carries into the exponent just when the significand reaches √2.
	lowest := patternOf(math.Sqrt2 / 2)
	carried := addBits(x, bits(patternOf(1)-lowest))
	k := sub(or(shiftRight(carried, fractionBits()), rounder()), bias)
	f := sub(addBits(and(carried, bits(1<<fractionBits()-1)), bits(lowest)), 1)
	s := div(f, add(f, 2))
	z := square(s)
	tail := series(z, bySize(5, 2), func(i int) float64 { return 2 / float64(2*i+3) })
	high, low := ln2()
	correction := mulAdd(s, sub(mul(z, tail), f), mulAdd(k, low, small))
	return mulAdd(k, high, add(f, correction))
}

// sin and cos serve float64. Beyond 2³⁰ in size they return x itself, which the
// caller can tell from any sine and must reduce with more digits of π.
func sin(x *register) *register { return keepTiny(x, sine(x, 0)) }
func cos(x *register) *register { return sine(x, 1) }

// sine returns sin(x + turns·π/2).
func sine(x *register, turns float64) *register {
	k, r := roundProduct(2/math.Pi, x), x
	for _, part := range []float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33} {
		r = mulAdd(k, -part, r)
	}
	z := square(r)
	tail := func(first int) *register {
		return series(z, 4, func(i int) float64 { return float64(i%2*2-1) / factorial(2*i+first) })
	}
	odd, even := mulAdd(mul(r, z), tail(3), r), mulAdd(z, tail(2), 1)

	// The quadrant's low bit swaps the two, and its next bit is the sign.
	quadrant := add(k, rounder()+turns)
	y := xor(ifLess(or(shiftLeft(quadrant, 63), 1), 0, even, odd), sign(shiftLeft(quadrant, 62)))
	return choose(compare(abs(x), "<=", 0x1p30), y, x)
}
