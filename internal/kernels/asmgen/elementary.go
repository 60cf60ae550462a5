package asmgen

import (
	"math"

	"github.com/mmcloughlin/avo/build"
)

// The elementary functions have no branches. Each reduces its argument to a
// short interval, on which a Taylor series is cut where the next term falls
// below the last bit.

func (t Target) fractionBits() int { return bySize(t, 52, 23) }
func (t Target) bias() int         { return bySize(t, 1023, 127) }

// rounder is so large that adding it rounds a number to an integer, which is
// left in the low bits of the sum.
func (t Target) rounder() float64 { return math.Ldexp(1.5, t.fractionBits()) }

// ln2 returns the element nearest to ln 2, and what that leaves out.
func (t Target) ln2() (high, low float64) {
	const double, single = float64(math.Ln2), float64(float32(math.Ln2))
	return bySize(t, double, single), bySize(t, 2.3190468138462996e-17, math.Ln2-single)
}

// series returns Σ coefficient(i)·xⁱ for i below terms. The even and odd
// powers go separately, which halves the chain of dependent operations.
func (t Target) series(x Value, terms int, coefficient func(i int) float64) Value {
	square := t.Mul(x, x)
	var sums [2]Value
	for i := terms - 1; i >= 0; i-- {
		sum := t.Const(coefficient(i))
		switch {
		case sums[i%2] == nil:
		case t.source != nil:
			sum = t.MulAdd(sums[i%2], square, sum)
		default:
			t.AddProduct(sum, sums[i%2], square)
		}
		sums[i%2] = sum
	}
	return t.MulAdd(sums[1], x, sums[0])
}

func factorial(n int) float64 {
	product := 1.0
	for i := range n {
		product *= float64(i + 1)
	}
	return product
}

// powerOfTwo returns 2ᵏ for an integer k in the range of normal numbers.
func (t Target) powerOfTwo(k Value) Value {
	return t.ShiftLeft(t.Add(k, t.Const(t.rounder()+float64(t.bias()))), t.fractionBits())
}

// roundProduct returns the integer nearest to a·x.
func (t Target) roundProduct(a float64, x Value) Value {
	return t.Sub(t.MulAdd(x, t.Const(a), t.Const(t.rounder())), t.Const(t.rounder()))
}

// reduceExp returns k and q with eˣ = 2ᵏ·(1 + q), after raising x to at least
// floor and lowering it to just past overflow.
func (t Target) reduceExp(x Value, floor float64) (k, q Value) {
	x = t.Min(t.Const(bySize(t, 710.0, 89.0)), t.Max(t.Const(floor), x))
	high, low := t.ln2()
	k = t.roundProduct(math.Log2E, x)
	r := t.MulAdd(k, t.Const(-low), t.MulAdd(k, t.Const(-high), x))
	tail := t.series(r, bySize(t, 12, 6), func(i int) float64 { return 1 / factorial(i+2) })
	return k, t.MulAdd(t.Mul(r, r), tail, r)
}

// Exp returns eˣ.
func (t Target) Exp(x Value) Value {
	k, q := t.reduceExp(x, bySize(t, -746.0, -104.0))
	y := t.Add(q, t.Const(1))
	if t.Wide() {
		return t.apply(build.VSCALEFPD, build.VSCALEFPS, "", y, k)
	}
	// 2ᵏ may be out of range where its halves are not.
	half := t.roundProduct(0.5, k)
	return t.Mul(t.Mul(y, t.powerOfTwo(half)), t.powerOfTwo(t.Sub(k, half)))
}

// Expm1 returns eˣ − 1.
func (t Target) Expm1(x Value) Value {
	k, q := t.reduceExp(x, -40)
	// Half the result is formed first, because 2ᵏ may overflow when it does not.
	scale := t.powerOfTwo(t.Sub(k, t.Const(1)))
	half := t.MulAdd(scale, q, t.Sub(scale, t.Const(0.5)))
	return t.keepTiny(x, t.Add(half, half))
}

// keepTiny returns y = x + O(x²), but x itself where they cannot differ. That
// keeps the sign of zero and the last bit of a subnormal number.
func (t Target) keepTiny(x, y Value) Value {
	return t.Select(t.Compare(t.Abs(x), "<", t.Const(0x1p-60)), x, y)
}

// Tanh returns tanh x = (e²ˣ − 1)/(e²ˣ + 1).
func (t Target) Tanh(x Value) Value {
	size := t.Min(t.Const(20), t.Abs(x))
	e := t.Expm1(t.Add(size, size))
	return t.Or(t.Div(e, t.Add(e, t.Const(2))), t.Sign(x))
}

// reduceLog returns k and m with x = 2ᵏ·m and √½ ≤ m < √2, for a positive x.
func (t Target) reduceLog(x Value) (k, m Value) {
	width := t.fractionBits()
	subnormal := t.Compare(x, "<", t.Const(math.Ldexp(1, 1-t.bias())))
	x = t.Select(subnormal, t.Mul(x, t.Const(math.Ldexp(1, width))), x)
	offset := t.rounder() + float64(t.bias())
	return t.reduceNormalLog(x, t.Select(subnormal, t.Const(offset+float64(width)), t.Const(offset)))
}

// reduceNormalLog is [Target.reduceLog] for a normal number, whose exponent has a bias.
func (t Target) reduceNormalLog(x, bias Value) (k, m Value) {
	width := t.fractionBits()
	// The sum carries into the exponent just when the significand reaches √2.
	least := t.pattern(math.Sqrt2 / 2)
	carried := t.AddBits(x, t.Bits(t.pattern(1)-least))
	k = t.Sub(t.Or(t.ShiftRight(carried, width), t.Const(t.rounder())), bias)
	return k, t.AddBits(t.And(carried, t.Bits(1<<width-1)), t.Bits(least))
}

// Log returns ln x.
func (t Target) Log(x Value) Value { return t.logPlus(x, t.Zero()) }

// FractionalPower returns xʸ, but NaN if y is whole, as that should be exact.
func (t Target) FractionalPower(x, y Value) Value {
	return t.Select(t.Compare(t.roundProduct(1, y), "==", y), t.Const(math.NaN()), t.Exp(t.Mul(y, t.Log(x))))
}

// Log1p returns ln(1 + x), as ln u + (1 + x − u)/u with u the rounded sum.
func (t Target) Log1p(x Value) Value {
	u := t.Add(x, t.Const(1))
	lost := t.Sub(x, t.Sub(u, t.Const(1)))
	return t.keepTiny(x, t.logPlus(u, t.Div(lost, u)))
}

// LogOfNormal is [Target.Log] for an x above 0 that is neither subnormal nor infinite.
func (t Target) LogOfNormal(x Value) Value {
	k, m := t.reduceNormalLog(x, t.Const(t.rounder()+float64(t.bias())))
	return t.reducedLogPlus(k, m, t.Zero())
}

// logPlus returns ln x + small.
func (t Target) logPlus(x, small Value) Value {
	k, m := t.reduceLog(x)
	y := t.reducedLogPlus(k, m, small)
	y = t.Select(t.Compare(x, "<", t.Const(math.Inf(1))), y, x)
	y = t.Select(t.Compare(x, "==", t.Zero()), t.Const(math.Inf(-1)), y)
	return t.Select(t.Compare(x, "<", t.Zero()), t.Const(math.NaN()), y)
}

// reducedLogPlus returns ln(2ᵏ·m) + small. With f = m − 1 and s = f/(2 + f),
//
//	ln m = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …).
func (t Target) reducedLogPlus(k, m, small Value) Value {
	f := t.Sub(m, t.Const(1))
	s := t.Div(f, t.Add(f, t.Const(2)))
	z := t.Mul(s, s)
	tail := t.series(z, bySize(t, 10, 4), func(i int) float64 { return 2 / float64(2*i+3) })
	high, low := t.ln2()
	correction := t.MulAdd(s, t.Sub(t.Mul(z, tail), f), t.MulAdd(k, t.Const(low), small))
	return t.MulAdd(k, t.Const(high), t.Add(f, correction))
}

// Sin returns sin x in float64. Beyond 2³⁰ in size it returns x itself, which
// the caller can tell from any sine and must reduce with more digits of π.
func (t Target) Sin(x Value) Value { return t.keepTiny(x, t.sine(x, 0)) }

// Cos returns cos x, within the same limits as [Target.Sin].
func (t Target) Cos(x Value) Value { return t.sine(x, 1) }

// sine returns sin(x + turns·π/2).
func (t Target) sine(x Value, turns float64) Value {
	k, r := t.roundProduct(2/math.Pi, x), x
	for _, part := range []float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33} {
		r = t.MulAdd(k, t.Const(-part), r)
	}
	z := t.Mul(r, r)
	tail := func(first int) Value {
		return t.series(z, 8, func(i int) float64 { return float64(i%2*2-1) / factorial(2*i+first) })
	}
	sin, cos := t.MulAdd(t.Mul(r, z), tail(3), r), t.MulAdd(z, tail(2), t.Const(1))

	// The quadrant's low bit swaps the two, and its next bit is the sign.
	quadrant := t.Add(k, t.Const(t.rounder()+turns))
	odd := t.Compare(t.Or(t.ShiftLeft(quadrant, 63), t.Const(1)), "<", t.Zero())
	y := t.Xor(t.Select(odd, cos, sin), t.Sign(t.ShiftLeft(quadrant, 62)))
	return t.Select(t.Compare(t.Abs(x), "<=", t.Const(0x1p30)), y, x)
}
