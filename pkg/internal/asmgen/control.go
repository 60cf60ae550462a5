package asmgen

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

// NewLabel returns a label that no other has. Place it with [Mark].
func NewLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

// Mark places a label.
func Mark(label operand.LabelRef) { build.Label(string(label)) }

// Constant returns a new integer register that holds v.
func Constant(v int) reg.Register { return Clone(operand.I32(v)) }

// Clone returns a new integer register that holds a copy of from.
func Clone(from operand.Op) reg.Register {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// Advance adds a constant to an integer register.
func Advance(r reg.Register, by int) { build.ADDQ(operand.I32(by), r) }

// While emits a loop that runs body as long as i < end.
func While(i reg.Register, end operand.Op, body func()) {
	loop, done := NewLabel("while"), NewLabel("done")
	build.CMPQ(i, end)
	build.JGE(done)
	Mark(loop)
	body()
	build.CMPQ(i, end)
	build.JL(loop)
	Mark(done)
}

// Repeat emits a loop that runs body count times, using count up.
func Repeat(count reg.Register, body func()) {
	loop, done := NewLabel("repeat"), NewLabel("done")
	build.TESTQ(count, count)
	build.JLE(done)
	Mark(loop)
	body()
	build.DECQ(count)
	build.JNZ(loop)
	Mark(done)
}
