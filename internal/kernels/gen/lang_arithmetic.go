package main

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// value is an operand: a Go number, a register, or a [location]. A location is
// read anew at each use, and so takes up no register meanwhile.
type value = any

func immediate(n int) *register { return &register{class: immediates, n: n} }

// bits returns a vector with a bit pattern in every lane.
func bits(pattern uint64) *register {
	return invariant(pattern, instruction{op: "constant", pattern: pattern})
}

func patternOf(x float64) uint64 {
	return bySize(math.Float64bits(x), uint64(math.Float32bits(float32(x))))
}

// load brings a value into a register.
func load(v value) *register {
	switch v := v.(type) {
	case int:
		return load(float64(v))
	case float64:
		return bits(patternOf(v))
	case location:
		return v.read()
	}
	return v.(*register)
}

// operation returns an instruction on values. If the first is an integer, so are
// the rest, and only the second may be a Go number.
func operation(op string, values ...value) instruction {
	in := instruction{op: op, result: &register{class: vectors}}
	if first, ok := values[0].(*register); ok && first.class == integers {
		in.result = &register{class: integers, slice: first.slice}
	}
	for _, v := range values {
		if n, ok := v.(int); ok && in.result.class == integers {
			v = immediate(n)
		}
		in.operands = append(in.operands, load(v))
	}
	return in
}

func apply(op string, values ...value) *register { return emit(operation(op, values...)) }

// variable returns a copy of v, which [set] may change.
func variable(v value) *register { return apply("copy", v) }

// variables returns count of them.
func variables(count int, v value) []*register {
	return collect(count, func(int) *register { return variable(v) })
}

// counter returns an integer variable.
func counter(start int) *register {
	return emit(instruction{op: "copy", result: &register{class: integers}, operands: []*register{immediate(start)}})
}

// set changes a variable, or any other register that is not a constant or a [number].
func set(variable *register, v value) {
	variable.origin = nil
	emit(instruction{op: "copy", result: variable, operands: []*register{load(v)}})
}

// step adds to an integer variable.
func step(variable *register, by value) { set(variable, add(variable, by)) }

// These serve integers and vectors. On vectors, the last four work on the bits.

func add(a, b value) *register             { return apply("add", a, b) }
func mul(a, b value) *register             { return apply("mul", a, b) }
func and(a, b value) *register             { return apply("and", a, b) }
func or(a, b value) *register              { return apply("or", a, b) }
func shiftLeft(a value, by int) *register  { return apply("shiftLeft", a, immediate(by)) }
func shiftRight(a value, by int) *register { return apply("shiftRight", a, immediate(by)) }

// These serve integers alone.

func negate(a *register) *register        { return apply("negate", a) }
func trailingZeros(a *register) *register { return apply("trailingZeros", a) }

// These serve vectors alone.

func sub(a, b value) *register     { return apply("sub", a, b) }
func div(a, b value) *register     { return apply("div", a, b) }
func sqrt(a value) *register       { return apply("sqrt", a) }
func floor(a value) *register      { return apply("floor", a) }
func square(a value) *register     { return mul(a, a) }
func xor(a, b value) *register     { return apply("xor", a, b) }
func addBits(a, b value) *register { return apply("addBits", a, b) }
func abs(a value) *register        { return and(a, bits(signBit()-1)) }
func neg(a value) *register        { return xor(a, bits(signBit())) }
func sign(a value) *register       { return and(a, bits(signBit())) }
func signBit() uint64              { return 1 << (8*fn.size - 1) }

// mulAdd is c + a·b and mulSub is c − a·b, each rounded once.
func mulAdd(a, b, c value) *register { return apply("mulAdd", a, b, c) }
func mulSub(a, b, c value) *register { return apply("mulSub", a, b, c) }

func addProduct(sum *register, a, b value) { set(sum, mulAdd(a, b, sum)) }
func subProduct(sum *register, a, b value) { set(sum, mulSub(a, b, sum)) }

// compare returns the mask of the lanes where ==, !=, < or <= holds.
func compare(a value, relation string, b value) *register {
	require(relation[0] != '>', "write a > b as b < a")
	in := operation("compare", a, b)
	in.relation, in.result.class = relation, either(masksAreVectors(), vectors, masks)
	return emit(in)
}

// masksAreVectors reports whether a mask has every bit set in each of its lanes.
func masksAreVectors() bool { return fn.level == isa.NEON || fn.level == isa.AVX2 }

// choose is yes in the lanes of mask, and no in the others.
func choose(mask *register, yes, no value) *register { return apply("choose", mask, yes, no) }

func ifLess(a, b, yes, no value) *register  { return choose(compare(a, "<", b), yes, no) }
func ifEqual(a, b, yes, no value) *register { return choose(compare(a, "==", b), yes, no) }

// subtractWhere takes x from a variable in the lanes of mask. op is "sub" or "subBits".
func subtractWhere(op string, variable, mask, x *register) {
	switch {
	case fn.level == isa.AVX512:
		emit(instruction{op: op, result: variable, operands: []*register{variable, x}, at: address{mask: mask}})
	case masksAreVectors():
		set(variable, apply(op, variable, either(x == bits(math.MaxUint64), mask, and(mask, x))))
	default:
		set(variable, choose(mask, apply(op, variable, x), variable))
	}
}

// maskBits returns an integer with a bit for each lane of a mask.
func maskBits(mask *register) *register {
	require(fn.size == 8, "maskBits serves float64 alone")
	return emit(instruction{op: "maskBits", result: &register{class: integers}, operands: []*register{mask}})
}

// least and greatest are one instruction everywhere, but processors differ on
// NaN and on 0 against −0. Use them where neither can matter.
func least(a, b value) *register    { return apply("min", a, b) }
func greatest(a, b value) *register { return apply("max", a, b) }

// smaller and larger return b if the two are equal or either is NaN, as x86 does.
func smaller(a, b value) *register { return extreme("min", load(a), load(b)) }
func larger(a, b value) *register  { return extreme("max", load(a), load(b)) }

func extreme(op string, a, b *register) *register {
	if isBound := a.origin != nil && a.origin.pattern&^signBit() != 0; isBound || fn.isX86() {
		return apply(op, a, b) // against a constant other than zero, all processors agree
	}
	return ifLess(either(op == "min", a, b), either(op == "min", b, a), a, b)
}

func clamp(lo, hi, a value) *register { return smaller(hi, larger(lo, a)) }
