// Command gen writes the vector interpreter of package autodiff's programs.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type value = asmgen.Value

// The layout of an instruction, in bytes, and the size of a register as a shift.
const (
	toAt, argsAt, detailAt = 4, 8, 24
	instructionShift       = 5
	instructionSize        = 1 << instructionShift
	registerShift          = 8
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
	load := func(v value) value {
		if memory, ok := v.(operand.Mem); ok {
			return t.Load(memory, nil)
		}
		return v
	}
	binary := func(instruction func(...operand.Op)) func([]value) {
		return func(x []value) {
			if operand.IsMem(x[0]) {
				instruction(x[1], load(x[0]), x[1])
			} else {
				instruction(x[1], x[0], x[0])
			}
		}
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
		{autodiff.MulAdd, func(x []value) {
			if operand.IsMem(x[2]) {
				build.VFMADD213PD(x[2], load(x[1]), x[0])
			} else {
				t.AddProduct(x[2], load(x[1]), x[0])
			}
		}},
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
		interpret(t, "interpret", autodiff.Lanes)
		interpret(t, "interpretFew", autodiff.FewLanes)
	}
	asmgen.Generate()
}

// form holds the flags of an instruction, where its first four bytes have them.
type form uint32

const (
	follows form = 1 << (8 * (iota + 1))
	fleeting
	scales
	turns = scales << 1
)

// variant is an operator in one of its forms.
type variant struct {
	op autodiff.Op
	form
}

func (v variant) has(flag form) bool { return v.form&flag != 0 }

// main returns which argument is in registers.
func (v variant) main() int {
	if v.has(turns) {
		return v.op.Second()
	}
	return v.op.Main()
}

// The variants that most often come after a fleeting result, and after a stored one.
var (
	afterFleeting = []variant{
		{autodiff.MulAdd, follows | fleeting | scales}, {autodiff.MulAdd, follows | turns},
		{autodiff.Mul, follows | fleeting}, {autodiff.MulAdd, follows}, {autodiff.Sub, follows | fleeting},
		{autodiff.Sub, follows | fleeting | turns}, {autodiff.Sub, follows | turns},
		{autodiff.Mul, follows}, {autodiff.Add, follows}, {autodiff.Add, follows | fleeting},
		{autodiff.MulAdd, follows | scales}, {autodiff.MulAdd, follows | fleeting},
	}
	afterStored = []variant{
		{autodiff.MulAdd, fleeting | scales}, {autodiff.Mul, fleeting}, {autodiff.Select, 0}, {autodiff.Sub, 0},
		{autodiff.MulAdd, follows | turns}, {autodiff.Mul, follows | fleeting}, {autodiff.MulAdd, 0},
		{autodiff.Mul, 0}, {autodiff.Mul, follows}, {autodiff.Sub, fleeting},
		{autodiff.MulAdd, follows | fleeting | turns}, {autodiff.MulAdd, fleeting},
	}
)

// variants returns every form of an operator.
func (o operator) variants() (all []variant) {
	for _, f := range []form{0, fleeting, follows, follows | fleeting} {
		if all = append(all, variant{o.op, f}); o.op == autodiff.Mul || o.op == autodiff.MulAdd {
			all = append(all, variant{o.op, f | scales})
		}
		if f&follows != 0 && o.op.Second() != o.op.Main() {
			all = append(all, variant{o.op, f | turns})
		}
	}
	return all
}

// interpret emits a function that runs instructions on so many lanes, up to the
// first that it does not know. It returns how many it has passed.
//
// Branches limit its speed, so each variant ends by looking for those likeliest
// to come next. A program repeats, and the processor soon predicts the way.
func interpret(t asmgen.Target, name string, lanes int) {
	t.Function(name, "func(code *byte, registers *float64) int")
	code, registers := asmgen.Integer("code"), asmgen.Integer("registers")
	held := make([]value, lanes/t.Lanes())
	for i := range held {
		held[i] = t.Zero()
	}
	all, labels := operators(t), map[variant]operand.LabelRef{}
	for _, o := range all {
		for _, v := range o.variants() {
			labels[v] = asmgen.NewLabel("variant")
		}
	}
	key, search := build.GP32(), asmgen.NewLabel("search")
	dispatch := func(among []variant) {
		for _, v := range among {
			build.CMPL(key, operand.U32(v.op)|operand.U32(v.form))
			build.JE(labels[v])
		}
	}
	build.MOVL(operand.Mem{Base: code}, key)
	// The others are found by their operator first.
	asmgen.Mark(search)
	groups := make([]operand.LabelRef, len(all))
	for i, o := range all {
		groups[i] = asmgen.NewLabel("operator")
		build.CMPB(key.As8(), operand.U8(o.op))
		build.JE(groups[i])
	}
	guards := []struct {
		op    autodiff.Op
		takes string // how zero compares with the condition of a lane that takes the branch
		label operand.LabelRef
	}{{autodiff.SkipIfNone, "!=", asmgen.NewLabel("guard")}, {autodiff.SkipIfAll, "==", asmgen.NewLabel("guard")}}
	for _, guard := range guards {
		build.CMPB(key.As8(), operand.U8(guard.op))
		build.JE(guard.label)
	}
	build.SUBQ(asmgen.Argument("code"), code)
	build.SHRQ(operand.U8(instructionShift), code)
	build.Store(code, build.ReturnIndex(0))
	asmgen.Return()
	for _, guard := range guards {
		asmgen.Mark(guard.label)
		skip(t, guard.takes, code, locate(code, registers, argsAt), len(held))
		build.MOVL(operand.Mem{Base: code}, key)
		build.JMP(search)
	}
	for i, o := range all {
		asmgen.Mark(groups[i])
		// The first variant needs no test, as its code comes next.
		variants := o.variants()
		dispatch(variants[1:])
		for _, v := range variants {
			asmgen.Mark(labels[v])
			o.execute(t, v, code, registers, held)
			asmgen.Advance(code, instructionSize)
			build.MOVL(operand.Mem{Base: code}, key)
			if v.has(fleeting) {
				dispatch(afterFleeting)
			} else {
				dispatch(afterStored)
			}
			build.JMP(search)
		}
	}
}

// locate returns the register that a field of the instruction names.
func locate(code, registers reg.Register, field int) operand.Mem {
	address := build.GP64()
	build.MOVL(operand.Mem{Base: code, Disp: field}, address.As32())
	build.SHLQ(operand.U8(registerShift), address)
	return operand.Mem{Base: registers, Index: address, Scale: 1}
}

// skip emits a guard, which passes over a branch unless some lane takes it.
func skip(t asmgen.Target, takes string, code reg.Register, condition operand.Mem, vectors int) {
	takers, taken := asmgen.Constant(0), asmgen.NewLabel("taken")
	for k := range vectors {
		build.ORQ(t.MaskBits(t.Compare(t.Zero(), takes, condition.Offset(k*t.Bytes()))), takers)
	}
	build.JNE(taken)
	length := asmgen.Clone(operand.Mem{Base: code, Disp: detailAt})
	build.SHLQ(operand.U8(instructionShift), length)
	build.ADDQ(length, code)
	asmgen.Mark(taken)
	asmgen.Advance(code, instructionSize)
}

// execute emits one instruction, which leaves its result in held.
func (o operator) execute(t asmgen.Target, v variant, code, registers reg.Register, held []value) {
	// Later loads wait until a store's address is known, so it comes first.
	var to operand.Mem
	if !v.has(fleeting) {
		to = locate(code, registers, toAt)
	}
	args := make([]operand.Mem, max(v.op.Arity(), 1))
	for i := range args {
		if atHand := i == v.main() && v.has(follows) || i == 1 && v.has(scales); !atHand {
			args[i] = locate(code, registers, argsAt+4*i)
		}
	}
	var factor value
	if v.has(scales) {
		factor = t.Broadcast(operand.Mem{Base: code, Disp: detailAt})
	}
	for k, result := range held {
		x := make([]value, len(args))
		for i, arg := range args {
			if x[i] = arg.Offset(k * t.Bytes()); i == v.main() {
				if !v.has(follows) {
					build.VMOVUPD(x[i], result)
				}
				x[i] = result
			}
		}
		if v.has(scales) {
			x[1] = factor
		}
		o.compute(x)
		if !v.has(fleeting) {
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
