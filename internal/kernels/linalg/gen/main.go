// Command gen writes the vector forms of the kernels in package linalg's
// kernels.go, which says what each one does.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

type (
	mem   = operand.Mem
	value = asmgen.Value
)

func main() {
	for _, t := range asmgen.Float64 {
		multiply(t)
		substitute(t)
		factor(t)
		sweep(t)
		distances(t)
		decay(t)
		rotate(t)
		move(t)
	}
	transpose(asmgen.Float64[0])
	asmgen.Generate()
}

// stride loads an argument that counts elements, in bytes.
func stride(name string) reg.Register {
	r := asmgen.Integer(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

// plus returns a new register that holds base + scale·index.
func plus(base, index reg.Register, scale uint8) reg.Register {
	sum := build.GP64()
	build.LEAQ(mem{Base: base, Index: index, Scale: scale}, sum)
	return sum
}

// bump adds to an argument in the frame, where loops short of registers keep their state.
func bump(name string, by operand.Op) { build.ADDQ(by, asmgen.Argument(name)) }

// jumpIfAtMost jumps if an argument is at most limit.
func jumpIfAtMost(name string, limit int, to operand.LabelRef) {
	build.CMPQ(asmgen.Argument(name), operand.I32(limit))
	build.JLE(to)
}

// eachTile walks across the argument cols, taking the widest number of vectors
// at a time, and then as many as are left. It gives body a function that loads
// the mask of a tile's vector, or returns nil if that vector is full.
func eachTile(t asmgen.Target, widest int, body func(vectors int, mask func(v int) value), next func()) {
	loop, last, done := asmgen.NewLabel("tile"), asmgen.NewLabel("last"), asmgen.NewLabel("done")
	asmgen.Mark(loop)
	jumpIfAtMost("cols", widest*t.Lanes()-1, last)
	body(widest, func(int) value { return nil })
	next()
	bump("cols", operand.I32(-widest*t.Lanes()))
	build.JMP(loop)

	asmgen.Mark(last)
	var spilled mem // AVX2 cannot spare a register for the mask
	if !t.Wide() {
		spilled = build.AllocLocal(t.Bytes())
	}
	for vectors := widest; vectors > 0; vectors-- {
		narrower := asmgen.NewLabel("narrower")
		jumpIfAtMost("cols", (vectors-1)*t.Lanes(), narrower)
		count := asmgen.Integer("cols")
		asmgen.Advance(count, -(vectors-1)*t.Lanes())
		mask := t.FirstLanes(count)
		if !t.Wide() {
			t.Store(spilled, mask, nil)
		}
		body(vectors, func(v int) value {
			switch {
			case v < vectors-1:
				return nil
			case t.Wide():
				return mask
			}
			return t.Load(spilled, nil)
		})
		build.JMP(done)
		asmgen.Mark(narrower)
	}
	asmgen.Mark(done)
}
