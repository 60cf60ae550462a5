// Package linalg is dense linear algebra on row-major matrices.
package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

var (
	bl = blas64.Implementation()
	la gonum.Implementation
)

func (t Op) blas() blas.Transpose {
	if t {
		return blas.Trans
	}
	return blas.NoTrans
}

func (m Matrix) ld() int { return max(m.Stride, 1) }

// Gemm sets C = α·op(A)·op(B) + β·C. With β = 0, C is not read.
func Gemm(opA, opB Op, alpha float64, a, b Matrix, beta float64, c Matrix) {
	k := a.Cols
	if opA {
		k = a.Rows
	}
	bl.Dgemm(opA.blas(), opB.blas(), c.Rows, c.Cols, k, alpha, a.Data, a.ld(), b.Data, b.ld(), beta, c.Data, c.ld())
}

// Syrk sets C = α·op(A)·op(A)ᵀ + β·C. It reads C's lower triangle and writes both.
func Syrk(op Op, alpha float64, a Matrix, beta float64, c Matrix) {
	Gemm(op, !op, alpha, a, a, beta, c)
	Mirror(c)
}

// Gemv sets y = α·op(A)·x + β·y. With β = 0, y is not read.
func Gemv(op Op, alpha float64, a Matrix, x []float64, beta float64, y []float64) {
	Gemm(op, NoTrans, alpha, a, View(len(x), 1, x), beta, View(len(y), 1, y))
}

// Ger adds α·x·yᵀ to A.
func Ger(alpha float64, x, y []float64, a Matrix) {
	bl.Dger(a.Rows, a.Cols, alpha, x, 1, y, 1, a.Data, a.ld())
}

// Transpose sets dst = Aᵀ. They must not overlap.
func Transpose(dst, a Matrix) {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			dst.Set(j, i, v)
		}
	}
}

// Mirror copies the lower triangle of a square matrix onto the upper.
func Mirror(a Matrix) {
	for i := range a.Rows {
		for j := range i {
			a.Set(j, i, a.At(i, j))
		}
	}
}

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
	for i := range a.Rows {
		row := a.Row(i)
		SolveVec(NoTrans, a.Slice(0, i, 0, i), row[:i])
		pivot := row[i] - bl.Ddot(i, row, 1, row, 1)
		if !(pivot > 0) {
			return &NotPositiveError{i, pivot}
		}
		row[i] = math.Sqrt(pivot)
		clear(row[i+1:])
	}
	return ctx.Err()
}

// LogDet returns ln det(L·Lᵀ).
func LogDet(l Matrix) (sum float64) {
	for i := range l.Rows {
		sum += 2 * math.Log(l.At(i, i))
	}
	return sum
}

// SolveVec replaces x by op(L)⁻¹·x, for a lower triangular L.
func SolveVec(op Op, l Matrix, x []float64) {
	bl.Dtrsv(blas.Lower, op.blas(), blas.NonUnit, l.Rows, l.Data, l.ld(), x, 1)
}

// Solve replaces B by op(L)⁻¹·B: each column is a right side.
func Solve(op Op, l, b Matrix) {
	bl.Dtrsm(blas.Left, blas.Lower, op.blas(), blas.NonUnit, b.Rows, b.Cols, 1, l.Data, l.ld(), b.Data, b.ld())
}

// SolveRows replaces each row x of B by op(L)⁻¹·x.
func SolveRows(op Op, l, b Matrix) {
	bl.Dtrsm(blas.Right, blas.Lower, (!op).blas(), blas.NonUnit, b.Rows, b.Cols, 1, l.Data, l.ld(), b.Data, b.ld())
}

// InvertLower sets dst = L⁻¹, with zeros above the diagonal. dst may be l.
func InvertLower(ctx context.Context, dst, l Matrix) error {
	Copy(dst, l)
	for i := range dst.Rows {
		clear(dst.Row(i)[i+1:])
	}
	la.Dtrtri(blas.Lower, blas.NonUnit, dst.Rows, dst.Data, dst.ld())
	return ctx.Err()
}

// CholeskyInverse sets both triangles of dst to (L·Lᵀ)⁻¹. dst may be l.
func CholeskyInverse(ctx context.Context, dst, l Matrix) error {
	Copy(dst, l)
	la.Dpotri(blas.Lower, dst.Rows, dst.Data, dst.ld())
	Mirror(dst)
	return ctx.Err()
}

// ErrNoConvergence reports eigenvalues that did not settle, as when the matrix is not finite.
var ErrNoConvergence = errors.New("the eigenvalues did not converge")

// Eigenvalues sets values to those of the symmetric A, in ascending order. It
// reads A's lower triangle and leaves A alone.
func Eigenvalues(ctx context.Context, values []float64, a Matrix) error {
	return Eigen(ctx, values, New(a.Rows, a.Rows), a)
}

// Eigen is [Eigenvalues] that also sets ROW i of vectors to the unit
// eigenvector of values[i]. vectors may be a.
func Eigen(ctx context.Context, values []float64, vectors, a Matrix) error {
	v, work := New(a.Rows, a.Rows), make([]float64, 64*a.Rows+1)
	Copy(v, a)
	if !la.Dsyev(lapack.EVCompute, blas.Lower, v.Rows, v.Data, v.ld(), values, work, len(work)) {
		return ErrNoConvergence
	}
	Transpose(vectors, v)
	return ctx.Err()
}
