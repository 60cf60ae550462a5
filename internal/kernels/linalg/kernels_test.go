package linalg

import (
	"fmt"
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
)

func TestRotateTurnsEachPairOfRows(t *testing.T) {
	for cols := range 70 {
		a, cos, sin := randomMatrix(1+cols%5, cols), []float64{}, []float64{}
		want := clone(a)
		for i := range a.Rows - 1 {
			s, c := math.Sincos(float64(i + cols))
			cos, sin = append(cos, c), append(sin, s)
			for j := range cols {
				upper, lower := want.At(i, j), want.At(i+1, j)
				want.Set(i, j, c*upper+s*lower)
				want.Set(i+1, j, c*lower-s*upper)
			}
		}
		checkClose(t, fmt.Sprint(cols, " columns"), everywhere(t, a, func(a Matrix) { rotate(&a, cos, sin) }), want, 1e-14)
	}
}

// operands makes each argument of a routine from an ordinary matrix.
type operands func(Matrix) Matrix

func (o operands) matrix(rows, cols int) Matrix { return o(randomMatrix(rows, cols)) }
func (o operands) vector(n int) []float64       { return o(randomMatrix(1, n)).Row(0) }

// routines each change an m×n matrix.
var routines = map[string]func(o operands, a Matrix, m, n int){
	"Gemm":   func(o operands, a Matrix, m, n int) { Gemm(NoTrans, NoTrans, 2, o.matrix(m, 3), o.matrix(3, n), 1, a) },
	"Gemm ᵀ": func(o operands, a Matrix, m, n int) { Gemm(Trans, Trans, 2, o.matrix(5, m), o.matrix(n, 5), 0, a) },
	"Solve": func(o operands, a Matrix, m, _ int) {
		Solve(NoTrans, o(positive(m)), a)
		Solve(Trans, o(positive(m)), a)
	},
	"Gemv": func(o operands, a Matrix, m, n int) { Gemv(Trans, 2, o.matrix(m, n), o.vector(m), 1, a.Row(m-1)) },
	"Ger":  func(o operands, a Matrix, m, n int) { Ger(2, o.vector(m), o.vector(n), a) },
	"UpdateGemv": func(o operands, a Matrix, m, n int) {
		UpdateGemv(a, [2][]float64{o.vector(m), o.vector(m)}, [2][]float64{o.vector(n), o.vector(n)}, o.vector(m), o.vector(n))
	},
	"SquaredDistances": func(o operands, a Matrix, m, n int) {
		SquaredDistances(a.Row(m-1), o.matrix(m, n), o.vector(m), o.vector(m))
	},
	"Decay":     func(o operands, a Matrix, m, n int) { Decay(a.Row(m-1), o.vector(n), 2) },
	"Copy":      func(o operands, a Matrix, m, n int) { Copy(a, o.matrix(m, n)) },
	"Transpose": func(o operands, a Matrix, m, n int) { Transpose(a, o.matrix(n, m)) },
	"rotate":    func(o operands, a Matrix, m, _ int) { rotate(&a, o.vector(m-1), o.vector(m-1)) },
}

func TestNoKernelPassesTheLastElement(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		fenced := func(m Matrix) Matrix {
			m.Data = isatest.Fenced(t, m.Data[:(m.Rows-1)*m.Stride+m.Cols])
			return m
		}
		for name, routine := range routines {
			for n := 1; n < 52; n++ {
				m := 1 + n%11
				got, want := fenced(randomMatrix(m, n)), randomMatrix(m, n)
				routine(fenced, got, m, n)
				routine(clone, want, m, n)
				checkClose(t, fmt.Sprint(name, " ", m, "×", n), want, got, 0)
			}
		}
	})
}
