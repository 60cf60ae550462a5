package linalg

import (
	"context"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// NotPositiveError reports a matrix that is not positive definite.
type NotPositiveError struct {
	Index int     // of the first row that the rows before it leave with no variance
	Pivot float64 // what was left: zero, negative or not finite
}

func (e *NotPositiveError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite: pivot %d is %g", e.Index, e.Pivot)
}

// Cholesky replaces A by the lower triangular L with L·Lᵀ = A. It reads the
// lower triangle and zeroes the upper. After an error, a [*NotPositiveError]
// or the context's, a holds nothing of use.
func Cholesky(ctx context.Context, a Matrix) error {
	a.mustBe(NoTrans, a.Rows, a.Rows)
	if err := factor(ctx, a, 0); err != nil {
		return err
	}
	clearUpper(a)
	return nil
}

func clearUpper(a Matrix) {
	for i := range a.Rows {
		clear(a.Row(i)[i+1:])
	}
}

// factor factors the block of a matrix's diagonal that starts at row offset.
func factor(ctx context.Context, a Matrix, offset int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if a.Rows <= smallOrder {
		return factorSmall(a, offset)
	}
	first, between, second := halves(a)
	if err := factor(ctx, first, offset); err != nil {
		return err
	}
	solve(ctx, NoTrans, first, Trans, between)
	complement := product{NoTrans, Trans, -1, 1, between, between, second, true}
	complement.run(ctx)
	return factor(ctx, second, offset+first.Rows)
}

// factorSmall builds U = Lᵀ a strip at a time, because it is along the rows of
// U that the work runs in vectors.
func factorSmall(a Matrix, offset int) error {
	n := a.Rows
	u := borrow(n, n)
	defer scratch.Put(u)
	s := strip{c: u.as(NoTrans), a: u.as(Trans), b: u.as(NoTrans), bPanel: panelCols()}
	for top := 0; top < n; top += s.rows {
		s.rows, s.depth = min(stripRows(), n-top), top
		end := top + s.rows
		columns, rows := a.Slice(top, n, top, end), u.Slice(top, end, top, n)
		transpose(rows, columns)

		s.a.at, s.b.at, s.c.at, s.cols = top, top, top*u.Stride+top, s.rows
		factorStrip(&s)
		for i := top; i < end; i++ {
			if d := u.At(i, i); !(d > 0 && d <= math.MaxFloat64) {
				return &NotPositiveError{offset + i, d}
			}
		}
		if end < n {
			s.b.at, s.c.at, s.cols = end, top*u.Stride+end, n-end
			substituteStrip(&s)
		}
		transpose(columns, rows)
	}
	return nil
}

// LogDet returns ln det(L·Lᵀ).
func LogDet(l Matrix) (sum float64) {
	var batch [64]float64
	for top := 0; top < l.Rows; top += len(batch) {
		logs := batch[:min(len(batch), l.Rows-top)]
		for i := range logs {
			logs[i] = l.At(top+i, top+i)
		}
		simd.Log(logs, logs)
		sum += simd.Sum(logs)
	}
	return 2 * sum
}

// InvertLower sets dst = L⁻¹, with zeros above the diagonal. dst may be l. The
// only error is the context's.
func InvertLower(ctx context.Context, dst, l Matrix) error {
	l.mustBe(NoTrans, l.Rows, l.Rows)
	dst.mustBe(NoTrans, l.Rows, l.Rows)
	invert(ctx, dst, l)
	clearUpper(dst)
	return ctx.Err()
}

// invert fills dst's lower triangle, by
//
//	⎡A  ⎤⁻¹   ⎡ A⁻¹           ⎤
//	⎣B C⎦   = ⎣−C⁻¹·B·A⁻¹  C⁻¹⎦.
func invert(ctx context.Context, dst, l Matrix) {
	if l.Rows <= smallOrder {
		invertSmall(dst, l)
		return
	}
	a, b, c := halves(l)
	first, between, second := halves(dst)
	for i := range b.Rows {
		simd.Scale(between.Row(i), -1, b.Row(i))
	}
	solve(ctx, Trans, a, Trans, between)
	solve(ctx, NoTrans, c, NoTrans, between)
	invert(ctx, first, a)
	invert(ctx, second, c)
}

// invertSmall solves for the columns of the identity. Those from j on need
// nothing of L before column j, which can therefore be overwritten.
func invertSmall(dst, l Matrix) {
	n := l.Rows
	sides := borrow(n, sideCount)
	defer scratch.Put(sides)
	for j := 0; j < n; j += sideCount {
		sides.Rows, sides.Cols = n-j, min(sideCount, n-j)
		clear(sides.Data[:sides.Rows*sides.Stride])
		for i := range sides.Cols {
			sides.Set(i, i, 1)
		}
		substitute(NoTrans, l.Slice(j, n, j, n), *sides)
		Copy(dst.Slice(j, n, j, j+sides.Cols), *sides)
	}
}

// CholeskyInverse sets both triangles of dst to (L·Lᵀ)⁻¹. dst may be l. The
// only error is the context's.
func CholeskyInverse(ctx context.Context, dst, l Matrix) error {
	if err := InvertLower(ctx, dst, l); err != nil {
		return err
	}
	// With W = L⁻¹, a band of rows of Wᵀ·W needs only the rows of W from that band down.
	n, height := l.Rows, 8
	if n > smallOrder {
		height = min(roundUp(n/8, 8), blockCols)
	}
	buffer := borrow(height, n)
	defer scratch.Put(buffer)
	for top := 0; top < n; top += height {
		end := min(top+height, n)
		band := buffer.Slice(0, end-top, 0, end)
		p := product{Trans, NoTrans, 1, 0, dst.Slice(top, n, top, end), dst.Slice(top, n, 0, end), band, false}
		p.run(ctx)
		Copy(dst.Slice(top, end, 0, end), band)
	}
	Mirror(dst)
	return ctx.Err()
}
