// Command gen writes the vector interpreter of package autodiff's programs.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/internal/asmgen"
)

type value = asmgen.Value

// The layout of an instruction, in bytes, and the size of a register as a shift.
const (
	opAt, toAt, argsAt = 0, 8, 12
	instructionSize    = 28
	registerShift      = 8
)

type operator struct {
	op      autodiff.Op
	compute func(x []value) value
}

// operators lists what the interpreter computes, the commonest first.
func operators(t asmgen.Target) []operator {
	binary := func(f func(a, b value) value) func([]value) value {
		return func(x []value) value { return f(x[0], x[1]) }
	}
	truth := func(a value, relation string, b value) value {
		return blend(t, t.Compare(a, relation, b), t.Const(1), t.Zero())
	}
	compare := func(relation string) func([]value) value {
		return func(x []value) value { return truth(x[0], relation, x[1]) }
	}
	// The instructions pass on a NaN only from their second operand.
	extreme := func(f func(a, b value) value) func([]value) value {
		return func(x []value) value { return blend(t, t.Compare(x[0], "!=", x[0]), x[0], f(x[0], x[1])) }
	}
	return []operator{
		{autodiff.MulAdd, func(x []value) value { return t.MulAdd(x[0], x[1], x[2]) }},
		{autodiff.Mul, binary(t.Mul)},
		{autodiff.Sub, binary(t.Sub)},
		{autodiff.Add, binary(t.Add)},
		{autodiff.Select, func(x []value) value { return blend(t, t.Compare(x[0], "!=", t.Zero()), x[1], x[2]) }},
		{autodiff.Div, binary(t.Div)},
		{autodiff.Neg, func(x []value) value { return t.Neg(x[0]) }},
		{autodiff.Abs, func(x []value) value { return t.Abs(x[0]) }},
		{autodiff.Chain, func(x []value) value {
			return blend(t, t.Compare(x[1], "!=", t.Zero()), t.Mul(x[0], x[1]), t.Zero())
		}},
		{autodiff.Less, compare("<")},
		{autodiff.And, binary(t.Mul)},
		{autodiff.Max, extreme(t.Max)},
		{autodiff.Min, extreme(t.Min)},
		{autodiff.Equal, compare("==")},
		{autodiff.LessEqual, compare("<=")},
		{autodiff.Input, func(x []value) value { return x[0] }},
		{autodiff.Or, extreme(t.Max)},
		{autodiff.Not, func(x []value) value { return truth(x[0], "==", t.Zero()) }},
		{autodiff.NotEqual, compare("!=")},
		{autodiff.Sqrt, func(x []value) value { return t.Sqrt(x[0]) }},
		{autodiff.Floor, func(x []value) value {
			const downwardsQuietly = operand.U8(0b1001)
			result := t.Vector()
			if t.Wide() {
				build.VRNDSCALEPD(downwardsQuietly, x[0], result)
			} else {
				build.VROUNDPD(downwardsQuietly, x[0], result)
			}
			return result
		}},
	}
}

func main() {
	for _, t := range asmgen.Float64 {
		interpret(t)
	}
	asmgen.Generate()
}

// interpret emits a function that runs count instructions on all lanes. A
// chain of comparisons finds the operator: a program repeats, so the processor
// soon predicts them all.
func interpret(t asmgen.Target) {
	t.Function("interpret", "func(code *byte, count int, registers *float64)")
	code, count, registers := asmgen.Integer("code"), asmgen.Integer("count"), asmgen.Integer("registers")
	next, done := asmgen.NewLabel("next"), asmgen.NewLabel("done")
	asmgen.Mark(next)
	op := build.GP32()
	build.MOVBLZX(operand.Mem{Base: code, Disp: opAt}, op)
	list := operators(t)
	bodies := make([]operand.LabelRef, len(list))
	for i, o := range list {
		bodies[i] = asmgen.NewLabel("operator")
		build.CMPL(op, operand.U8(o.op))
		build.JE(bodies[i])
	}
	build.JMP(done)
	for i, o := range list {
		asmgen.Mark(bodies[i])
		execute(t, o, code, registers)
		asmgen.Advance(code, instructionSize)
		build.DECQ(count)
		build.JNZ(next)
		build.JMP(done)
	}
	asmgen.Mark(done)
	asmgen.Return()
}

func execute(t asmgen.Target, o operator, code, registers reg.Register) {
	locate := func(at int) operand.Mem {
		address := build.GP64()
		build.MOVL(operand.Mem{Base: code, Disp: at}, address.As32())
		build.SHLQ(operand.U8(registerShift), address)
		return operand.Mem{Base: registers, Index: address, Scale: 1}
	}
	to, args := locate(toAt), make([]operand.Mem, max(o.op.Arity(), 1))
	for i := range args {
		args[i] = locate(argsAt + 4*i)
	}
	for offset := 0; offset < autodiff.Lanes*t.Size; offset += t.Bytes() {
		x := make([]value, len(args))
		for i, arg := range args {
			x[i] = t.Load(arg.Offset(offset), nil)
		}
		t.Store(to.Offset(offset), o.compute(x), nil)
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
