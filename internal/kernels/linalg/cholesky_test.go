package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/testkit"
)

// positive returns the matrix 2^−|i−j|, whose determinant is (3/4)ⁿ⁻¹, with a
// little symmetric noise if it has an odd number of rows.
func positive(n int) Matrix {
	a := randomMatrix(n, n)
	for i := range n {
		for j := range i + 1 {
			v := math.Ldexp(1, j-i) + float64(n%2)*a.At(i, j)/float64(8*n)
			a.Set(i, j, v)
			a.Set(j, i, v)
		}
	}
	return a
}

func identity(n int) Matrix {
	m := randomMatrix(n, n)
	for i := range n {
		clear(m.Row(i))
		m.Set(i, i, 1)
	}
	return m
}

func TestFactorsSolvesAndInverses(t *testing.T) {
	ctx := t.Context()
	for _, n := range []int{0, 1, 2, 3, 5, 8, 9, 12, 23, 24, 31, 50, 125, 169, 345} {
		a, unit := positive(n), identity(n)
		check := func(what string, opA, opB Op, left, right, want Matrix) {
			t.Helper()
			checkClose(t, fmt.Sprint(what, n), naive(opA, opB, 1, left, right, 0, want), want, 1e-13)
		}
		l := everywhere(t, spoilUpper(a), func(a Matrix) { testkit.Check(t, Cholesky(ctx, a)) })
		check("Cholesky", NoTrans, Trans, l, l, a)
		if got := LogDet(l); n%2 == 0 && math.Abs(got-float64(max(n-1, 0))*math.Log(0.75)) > 1e-12 {
			t.Errorf("LogDet of %d rows is %v", n, got)
		}
		spoilt := spoilUpper(l)
		check("InvertLower", NoTrans, NoTrans, l,
			everywhere(t, spoilt, func(l Matrix) { testkit.Check(t, InvertLower(ctx, l, l)) }), unit)
		check("CholeskyInverse", NoTrans, NoTrans, a,
			everywhere(t, spoilUpper(a), func(dst Matrix) { testkit.Check(t, CholeskyInverse(ctx, dst, spoilt)) }), unit)

		sides := 1 + n*5%53
		if n == 125 {
			sides = 600 // enough to be shared
		}
		columns, rows, row := randomMatrix(n, sides), randomMatrix(sides, n), randomMatrix(1, n)
		for _, op := range ops {
			check("Solve", op, NoTrans, l, everywhere(t, columns, func(b Matrix) { Solve(op, spoilt, b) }), columns)
			check("SolveRows", NoTrans, !op, everywhere(t, rows, func(b Matrix) { SolveRows(op, spoilt, b) }), l, rows)
			check("SolveVec", NoTrans, !op, everywhere(t, row, func(b Matrix) { SolveVec(op, spoilt, b.Row(0)) }), l, row)
		}
	}
}

func TestCholeskyNamesTheFailingPivot(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for _, index := range []int{1, 7, 8, 150} {
			for _, diagonal := range []float64{0, math.NaN(), math.Inf(1)} {
				a := positive(200)
				a.Set(index, index, diagonal)
				err, ok := errors.AsType[*NotPositiveError](Cholesky(t.Context(), a))
				if !ok || err.Index != index || diagonal == 0 && math.Abs(err.Pivot+0.25) > 1e-14 {
					t.Errorf("with %v in row %d: %v", diagonal, index, err)
				}
			}
		}
	})
}

func TestEndedContextIsReported(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := positive(300)
	for i, err := range []error{Cholesky(ctx, clone(a)), CholeskyInverse(ctx, clone(a), a), Eigenvalues(ctx, make([]float64, 300), a)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d returned %v", i, err)
		}
	}
}

func ExampleCholesky() {
	a, x := View(2, 2, []float64{4, 2, 2, 10}), []float64{8, 22}
	if err := Cholesky(context.Background(), a); err != nil {
		fmt.Println(err)
	}
	SolveVec(NoTrans, a, x)
	SolveVec(Trans, a, x)
	fmt.Printf("L = %v, x = %v, det = %.0f\n", a.Data, x, math.Exp(LogDet(a)))
	// Output: L = [2 0 1 3], x = [1 2], det = 36
}
