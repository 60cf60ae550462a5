package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// The size of a Block, in elements and in bytes.
const blockLength, blockBytes = 32, 256

func init() { kernels = append(kernels, draw, rank, addAt) }

// inParts covers a block in parts of as many vectors as the registers can hold.
// at returns the place of a part's vector i in the block at base.
func inParts(t target, part func(vectors int, at func(base reg.Register, i int) operand.Mem)) {
	vectors := 2
	if t.Wide() {
		vectors = 4
	}
	for first := 0; first < blockLength/t.Lanes(); first += vectors {
		part(vectors, func(base reg.Register, i int) operand.Mem {
			return operand.Mem{Base: base, Disp: (first + i) * t.Bytes()}
		})
	}
	asmgen.Return()
}

func draw(t target) {
	t.Function("draw", "func(exponential, uniform, word, first, second *[32]float64)")
	to := []reg.Register{asmgen.Integer("exponential"), asmgen.Integer("uniform"), asmgen.Integer("word")}
	first, second := asmgen.Integer("first"), asmgen.Integer("second")
	inParts(t, func(vectors int, at func(reg.Register, int) operand.Mem) {
		rotate := func(x value, by int) value { return t.Or(t.ShiftLeft(x, by), t.ShiftRight(x, 64-by)) }
		uniform := func(word value) value { return t.Sub(t.Or(t.ShiftRight(word, 12), t.Const(1)), t.Const(1-0x1p-53)) }
		uniforms := make([]value, vectors)
		for i := range vectors {
			a, b := t.Load(at(first, i), nil), t.Load(at(second, i), nil)
			for k := range to {
				switch word := t.AddBits(a, b); k {
				case 0:
					uniforms[i] = uniform(word)
				case 1:
					t.Store(at(to[k], i), uniform(word), nil)
				default:
					t.Store(at(to[k], i), word, nil)
				}
				b = t.Xor(a, b)
				a, b = t.Xor(t.Xor(rotate(a, 24), b), t.ShiftLeft(b, 16)), rotate(b, 37)
			}
			t.Store(at(first, i), a, nil)
			t.Store(at(second, i), b, nil)
		}
		for _, half := range []int{0, vectors / 2} {
			t.Interleave(vectors/2, func(t target, i int) { t.Store(at(to[0], half+i), t.Neg(t.LogOfNormal(uniforms[half+i])), nil) })
		}
	})
}

// eachRow emits a loop over the blocks of the argument rows.
func eachRow(body func(row reg.Register)) {
	row := asmgen.Pointer("rows")
	asmgen.Repeat(asmgen.Length("rows"), func() {
		body(row)
		asmgen.Advance(row, blockBytes)
	})
}

// addWhere adds x to the register sum in the lanes of mask.
func addWhere(t target, sum, mask, x value) {
	if t.Wide() {
		build.VADDPD(x, sum, mask, sum)
	} else {
		build.VADDPD(t.And(mask, x), sum, sum)
	}
}

func rank(t target) {
	t.Function("rank", "func(dst *[32]uint64, x *[32]float64, rows [][32]float64)")
	dst, x := asmgen.Integer("dst"), asmgen.Integer("x")
	inParts(t, func(vectors int, at func(reg.Register, int) operand.Mem) {
		counts, xs, one := t.Fill(vectors, 0), make([]value, vectors), t.Bits(1)
		for i := range xs {
			xs[i] = t.Load(at(x, i), nil)
		}
		eachRow(func(row reg.Register) {
			for i, count := range counts {
				if above := t.Compare(xs[i], "<", at(row, i)); t.Wide() {
					build.VPADDQ(one, count, above, count)
				} else {
					build.VPSUBQ(above, count, count) // a mask is −1
				}
			}
		})
		for i, count := range counts {
			t.Store(at(dst, i), count, nil)
		}
	})
}

func addAt(t target) {
	t.Function("addAt", "func(rows [][32]float64, terms *[4][32]float64)")
	terms := asmgen.Integer("terms")
	inParts(t, func(vectors int, at func(reg.Register, int) operand.Mem) {
		held := make([][4]value, vectors)
		for i := range held {
			for k := range held[i] {
				held[i][k] = t.Load(at(terms, i).Offset(k*blockBytes), nil)
			}
		}
		index, one := t.Fill(1, 0)[0], t.Copy(t.Const(1))
		eachRow(func(row reg.Register) {
			for i, term := range held {
				sum := t.Load(at(row, i), nil)
				addWhere(t, sum, t.Compare(index, "==", term[0]), term[1])
				addWhere(t, sum, t.Compare(index, "==", term[2]), term[3])
				t.Store(at(row, i), sum, nil)
			}
			build.VADDPD(one, index, index)
		})
	})
}
