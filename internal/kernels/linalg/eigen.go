package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// ErrNoConvergence reports eigenvalues that did not settle, as when the matrix is not finite.
var ErrNoConvergence = errors.New("the eigenvalues did not converge")

// Eigenvalues sets values to those of the symmetric A, in ascending order. It
// reads A's lower triangle and leaves A alone. Each value is right to within a
// few roundings of the largest.
func Eigenvalues(ctx context.Context, values []float64, a Matrix) error {
	return eigen(ctx, values, nil, a)
}

// Eigen is [Eigenvalues] that also sets row i of vectors to the unit
// eigenvector of values[i]. vectors may be a.
func Eigen(ctx context.Context, values []float64, vectors, a Matrix) error {
	vectors.mustBe(NoTrans, a.Rows, a.Rows)
	return eigen(ctx, values, &vectors, a)
}

var tridiagonals = sync.Pool{New: func() any { return new(tridiagonal) }}

// eigen reduces A to a tridiagonal matrix by reflections, and that to a
// diagonal one by rotations (Golub and Van Loan, section 8.3).
func eigen(ctx context.Context, values []float64, vectors *Matrix, a Matrix) error {
	n := a.Rows
	a.mustBe(NoTrans, n, n)
	if n == 0 {
		return nil
	}
	work := borrow(n, n)
	defer scratch.Put(work)
	unit := normalise(*work, a)
	if math.IsNaN(unit) {
		return ErrNoConvergence
	}
	t := tridiagonals.Get().(*tridiagonal)
	defer tridiagonals.Put(t)
	if err := t.reduce(ctx, *work); err != nil {
		return err
	}
	t.basis = Matrix{}
	if vectors != nil {
		if err := t.formBasis(ctx, *work); err != nil {
			return err
		}
	}
	if err := t.diagonalise(ctx); err != nil {
		return err
	}

	t.order = t.order[:0]
	for i := range n {
		t.order = append(t.order, i)
	}
	slices.SortFunc(t.order, func(i, j int) int { return cmp.Compare(t.diagonal[i], t.diagonal[j]) })
	for rank, i := range t.order {
		values[rank] = t.diagonal[i] * unit
		if vectors != nil {
			copy(vectors.Row(rank), t.basis.Row(i))
		}
	}
	return nil
}

// normalise sets both triangles of dst to A over a power of two that brings
// the largest element near 1. It returns that unit, or NaN if A is not finite.
func normalise(dst, a Matrix) (unit float64) {
	all := dst.Data[:dst.Rows*dst.Stride]
	clear(all)
	for i := range a.Rows {
		copy(dst.Row(i), a.Row(i)[:i+1])
	}
	Mirror(dst)
	_, exponent := math.Frexp(simd.GreatestAbs(all))
	unit = math.Ldexp(1, min(max(exponent, -1022), 1022))
	simd.Scale(all, 1/unit, all)
	if sum := simd.Sum(all); sum-sum != 0 {
		return math.NaN()
	}
	return unit
}

// tridiagonal is the matrix T = basis·A·basisᵀ on its way to being diagonal.
type tridiagonal struct {
	diagonal []float64
	beside   []float64 // element i is T[i, i+1], and in diagonalise its square
	basis    Matrix    // empty if no vectors are wanted

	tau     []float64 // of the reflection I − τ·v·vᵀ whose v is in each row of A
	storage Matrix
	pending rotations
	order   []int
}

// reduce finds T, a row at a time from the last. The reflection for a row
// changes the block above it by
//
//	A −= v·wᵀ + w·vᵀ,  w = p − (τ/2)·(pᵀv)·v,  p = τ·A·v,
//
// and the pass that makes one such change also forms the next row's p.
func (t *tridiagonal) reduce(ctx context.Context, a Matrix) error {
	n := a.Rows
	t.storage.Resize(6, roundUp(n, 64))
	clear(t.storage.Data)
	t.diagonal, t.beside, t.tau = t.storage.Row(0)[:n], t.storage.Row(1)[:n-1], t.storage.Row(2)[:n]
	v, w, p := t.storage.Row(3), t.storage.Row(4), t.storage.Row(5)
	for m := n - 1; m > 0; m-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Rows are taken in whole vectors. What lies beyond the block is never used.
		width := roundUp(m+1, 8)
		row := a.Data[m*a.Stride:][:width]
		simd.Axpy(row, -v[m], w)
		simd.Axpy(row, -w[m], v)
		t.diagonal[m] = row[m]
		clear(row[m:])
		t.beside[m-1], t.tau[m] = householder(row[:m])

		clear(p[:width])
		s := sweep{-1, t.tau[m], outer{v, w}, outer{w, v}, row, p}
		s.over(Matrix{m, roundUp(m, 8), a.Stride, a.Data})
		v, w, p = row, p, w
		simd.Axpy(w[:width], -t.tau[m]/2*simd.Dot(v[:m], w), v)
	}
	t.diagonal[0] = a.At(0, 0) - float64(2*v[0]*w[0])
	return nil
}

// householder replaces x by the v for which I − τ·v·vᵀ takes x on to its last
// axis, and returns where on that axis it lands.
func householder(x []float64) (image, tau float64) {
	last := len(x) - 1
	rest := simd.Dot(x[:last], x)
	if rest < 0x1p-400 { // far below rounding, and not safe to square again
		return x[last], 0
	}
	image = -math.Copysign(math.Sqrt(math.FMA(x[last], x[last], rest)), x[last])
	x[last] -= image
	return image, -1 / (image * x[last])
}

// formBasis multiplies out the reflections in the rows of a, and puts the basis
// in their place, with the signs that leave no negative number beside T's diagonal.
func (t *tridiagonal) formBasis(ctx context.Context, a Matrix) error {
	n := a.Rows
	q := borrow(n, n)
	defer scratch.Put(q)
	clear(q.Data[:n*q.Stride])
	q.Set(0, 0, 1)
	for i, e := range t.beside {
		q.Set(i+1, i+1, math.Copysign(1, e)*q.At(i, i))
	}
	// Reflection m changes the leading block by Q −= v·pᵀ, with p = τ·Qᵀ·v.
	// Again one pass makes the change and forms the next p.
	p, next := t.storage.Row(4), t.storage.Row(5)
	clear(p)
	clear(a.Row(0))
	for m := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		s := sweep{alpha: -1, first: outer{a.Row(m), p}}
		if m+1 < n {
			clear(next)
			s.beta, s.weights, s.sum = t.tau[m+1], a.Row(m+1), next
		}
		s.over(Matrix{m + 1, roundUp(m+1, 8), q.Stride, q.Data})
		p, next = next, p
	}
	Transpose(a, *q)
	t.basis = a
	return nil
}
