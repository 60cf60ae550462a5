package main

import (
	"fmt"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// interpreterKernels run autodiff's programs. Each result stays in vector registers,
// which plain Go lacks: there, each instruction is a call to a kernel of package simd.
var interpreterKernels = []kernel{
	interpreter("interpret", autodiff.Lanes, "runs instructions up to the next function call, and returns how many it has passed."),
	interpreter("interpretFew", autodiff.FewLanes, "is [interpret] for the first [FewLanes] lanes."),
}

func interpreter(name string, lanes int, doc string) kernel {
	return kernel{
		name: name, parameters: "code *instruction, registers *Register", result: "int", doc: doc,
		body: func() { interpret(lanes) }, lacks: []isa.Level{isa.Go},
	}
}

// operator computes one vector. Its main argument is a register, and the others are in memory.
type operator struct {
	op      autodiff.Op
	compute func(a, b, c value) value
}

// operators lists what the interpreter computes, the commonest first.
var operators = []operator{
	{autodiff.MulAdd, func(a, b, c value) value { return mulAdd(a, b, c) }},
	{autodiff.Mul, func(a, b, _ value) value { return mul(a, b) }},
	{autodiff.Sub, func(a, b, _ value) value { return sub(a, b) }},
	{autodiff.Add, func(a, b, _ value) value { return add(a, b) }},
	{autodiff.Select, func(a, b, c value) value { return ifEqual(0, a, c, b) }},
	{autodiff.Div, func(a, b, _ value) value { return div(a, b) }},
	{autodiff.Neg, func(a, _, _ value) value { return neg(a) }},
	{autodiff.Abs, func(a, _, _ value) value { return abs(a) }},
	{autodiff.Chain, func(a, b, _ value) value { b = load(b); return ifEqual(0, b, 0, mul(a, b)) }},
	{autodiff.Less, func(a, b, _ value) value { return ifLess(a, b, 1, 0) }},
	{autodiff.Max, func(a, b, _ value) value { return ifEqual(a, a, larger(a, b), a) }},
	{autodiff.Min, func(a, b, _ value) value { return ifEqual(a, a, smaller(a, b), a) }},
	{autodiff.Equal, func(a, b, _ value) value { return ifEqual(a, b, 1, 0) }},
	{autodiff.LessEqual, func(a, b, _ value) value { return choose(compare(a, "<=", b), 1, 0) }},
	{autodiff.And, func(a, b, _ value) value { return mul(a, b) }},
	{autodiff.Input, func(a, _, _ value) value { return a }},
	{autodiff.Or, func(a, b, _ value) value { return ifEqual(a, a, larger(a, b), a) }},
	{autodiff.Not, func(a, _, _ value) value { return ifEqual(a, 0, 1, 0) }},
	{autodiff.NotEqual, func(a, b, _ value) value { return ifEqual(a, b, 0, 1) }},
	{autodiff.Sqrt, func(a, _, _ value) value { return sqrt(a) }},
	{autodiff.Floor, func(a, _, _ value) value { return floor(a) }},
}

// variant is an operator with some of an instruction's flags.
type variant struct {
	op    autodiff.Op
	flags autodiff.Flags
}

const follows, fleeting, scales, turns = autodiff.Follows, autodiff.Fleeting, autodiff.Scales, autodiff.Turns

func (v variant) has(flag autodiff.Flags) bool { return v.flags&flag != 0 }

func (v variant) label() label { return label(fmt.Sprintf("op%d_%d", v.op, v.flags)) }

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
	for _, f := range []autodiff.Flags{0, fleeting, follows, follows | fleeting} {
		if all = append(all, variant{o.op, f}); o.op == autodiff.Mul || o.op == autodiff.MulAdd {
			all = append(all, variant{o.op, f | scales})
		}
		if f&follows != 0 && o.op.Second() != o.op.Main() {
			all = append(all, variant{o.op, f | turns})
		}
	}
	return all
}

// machine is the interpreter's state.
type machine struct {
	code, registers address
	held            []*register // the last result
}

// An instruction has 32 bytes, and one of the machine's registers 32 elements.
const instructionShift, instructionLength, registerShift = 5, 4, 5

// interpret runs instructions on so many lanes, up to the first that it does not know.
//
// Branches limit its speed, so each variant ends by looking for those likeliest
// to come next. A program repeats, and the processor soon predicts the way.
func interpret(lanes int) {
	m := machine{pointer("code"), pointer("registers"), variables(lanes/fn.lanes, 0)}
	search, key := newLabel(), m.code.unsigned(0, 2)
	goOn := func(likely []variant) {
		m.code.advance(instructionLength)
		set(key, m.code.unsigned(0, 2))
		dispatch(key, likely)
		jump(search)
	}
	group := func(op autodiff.Op) label { return label(fmt.Sprint("op", op)) }
	guards := []autodiff.Op{autodiff.SkipIfNone, autodiff.SkipIfAll}
	// An instruction that was not foreseen is found by its operator first.
	mark(search)
	op := and(key, 0xff)
	for _, o := range append(collect(len(operators), func(i int) autodiff.Op { return operators[i].op }), guards...) {
		jumpIf(op, "==", int(o), group(o))
	}
	result(shiftRight(add(negate(pointer("code").base), m.code.base), instructionShift))
	for _, guard := range guards {
		mark(group(guard))
		m.skipUnless(either(guard == autodiff.SkipIfNone, "!=", "=="))
		goOn(nil)
	}
	for _, o := range operators {
		mark(group(o.op))
		dispatch(key, o.variants()[1:]) // the first needs no test, as its code comes next
		for _, v := range o.variants() {
			mark(v.label())
			m.execute(o, v)
			goOn(either(v.has(fleeting), afterFleeting, afterStored))
		}
	}
}

// dispatch jumps to a variant if key, an instruction's first two bytes, is among some.
func dispatch(key *register, among []variant) {
	for _, v := range among {
		jumpIf(key, "==", int(v.op)|int(v.flags)<<8, v.label())
	}
}

func instructionField(name string) (offset int) {
	_, offset = member(fieldsOf(fn.scope.Scope().Lookup("instruction").Type()), name)
	return offset
}

// locate returns the register that element i of a field of the instruction names.
func (m machine) locate(field string, i int) address {
	return m.registers.by(shiftLeft(m.code.unsigned(instructionField(field)+4*i, 4), registerShift))
}

// skipUnless passes over a branch unless, in some lane, zero stands in the relation to its condition.
func (m machine) skipUnless(relation string) {
	condition, takers := m.locate("args", 0), counter(0)
	for v := range m.held {
		set(takers, or(takers, maskBits(compare(0, relation, condition.vector(v)))))
	}
	when(takers, "==", 0, func() { step(m.code.base, shiftLeft(m.code.unsigned(instructionField("detail"), 8), instructionShift)) })
}

// execute runs one instruction, which leaves its result in held.
func (m machine) execute(o operator, v variant) {
	// Later loads wait until a store's address is known, so it comes first.
	to, args := m.locate("to", 0), [3]address{m.locate("args", 0), m.locate("args", 1), m.locate("args", 2)}
	factor := m.code.at(instructionField("detail") / fn.size).broadcast()
	main := either(v.has(turns), v.op.Second(), v.op.Main())
	for i, held := range m.held {
		x := [3]value{args[0].vector(i), either[value](v.has(scales), factor, args[1].vector(i)), args[2].vector(i)}
		if !v.has(follows) {
			set(held, x[main])
		}
		x[main] = held
		if set(held, o.compute(x[0], x[1], x[2])); !v.has(fleeting) {
			store(to.vector(i), held)
		}
	}
}
