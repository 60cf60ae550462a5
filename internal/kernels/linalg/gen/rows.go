package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// sweep has a loop for each combination of parts that its callers use.
func sweep(t asmgen.Target) {
	t.Function("sweep", "func(a *float64, aDown, rows, cols int, x0, y0, x1, y1, weights, sum *float64, alpha, beta float64)")
	for _, form := range []struct {
		without string
		rank    int
		project bool
	}{{"sum", 1, false}, {"x0", 0, true}, {"x1", 1, true}, {"", 2, true}} {
		other := asmgen.NewLabel("other")
		if form.without != "" {
			build.CMPQ(asmgen.Argument(form.without), operand.I32(0))
			build.JNE(other)
		}
		height := t.Lanes() / 2
		if form.rank == 0 {
			height = 8
		}
		for ; height > 0; height /= 2 {
			loop, fewer := asmgen.NewLabel("group"), asmgen.NewLabel("fewer")
			asmgen.Mark(loop)
			jumpIfAtMost("rows", height-1, fewer)
			sweepRows(t, height, form.rank, form.project)
			bump("rows", operand.I32(-height))
			build.JMP(loop)
			asmgen.Mark(fewer)
		}
		asmgen.Return()
		if form.without != "" {
			asmgen.Mark(other)
		}
	}
}

// sweepRows takes a group of rows together, so that they share each load of y and sum.
func sweepRows(t asmgen.Target, height, rank int, project bool) {
	coefficients := func(name, scale string) (each []value) {
		from, by := asmgen.Integer(name), t.Broadcast(asmgen.Argument(scale))
		for i := range height {
			each = append(each, t.Mul(by, t.Broadcast(mem{Base: from, Disp: 8 * i})))
		}
		bump(name, operand.I32(8*height))
		return each
	}
	var (
		x       [][]value
		y, rows []reg.Register
		weights []value
	)
	for r := range rank {
		x, y = append(x, coefficients(fmt.Sprint("x", r), "alpha")), append(y, asmgen.Integer(fmt.Sprint("y", r)))
	}
	if project {
		weights = coefficients("weights", "beta")
	}
	row, down := asmgen.Integer("a"), stride("aDown")
	for range height {
		rows, row = append(rows, row), plus(row, down, 1)
	}
	build.MOVQ(row, asmgen.Argument("a"))

	sums := asmgen.Integer("sum")
	t.Each(asmgen.Integer("cols"), 1, func(s asmgen.Span, _ int) {
		var sum value
		if project {
			sum = s.Load(sums)
		}
		right := make([]value, rank)
		for r := range right {
			right[r] = s.Load(y[r])
		}
		for i, row := range rows {
			a := s.Load(row)
			for r := range rank {
				t.AddProduct(a, x[r][i], right[r])
			}
			if rank > 0 {
				s.Store(row, a)
			}
			if project {
				t.AddProduct(sum, weights[i], a)
			}
		}
		if project {
			s.Store(sums, sum)
		}
	})
}

// distances keeps a tile of sums in registers while it goes down the rows.
func distances(t asmgen.Target) {
	const widest = 6
	t.Function("distances", "func(dst, a *float64, aDown, rows, cols int, x, weights *float64)")
	eachTile(t, widest, func(vectors int, mask func(int) value) {
		row, down := asmgen.Integer("a"), stride("aDown")
		x, weights, sums := asmgen.Integer("x"), asmgen.Integer("weights"), t.Fill(vectors, 0)
		asmgen.Repeat(asmgen.Integer("rows"), func() {
			from, weight := t.Broadcast(mem{Base: x}), t.Broadcast(mem{Base: weights})
			for v, sum := range sums {
				gap := t.Sub(t.Load(mem{Base: row, Disp: v * t.Bytes()}, mask(v)), from)
				t.AddProduct(sum, t.Mul(weight, gap), gap)
			}
			build.ADDQ(down, row)
			asmgen.Advance(x, 8)
			asmgen.Advance(weights, 8)
		})
		dst := asmgen.Integer("dst")
		for v, sum := range sums {
			t.Store(mem{Base: dst, Disp: v * t.Bytes()}, sum, mask(v))
		}
	}, func() {
		bump("a", operand.I32(widest*t.Bytes()))
		bump("dst", operand.I32(widest*t.Bytes()))
	})
	asmgen.Return()
}

// decay works on several whole vectors at once.
func decay(t asmgen.Target) {
	t.Function("decay", "func(dst, x *float64, n int, scale float64)")
	dst, x, together := asmgen.Integer("dst"), asmgen.Integer("x"), t.Lanes()/2
	var spans []asmgen.Span
	t.Each(asmgen.Integer("n"), together, func(s asmgen.Span, _ int) {
		if spans = append(spans, s); len(spans) < together && s.Mask == nil {
			return
		}
		t.Interleave(len(spans), func(t asmgen.Target, i int) {
			spans[i].Store(dst, t.Mul(t.Exp(t.Neg(spans[i].Load(x))), t.Broadcast(asmgen.Argument("scale"))))
		})
		spans = nil
	})
	asmgen.Return()
}

// rotate carries the second row of each rotation to the next in registers.
func rotate(t asmgen.Target) {
	const widest = 4
	t.Function("rotate", "func(a *float64, aDown, cols int, cos, sin *float64, count int)")
	eachTile(t, widest, func(vectors int, mask func(int) value) {
		row, down := asmgen.Integer("a"), stride("aDown")
		cos, sin := asmgen.Integer("cos"), asmgen.Integer("sin")
		carried := make([]value, vectors)
		for v := range carried {
			carried[v] = t.Load(mem{Base: row, Disp: v * t.Bytes()}, mask(v))
		}
		asmgen.Repeat(asmgen.Integer("count"), func() {
			c, s := t.Broadcast(mem{Base: cos}), t.Broadcast(mem{Base: sin})
			for v, upper := range carried {
				lower := t.Load(mem{Base: row, Index: down, Scale: 1, Disp: v * t.Bytes()}, mask(v))
				finished, next := t.Mul(s, lower), t.Mul(c, lower)
				t.AddProduct(finished, c, upper)
				t.SubProduct(next, s, upper)
				t.Store(mem{Base: row, Disp: v * t.Bytes()}, finished, mask(v))
				t.Assign(upper, next)
			}
			build.ADDQ(down, row)
			asmgen.Advance(cos, 8)
			asmgen.Advance(sin, 8)
		})
		for v, last := range carried {
			t.Store(mem{Base: row, Disp: v * t.Bytes()}, last, mask(v))
		}
	}, func() { bump("a", operand.I32(widest*t.Bytes())) })
	asmgen.Return()
}

// move spares short rows a call each to the runtime's copy.
func move(t asmgen.Target) {
	t.Function("move", "func(dst *float64, dstDown int, a *float64, aDown, rows, cols int)")
	dst, a, cols := asmgen.Integer("dst"), asmgen.Integer("a"), asmgen.Integer("cols")
	dstDown, aDown := stride("dstDown"), stride("aDown")
	asmgen.Repeat(asmgen.Integer("rows"), func() {
		t.Each(cols, 1, func(s asmgen.Span, _ int) { s.Store(dst, s.Load(a)) })
		build.ADDQ(dstDown, dst)
		build.ADDQ(aDown, a)
	})
	asmgen.Return()
}

// transpose moves blocks of four by four. Memory limits it, not the width of
// the registers, so AVX2's form serves both levels.
func transpose(t asmgen.Target) {
	t.Function("transpose", "func(dst *float64, dstDown int, a *float64, aDown, rows, cols int)")
	dstDown, aDown := stride("dstDown"), stride("aDown")
	byFours("rows", func(i reg.Register) {
		top := asmgen.Clone(i)
		build.IMULQ(aDown, top)
		build.ADDQ(asmgen.Argument("a"), top)
		rows := []reg.Register{top, plus(top, aDown, 1), plus(top, aDown, 2)}
		rows = append(rows, plus(rows[1], aDown, 2))
		column := plus(asmgen.Integer("dst"), i, 8)
		byFours("cols", func(j reg.Register) {
			to := asmgen.Clone(j)
			build.IMULQ(dstDown, to)
			build.ADDQ(column, to)
			for half := range 2 {
				// Two elements from each of rows 0 and 2, and of rows 1 and 3.
				pairs := []reg.VecVirtual{t.Vector(), t.Vector()}
				for r, pair := range pairs {
					build.VBROADCASTF128(mem{Base: rows[r], Index: j, Scale: 8, Disp: 16 * half}, pair)
					build.VINSERTF128(operand.U8(1), mem{Base: rows[r+2], Index: j, Scale: 8, Disp: 16 * half}, pair, pair)
				}
				for _, interleave := range []func(...operand.Op){build.VUNPCKLPD, build.VUNPCKHPD} {
					out := t.Vector()
					interleave(pairs[1], pairs[0], out)
					t.Store(mem{Base: to}, out, nil)
					build.ADDQ(dstDown, to)
				}
			}
		})
	})
	asmgen.Return()
}

// byFours steps through an argument of at least four. The last step is moved
// back to end on the edge, and does a little of the work again.
func byFours(name string, body func(i reg.Register)) {
	i := asmgen.Constant(0)
	asmgen.While(i, asmgen.Argument(name), func() {
		last := asmgen.Integer(name)
		asmgen.Advance(last, -4)
		build.CMPQ(i, last)
		build.CMOVQGT(last, i)
		body(i)
		asmgen.Advance(i, 4)
	})
}
