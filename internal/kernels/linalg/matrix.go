package linalg

import (
	"fmt"
	"sync"
)

// Matrix is a view of row-major storage: row i starts at Data[i*Stride].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// Op says whether a routine takes a matrix as it is or transposed.
type Op bool

// The two ways to take a matrix.
const (
	NoTrans Op = false
	Trans   Op = true
)

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return View(rows, cols, make([]float64, rows*cols)) }

// View returns the matrix whose rows lie end to end in data.
func View(rows, cols int, data []float64) Matrix {
	return Matrix{rows, cols, cols, data[:rows*cols]}
}

// Resize gives m a new shape, reusing its storage if that is large enough.
// The elements are then arbitrary.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float64, rows*cols)
	}
	*m = View(rows, cols, m.Data)
}

// At returns the element in row i and column j.
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set changes the element in row i and column j.
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns a view of row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns a view of rows [top, bottom) and columns [left, right).
func (m Matrix) Slice(top, bottom, left, right int) Matrix {
	return Matrix{bottom - top, right - left, m.Stride, m.Data[min(top*m.Stride+left, len(m.Data)):]}
}

// shape returns the size of op(m).
func (m Matrix) shape(op Op) (rows, cols int) {
	if op == Trans {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// mustBe panics unless op(m) has the given size, and the storage for it. The
// kernels check no bounds of their own.
func (m Matrix) mustBe(op Op, rows, cols int) {
	if r, c := m.shape(op); r != rows || c != cols || r < 0 || c < 0 ||
		r > 0 && c > 0 && (m.Stride < m.Cols || len(m.Data) < (m.Rows-1)*m.Stride+m.Cols) {
		panic(fmt.Sprintf("linalg: want %d×%d, have %d×%d with stride %d in %d elements", rows, cols, r, c, m.Stride, len(m.Data)))
	}
}

// Copy copies a into dst, which has the same shape. They must not partly overlap.
func Copy(dst, a Matrix) {
	dst.mustBe(NoTrans, a.Rows, a.Cols)
	a.mustBe(NoTrans, a.Rows, a.Cols)
	if a.Rows > 0 && a.Cols > 0 {
		move(dst, a)
	}
}

// Transpose sets dst = Aᵀ. They must not overlap.
func Transpose(dst, a Matrix) {
	a.mustBe(Trans, dst.Rows, dst.Cols)
	dst.mustBe(Trans, a.Rows, a.Cols)
	const band = 16 // rows of dst that are written together
	for j := 0; j < a.Cols && a.Rows > 0; j += band {
		end := min(j+band, a.Cols)
		transpose(dst.Slice(j, end, 0, a.Rows), a.Slice(0, a.Rows, j, end))
	}
}

// Mirror copies the lower triangle of a square matrix onto the upper.
func Mirror(a Matrix) {
	const band = 8
	n := a.Rows
	a.mustBe(NoTrans, n, n)
	for top := 0; top < n; top += band {
		end := min(top+band, n)
		for i := top + 1; i < end; i++ {
			for j, v := range a.Row(i)[top:i] {
				a.Set(top+j, i, v)
			}
		}
		transpose(a.Slice(top, end, end, n), a.Slice(end, n, top, end))
	}
}

var scratch = sync.Pool{New: func() any { return new(Matrix) }}

// borrow returns a matrix of arbitrary elements, to be put back in scratch. Its
// rows are an odd number of cache lines apart, so that no vector straddles two
// lines and a column spreads over the whole cache.
func borrow(rows, cols int) *Matrix {
	m := scratch.Get().(*Matrix)
	stride := roundUp(cols, 8) | 8
	if len(m.Data) < rows*stride {
		m.Data = make([]float64, roundUp(rows*stride, 4096)) // blocks this large start on a page
	}
	m.Rows, m.Cols, m.Stride = rows, cols, stride
	return m
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
