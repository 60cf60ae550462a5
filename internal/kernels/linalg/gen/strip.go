package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

const stripArguments = "c *float64, cDown int, a *float64, aDown, aAcross int, b *float64, bDown, bPanel, rows, cols, depth int"

// tile is a piece of C held in registers: as many rows as a vector has lanes,
// by up to three vectors. That fills three quarters of the registers, and
// leaves room for a row of B and an element of A.
type tile struct {
	asmgen.Target
	sums [][]value
	mask func(v int) value
}

// strip emits a kernel that runs body on each tile of a strip of C.
func strip(t asmgen.Target, widest int, body func(tile)) {
	eachTile(t, widest, func(vectors int, mask func(int) value) {
		sums := make([][]value, t.Lanes())
		for i := range sums {
			sums[i] = make([]value, vectors)
		}
		body(tile{t, sums, mask})
	}, func() {
		bump("c", operand.I32(widest*t.Bytes()))
		bump("b", stride("bPanel"))
	})
	asmgen.Return()
}

func (t tile) at(row reg.Register, v int) mem { return mem{Base: row, Disp: v * t.Bytes()} }

// rowsOf calls body with the address of each of a tile's rows of A or C. A
// short strip repeats its last row, so that nothing beyond it is read.
func (t tile) rowsOf(matrix string, body func(i int, row reg.Register)) {
	row, down := asmgen.Integer(matrix), stride(matrix+"Down")
	for i := range t.sums {
		if i > 0 {
			next := plus(row, down, 1)
			build.CMPQ(asmgen.Argument("rows"), operand.I32(i))
			build.CMOVQLE(row, next)
			row = next
		}
		body(i, row)
	}
}

// load starts the sums from C.
func (t tile) load() {
	t.rowsOf("c", func(i int, row reg.Register) {
		for v := range t.sums[i] {
			t.sums[i][v] = t.Load(t.at(row, v), t.mask(v))
		}
	})
}

// accumulate takes A·B into the sums. It returns the address of each row of A,
// and the offset at which it stopped in them.
func (t tile) accumulate(take func(sum, a, b value)) (a []reg.Register, offset reg.Register) {
	t.rowsOf("a", func(_ int, row reg.Register) { a = append(a, row) })
	offset = asmgen.Constant(0)
	across, b, down := stride("aAcross"), asmgen.Integer("b"), stride("bDown")
	asmgen.Repeat(asmgen.Integer("depth"), func() {
		right := make([]value, len(t.sums[0]))
		for v := range right {
			right[v] = t.Load(t.at(b, v), t.mask(v))
		}
		for i, sums := range t.sums {
			left := t.Broadcast(mem{Base: a[i], Index: offset, Scale: 1})
			for v, sum := range sums {
				take(sum, left, right[v])
			}
		}
		build.ADDQ(across, offset)
		build.ADDQ(down, b)
	})
	return a, offset
}

// finish calls body on each row of C that the strip really has.
func (t tile) finish(body func(i int, row reg.Register)) {
	done := asmgen.NewLabel("done")
	row, down := asmgen.Integer("c"), stride("cDown")
	for i := range t.sums {
		jumpIfAtMost("rows", i, done)
		body(i, row)
		build.ADDQ(down, row)
	}
	asmgen.Mark(done)
}

func multiply(target asmgen.Target) {
	target.Function("multiply", "func("+stripArguments+", alpha, beta float64)")
	strip(target, 3, func(t tile) {
		zero := t.Zero()
		t.rowsOf("c", func(i int, row reg.Register) {
			for v := range t.sums[i] {
				build.PREFETCHT0(t.at(row, v+1).Offset(-8))
				t.sums[i][v] = t.Copy(zero)
			}
		})
		t.accumulate(t.AddProduct)

		overwrite, done := asmgen.NewLabel("overwrite"), asmgen.NewLabel("done")
		alpha := t.Broadcast(asmgen.Argument("alpha"))
		bits := asmgen.Clone(asmgen.Argument("beta"))
		build.ADDQ(bits, bits) // drops the sign
		build.JZ(overwrite)
		beta := t.Broadcast(asmgen.Argument("beta"))
		t.finish(func(i int, row reg.Register) {
			for v, sum := range t.sums[i] {
				c := t.Mul(beta, t.Load(t.at(row, v), t.mask(v)))
				t.AddProduct(c, alpha, sum)
				t.Store(t.at(row, v), c, t.mask(v))
			}
		})
		build.JMP(done)
		asmgen.Mark(overwrite)
		t.finish(func(i int, row reg.Register) {
			for v, sum := range t.sums[i] {
				t.Store(t.at(row, v), t.Mul(alpha, sum), t.mask(v))
			}
		})
		asmgen.Mark(done)
	})
}

func substitute(target asmgen.Target) {
	target.Function("substitute", "func("+stripArguments+")")
	strip(target, 3, func(t tile) {
		t.load()
		a, offset := t.accumulate(t.SubProduct)
		across := stride("aAcross")
		t.finish(func(i int, row reg.Register) {
			inverse := t.Div(t.Const(1), t.Broadcast(mem{Base: a[i], Index: offset, Scale: 1}))
			for v, sum := range t.sums[i] {
				t.Assign(sum, t.Mul(sum, inverse))
				t.Store(t.at(row, v), sum, t.mask(v))
			}
			for below := i + 1; below < len(t.sums); below++ {
				left := t.Broadcast(mem{Base: a[below], Index: offset, Scale: 1})
				for v, solved := range t.sums[i] {
					t.SubProduct(t.sums[below][v], left, solved)
				}
			}
			build.ADDQ(across, offset)
		})
	})
}

func factor(target asmgen.Target) {
	target.Function("factor", "func("+stripArguments+")")
	strip(target, 1, func(t tile) {
		t.load()
		t.accumulate(t.SubProduct)
		t.finish(func(i int, row reg.Register) {
			pivot := t.lane(t.sums[i][0], i)
			root := t.Sqrt(pivot)
			solved := t.Mul(t.sums[i][0], t.Div(t.Const(1), root))
			t.Store(t.at(row, 0), solved, t.mask(0))
			diagonal := t.Select(t.Compare(pivot, ">", t.Zero()), root, pivot)
			build.VMOVSD(diagonal.(reg.VecVirtual).AsX(), mem{Base: row, Disp: 8 * i})
			for below := i + 1; below < len(t.sums); below++ {
				t.SubProduct(t.sums[below][0], t.lane(solved, below), solved)
			}
		})
	})
}

// lane returns a vector whose every element is lane i of v.
func (t tile) lane(v value, i int) value {
	spread := t.Vector()
	if t.Wide() {
		build.VPERMPD(v, t.Bits(uint64(i)), spread)
	} else {
		build.VPERMPD(operand.U8(i*0b01010101), v, spread)
	}
	return spread
}
