// Command gen writes the vector interpreter of package autodiff's programs.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/internal/asmgen"
)

type value = asmgen.Value

// The layout of an instruction, in bytes, and the size of a register as a shift.
const (
	toAt, argsAt    = 8, 12
	instructionSize = 28
	registerShift   = 8
)

// operator computes one vector. Its main argument is a register, which takes
// the result, and the others are in memory.
type operator struct {
	op      autodiff.Op
	compute func(x []value)
}

// operators lists what the interpreter computes, the commonest first.
func operators(t asmgen.Target) []operator {
	zero, one := t.Zero(), t.Const(1)
	load := func(v value) value { return t.Load(v.(operand.Mem), nil) }
	binary := func(instruction func(...operand.Op)) func([]value) {
		return func(x []value) { instruction(x[1], x[0], x[0]) }
	}
	unary := func(f func(value) value) func([]value) {
		return func(x []value) { t.Assign(x[0], f(x[0])) }
	}
	truth := func(a value, relation string, b value) value { return blend(t, t.Compare(a, relation, b), one, zero) }
	compare := func(relation string) func([]value) {
		return func(x []value) { t.Assign(x[0], truth(x[0], relation, x[1])) }
	}
	// The instructions pass on a NaN only from their second operand.
	extreme := func(f func(a, b value) value) func([]value) {
		return func(x []value) { t.Assign(x[0], blend(t, t.Compare(x[0], "!=", x[0]), x[0], f(x[0], x[1]))) }
	}
	return []operator{
		{autodiff.MulAdd, func(x []value) { t.AddProduct(x[2], load(x[0]), x[1]) }},
		{autodiff.Mul, binary(build.VMULPD)},
		{autodiff.Sub, binary(build.VSUBPD)},
		{autodiff.Add, binary(build.VADDPD)},
		{autodiff.Select, func(x []value) { t.Assign(x[1], blend(t, t.Compare(zero, "!=", x[0]), x[1], load(x[2]))) }},
		{autodiff.Div, binary(build.VDIVPD)},
		{autodiff.Neg, unary(t.Neg)},
		{autodiff.Abs, unary(t.Abs)},
		{autodiff.Chain, func(x []value) { t.Assign(x[0], blend(t, t.Compare(zero, "!=", x[1]), t.Mul(x[0], x[1]), zero)) }},
		{autodiff.Less, compare("<")},
		{autodiff.Max, extreme(t.Max)},
		{autodiff.Min, extreme(t.Min)},
		{autodiff.Equal, compare("==")},
		{autodiff.LessEqual, compare("<=")},
		{autodiff.And, binary(build.VMULPD)},
		{autodiff.Input, func([]value) {}},
		{autodiff.Or, extreme(t.Max)},
		{autodiff.Not, unary(func(a value) value { return truth(a, "==", zero) })},
		{autodiff.NotEqual, compare("!=")},
		{autodiff.Sqrt, unary(t.Sqrt)},
		{autodiff.Floor, func(x []value) {
			const downwardsQuietly = operand.U8(0b1001)
			if t.Wide() {
				build.VRNDSCALEPD(downwardsQuietly, x[0], x[0])
			} else {
				build.VROUNDPD(downwardsQuietly, x[0], x[0])
			}
		}},
	}
}

func main() {
	for _, t := range asmgen.Float64 {
		interpret(t)
	}
	asmgen.Generate()
}

// variant is an operator in one of its four forms.
type variant struct {
	operator
	follows, fleeting bool
	label             operand.LabelRef
}

// key returns the first four bytes of the variant's instructions.
func (v variant) key() operand.U32 {
	bit := map[bool]operand.U32{true: 1}
	return operand.U32(v.op) | bit[v.follows]<<8 | bit[v.fleeting]<<16
}

// hot is how many operators are looked for at the end of every other's code.
const hot = 2

// interpret emits a function that runs count instructions on all lanes.
//
// Taken jumps limit its speed, so the common variants are reached by one. A
// program repeats, and the processor soon predicts the comparisons on the way.
func interpret(t asmgen.Target) {
	t.Function("interpret", "func(code *byte, count int, registers *float64)")
	code, count, registers := asmgen.Integer("code"), asmgen.Integer("count"), asmgen.Integer("registers")
	held := make([]value, autodiff.Lanes/t.Lanes())
	for i := range held {
		held[i] = t.Zero()
	}
	var variants []variant
	for _, o := range operators(t) {
		for _, form := range [][2]bool{{true, true}, {false, true}, {true, false}, {false, false}} {
			variants = append(variants, variant{o, form[0], form[1], asmgen.NewLabel("variant")})
		}
	}
	key, search, done := build.GP32(), asmgen.NewLabel("search"), asmgen.NewLabel("done")
	dispatch := func(among []variant) {
		for _, v := range among {
			build.CMPL(key, v.key())
			build.JE(v.label)
		}
	}
	build.MOVL(operand.Mem{Base: code}, key)
	dispatch(variants[:4*hot])
	asmgen.Mark(search)
	// The others are found by their operator first.
	groups := slices.Collect(slices.Chunk(variants[4*hot:], 4))
	labels := make([]operand.LabelRef, len(groups))
	for i, group := range groups {
		labels[i] = asmgen.NewLabel("operator")
		build.CMPB(key.As8(), operand.U8(group[0].op))
		build.JE(labels[i])
	}
	for i, group := range groups {
		asmgen.Mark(labels[i])
		dispatch(group)
	}
	build.JMP(done)
	for _, v := range variants {
		asmgen.Mark(v.label)
		v.execute(t, code, registers, held)
		build.DECQ(count)
		build.JZ(done)
		asmgen.Advance(code, instructionSize)
		build.MOVL(operand.Mem{Base: code}, key)
		dispatch(variants[:4*hot])
		build.JMP(search)
	}
	asmgen.Mark(done)
	asmgen.Return()
}

// execute emits one instruction, which leaves its result in held.
func (v variant) execute(t asmgen.Target, code, registers reg.Register, held []value) {
	locate := func(at int) operand.Mem {
		address := build.GP64()
		build.MOVL(operand.Mem{Base: code, Disp: at}, address.As32())
		build.SHLQ(operand.U8(registerShift), address)
		return operand.Mem{Base: registers, Index: address, Scale: 1}
	}
	// Later loads wait until a store's address is known, so it comes first.
	var to operand.Mem
	if !v.fleeting {
		to = locate(toAt)
	}
	args := make([]operand.Mem, max(v.op.Arity(), 1))
	for i := range args {
		if i != v.op.Main() || !v.follows {
			args[i] = locate(argsAt + 4*i)
		}
	}
	for k, result := range held {
		x := make([]value, len(args))
		for i, arg := range args {
			if x[i] = arg.Offset(k * t.Bytes()); i == v.op.Main() {
				if !v.follows {
					build.VMOVUPD(x[i], result)
				}
				x[i] = result
			}
		}
		v.compute(x)
		if !v.fleeting {
			t.Store(to.Offset(k*t.Bytes()), result, nil)
		}
	}
}

// blend is t.Select. avo takes the result of AVX-512's blend for an input too,
// and so many registers live from the function's start would not fit.
func blend(t asmgen.Target, mask, yes, no value) value {
	if !t.Wide() {
		return t.Select(mask, yes, no)
	}
	result := t.Copy(no)
	build.VMOVAPD(yes, mask, result)
	return result
}
