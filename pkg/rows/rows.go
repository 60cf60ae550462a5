// Package rows holds the matrix that Gamut's packages hand to each other: one
// row a point or a run. Unlike gonum's, it may be empty and it grows.
package rows

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Matrix is a row-major matrix. Copies share their data, as slices do.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Matrix{rows, cols, make([]float64, rows*cols)}
}

// WithRoom returns an empty matrix that can grow to a size without moving.
func WithRoom(rows, cols int) Matrix {
	return Matrix{0, cols, make([]float64, 0, rows*cols)}
}

// Of returns a matrix that holds copies of the given rows, all of one length.
func Of(rows ...[]float64) Matrix {
	var m Matrix
	for _, row := range rows {
		m.Append(row)
	}
	return m
}

// At returns the element in row i and column j.
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Cols+j] }

// Row returns a view of row i.
func (m Matrix) Row(i int) []float64 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Column returns a copy of column j.
func (m Matrix) Column(j int) []float64 {
	column := make([]float64, m.Rows)
	for i := range column {
		column[i] = m.At(i, j)
	}
	return column
}

// Slice returns a view of the rows from lo up to hi.
func (m Matrix) Slice(lo, hi int) Matrix {
	return Matrix{hi - lo, m.Cols, m.Data[lo*m.Cols : hi*m.Cols : hi*m.Cols]}
}

// Pick returns a copy of the listed rows.
func (m Matrix) Pick(indices []int) Matrix {
	picked := New(len(indices), m.Cols)
	if m.Cols > 4 {
		for i, from := range indices {
			copy(picked.Row(i), m.Row(from))
		}
		return picked
	}
	for j := range m.Cols { // a call to copy would cost more than the few numbers do
		for i, from := range indices {
			picked.Data[i*m.Cols+j] = m.Data[from*m.Cols+j]
		}
	}
	return picked
}

// Clone returns a copy that shares nothing with m.
func (m Matrix) Clone() Matrix { return Matrix{m.Rows, m.Cols, slices.Clone(m.Data)} }

// Append adds a copy of row. An empty matrix takes its width.
func (m *Matrix) Append(row []float64) { m.Extend(Matrix{1, len(row), row}) }

// Extend adds copies of more's rows. An empty matrix takes their width.
func (m *Matrix) Extend(more Matrix) {
	if m.Rows == 0 {
		m.Cols = more.Cols
	} else if more.Rows > 0 && more.Cols != m.Cols {
		panic(mat.ErrShape)
	}
	m.Rows += more.Rows
	m.Data = append(m.Data, more.Data...)
}

// Dense returns a gonum view of m, which must not be empty.
func (m Matrix) Dense() *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }
