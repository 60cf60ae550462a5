package asmgen

import (
	"fmt"
	"iter"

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

// Interleave emits the instructions of some independent formulas in turn. A
// processor looks too few instructions ahead to overlap long ones by itself.
func (t Target) Interleave(count int, formula func(t Target, i int)) {
	var turns []func() (struct{}, bool)
	for i := range count {
		next, _ := iter.Pull(func(yield func(struct{}) bool) { // each is run to its end
			own := t
			own.pause = func() { yield(struct{}{}) }
			formula(own, i)
		})
		turns = append(turns, next)
	}
	for len(turns) > 0 {
		if _, more := turns[0](); more {
			turns = append(turns, turns[0])
		}
		turns = turns[1:]
	}
}

func (t Target) yield() {
	if t.pause != nil {
		t.pause()
	}
}
