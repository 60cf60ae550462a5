package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
)

var ops = []Op{NoTrans, Trans}

// randomMatrix returns a matrix whose rows are fenced by NaN, which spoils the result
// if it is read and is missed if it is overwritten.
func randomMatrix(rows, cols int) Matrix {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	m := Matrix{rows, cols, cols + 3, slices.Repeat([]float64{math.NaN()}, (rows+1)*(cols+3))}
	for i := range rows {
		for j := range cols {
			m.Set(i, j, 2*r.Float64()-1)
		}
	}
	return m
}

// randomAs returns a matrix m for which op(m) has the given size.
func randomAs(op Op, rows, cols int) Matrix {
	return randomMatrix(Matrix{Rows: rows, Cols: cols}.shape(op))
}

func clone(m Matrix) Matrix { return Matrix{m.Rows, m.Cols, m.Stride, slices.Clone(m.Data)} }

// spoilUpper returns a copy with NaN above the diagonal.
func spoilUpper(m Matrix) Matrix {
	m = clone(m)
	for i := range m.Rows {
		for j := i + 1; j < m.Cols; j++ {
			m.Set(i, j, math.NaN())
		}
	}
	return m
}

// naive returns α·op(A)·op(B) + β·C.
func naive(opA, opB Op, alpha float64, a, b Matrix, beta float64, c Matrix) Matrix {
	_, depth := a.shape(opA)
	left, right, result := a.as(opA), b.as(opB), clone(c)
	for i := range c.Rows {
		for j := range c.Cols {
			sum := 0.0
			for k := range depth {
				sum += a.Data[left.index(i, k)] * b.Data[right.index(k, j)]
			}
			result.Set(i, j, alpha*sum+beta*c.At(i, j))
		}
	}
	return result
}

// checkClose compares all the storage, fences too.
func checkClose(t *testing.T, what string, got, want Matrix, tolerance float64) {
	t.Helper()
	for i, w := range want.Data {
		if g := got.Data[i]; !(math.Abs(g-w) <= tolerance) && (!math.IsNaN(g) || !math.IsNaN(w)) {
			t.Fatalf("%s: element (%d, %d) is %v, want %v", what, i/want.Stride, i%want.Stride, g, w)
		}
	}
}

// everywhere returns what compute does to a copy of start, having checked that
// every level of kernels, each with another number of cores, gives the same.
func everywhere(t *testing.T, start Matrix, compute func(m Matrix)) (first Matrix) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	cores := 0
	isatest.Each(t, func(t *testing.T) {
		if cores++; start.Rows > 150 {
			runtime.GOMAXPROCS(cores)
		}
		m := clone(start)
		compute(m)
		if cores == 1 {
			first = m
		}
		checkClose(t, "against plain Go", m, first, 0)
	})
	return first
}

func TestGemm(t *testing.T) {
	sizes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {5, 500, 7}, {171, 251, 260}}
	for n := 1; n < 34; n++ {
		sizes = append(sizes, [3]int{1 + n*7%19, n, 1 + n%6})
	}
	for _, size := range sizes {
		for i := range 4 {
			opA, opB, beta := ops[i/2], ops[i%2], float64(size[1]%3)/2
			a, b, c := randomAs(opA, size[0], size[2]), randomAs(opB, size[2], size[1]), randomMatrix(size[0], size[1])
			want := naive(opA, opB, -1.5, a, b, beta, c)
			if beta == 0 {
				c = spoilUpper(c)
			}
			got := everywhere(t, c, func(c Matrix) { Gemm(opA, opB, -1.5, a, b, beta, c) })
			checkClose(t, fmt.Sprint(size, opA, opB), got, want, 1e-12)
		}
	}
}

func TestSyrk(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {7, 3}, {10, 0}, {29, 40}, {270, 120}} {
		for _, op := range ops {
			a, c := randomAs(op, size[0], size[1]), positive(size[0])
			got := everywhere(t, spoilUpper(c), func(c Matrix) { Syrk(op, 2, a, 0.5, c) })
			checkClose(t, fmt.Sprint(size, op), got, naive(op, !op, 2, a, a, 0.5, c), 1e-12)
		}
	}
}

func TestVectorProductsAndTranspose(t *testing.T) {
	for _, size := range [][2]int{{0, 2}, {2, 0}, {1, 1}, {3, 9}, {15, 4}, {23, 35}, {700, 801}} {
		x, y := randomMatrix(1, size[0]), randomMatrix(1, size[1])
		for _, op := range ops {
			a := randomAs(op, size[1], size[0])
			got := everywhere(t, y, func(y Matrix) { Gemv(op, 2, a, x.Row(0), -1, y.Row(0)) })
			checkClose(t, fmt.Sprint("Gemv", size, op), got, naive(NoTrans, !op, 2, x, a, -1, y), 1e-12)
		}
		a := randomMatrix(size[0], size[1])
		got := everywhere(t, a, func(a Matrix) { Ger(3, x.Row(0), y.Row(0), a) })
		checkClose(t, fmt.Sprint("Ger", size), got, naive(Trans, NoTrans, 3, x, y, 1, a), 1e-14)
		got = everywhere(t, randomMatrix(size[1], size[0]), func(dst Matrix) { Transpose(dst, a) })
		for i := range a.Rows * a.Cols {
			if row, col := i/a.Cols, i%a.Cols; got.At(col, row) != a.At(row, col) {
				t.Fatalf("Transpose %v: element (%d, %d) went astray", size, row, col)
			}
		}
	}
}

func TestShortStoragePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Gemm(NoTrans, NoTrans, 1, New(4, 4), New(4, 4), 0, Matrix{4, 4, 4, make([]float64, 15)})
}
