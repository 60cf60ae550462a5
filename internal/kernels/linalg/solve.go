package linalg

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// A triangle of more than smallOrder rows is halved. A smaller one is solved
// for sideCount right sides at a time, which stay in the first cache.
const smallOrder, sideCount = 168, 24

// halves cuts a lower triangle into two triangles and the block between them.
func halves(l Matrix) (first, between, second Matrix) {
	n, cut := l.Rows, roundUp(l.Rows/2, sideCount)
	return l.Slice(0, cut, 0, cut), l.Slice(cut, n, 0, cut), l.Slice(cut, n, cut, n)
}

// SolveVec replaces x by op(L)⁻¹·x, for a lower triangular L.
func SolveVec(op Op, l Matrix, x []float64) {
	l.mustBe(NoTrans, len(x), len(x))
	if op == NoTrans {
		for i := range x {
			x[i] = (x[i] - simd.Dot(x[:i], l.Row(i))) / l.At(i, i)
		}
		return
	}
	for i := range slices.Backward(x) {
		x[i] /= l.At(i, i)
		simd.Axpy(x[:i], -x[i], l.Row(i))
	}
}

// Solve replaces B by op(L)⁻¹·B: each column is a right side.
func Solve(op Op, l, b Matrix) { solve(context.Background(), op, l, NoTrans, b) }

// SolveRows replaces each row x of B by op(L)⁻¹·x.
func SolveRows(op Op, l, b Matrix) { solve(context.Background(), op, l, Trans, b) }

// solve replaces opB(B) by op(L)⁻¹·opB(B), but leaves it unfinished if ctx ends.
func solve(ctx context.Context, op Op, l Matrix, opB Op, b Matrix) {
	n, sides := b.shape(opB)
	l.mustBe(NoTrans, n, n)
	b.mustBe(opB, n, sides)
	switch {
	case n == 0 || sides == 0:
	case n > smallOrder:
		solveByHalves(ctx, op, l, opB, b)
	case sides < parallelWork/(n*n):
		solveSmall(op, l, opB, b, 0, sides)
	default:
		shareSolve(ctx, op, l, opB, b, sides)
	}
}

func shareSolve(ctx context.Context, op Op, l Matrix, opB Op, b Matrix, sides int) {
	_ = parallel.For(ctx, sides, 4*sideCount, func(_, lo, hi int) { // callers ask ctx themselves
		solveSmall(op, l, opB, b, lo, hi)
	})
}

func solveByHalves(ctx context.Context, op Op, l Matrix, opB Op, b Matrix) {
	first, between, second := halves(l)
	cut := first.Rows
	known, rest := b.Slice(0, cut, 0, b.Cols), b.Slice(cut, b.Rows, 0, b.Cols)
	if opB == Trans {
		known, rest = b.Slice(0, b.Rows, 0, cut), b.Slice(0, b.Rows, cut, b.Cols)
	}
	if op == Trans {
		first, second, known, rest = second, first, rest, known
	}
	solve(ctx, op, first, opB, known)
	update := product{op, NoTrans, -1, 1, between, known, rest, false}
	if opB == Trans {
		update = product{NoTrans, !op, -1, 1, known, between, rest, false}
	}
	update.run(ctx)
	solve(ctx, op, second, opB, rest)
}

// solveSmall solves for the right sides from lo up to hi.
func solveSmall(op Op, l Matrix, opB Op, b Matrix, lo, hi int) {
	n := l.Rows
	if opB == NoTrans && n*b.Stride <= cached {
		substitute(op, l, b.Slice(0, n, lo, hi))
		return
	}
	sides := borrow(n, sideCount)
	defer scratch.Put(sides)
	for j := lo; j < hi; j += sideCount {
		sides.Cols = min(sideCount, hi-j)
		part, carry := b.Slice(0, n, j, j+sides.Cols), move
		if opB == Trans {
			part, carry = b.Slice(j, j+sides.Cols, 0, n), transpose
		}
		carry(*sides, part)
		substitute(op, l, *sides)
		carry(part, *sides)
	}
}

// substitute replaces B by op(L)⁻¹·B, a strip at a time.
func substitute(op Op, l, b Matrix) {
	n, triangle, sides := l.Rows, l.as(op), b.as(NoTrans)
	if op == Trans {
		// Read from its last element backwards, an upper triangle is a lower one.
		triangle = strided{l.Data, triangle.index(n-1, n-1), -triangle.down, -triangle.across}
		sides.at, sides.down = sides.index(n-1, 0), -sides.down
	}
	s := strip{c: sides, a: triangle, b: sides, bPanel: panelCols(), cols: b.Cols}
	for ; s.depth < n; s.depth += s.rows {
		s.rows = min(stripRows(), n-s.depth)
		s.a.moveTo(&triangle, s.depth, 0)
		s.c.moveTo(&sides, s.depth, 0)
		substituteStrip(&s)
	}
}
